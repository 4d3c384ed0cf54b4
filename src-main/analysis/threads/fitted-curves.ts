import type { VoxelSet } from '#shared/imaging/voxel-set';
import type { Curves } from '#shared/kinetics/kernels/curves';
import { RunsInBox } from '#shared/restoration/denoising/box';
import { denoisedCurves, type Components } from '#shared/restoration/denoising/components';
import { readFiniteCurves, type FrameStack } from './slice-reader';

/** A scan's frames, with their denoised form where the maps are made from that. */
export interface FittedStack extends FrameStack {
  denoised?: Components;
}

/** The curves that a slice's voxels are fitted to, and which voxels have one. Beyond the head they are as read. */
export function readFittedCurves(
  stack: FittedStack,
  slice: number,
  mask: VoxelSet,
): { curves: Curves; runs: VoxelSet } {
  const { denoised, grid } = stack;
  if (!denoised) return readFiniteCurves(stack, slice, mask);
  const curvesAt = (runs: VoxelSet) =>
    denoisedCurves(denoised, new RunsInBox(denoised.box, grid, slice, runs));
  const whole = curvesAt(mask);
  if (!whole.lacking.length) return { curves: whole.curves, runs: mask };

  const asRead = readFiniteCurves(stack, slice, mask);
  const { curves, lacking } = curvesAt(asRead.runs);
  for (let frame = 0; frame < curves.frameCount; frame++) {
    const from = asRead.curves.frame(frame);
    const to = curves.frame(frame);
    for (const v of lacking) to[v] = from[v];
  }
  return { curves, runs: asRead.runs };
}

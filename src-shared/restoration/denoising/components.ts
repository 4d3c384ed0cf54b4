import { countVoxels, type VoxelSet } from '../../imaging/voxel-set';
import { Curves } from '../../kinetics/kernels/curves';
import { sumShifted } from '../../numerics/simd/rows';
import { boxPlaneLength, type Box, type Field } from './box';

/** A denoised scan within a box: each voxel's curve is `Σ amounts[k]·curves[k]`. */
export interface Components {
  box: Box;
  /** Over the fitted frames, decay-corrected. */
  curves: number[][];
  amounts: Field[];
  /** 1 where a voxel has no usable curve, and so was not denoised. */
  missing: Uint8Array;
}

/** `to = Σ weights[k]·frame k` */
export function combineFrames(curves: Curves, weights: readonly number[], to: Float32Array): void {
  const taps = weights.map((weight, frame) => ({ shift: frame * curves.stride, weight }));
  sumShifted(curves.values, taps, to);
}

/**
 * The denoised curves of some voxels of a slice of the scan, and the places among them of those that have none:
 * outside the box, or missing. `rowLength` is the scan's.
 */
export function denoisedCurves(
  { box, curves, amounts, missing }: Components,
  slice: number,
  runs: VoxelSet,
  rowLength: number,
): { curves: Curves; lacking: number[] } {
  const packed = new Curves(countVoxels(runs), amounts.length).clear();
  const lacking: number[] = [];
  const z = slice - box.corner[2];
  for (let run = 0, at = 0; run < runs.length; at += runs[run + 1], run += 2) {
    const x = (runs[run] % rowLength) - box.corner[0];
    const y = Math.floor(runs[run] / rowLength) - box.corner[1];
    const isInBox = z >= 0 && z < box.size[2] && y >= 0 && y < box.size[1];
    const first = z * boxPlaneLength(box) + y * box.size[0] + x;
    const from = Math.max(0, -x);
    const to = isInBox ? Math.min(runs[run + 1], box.size[0] - x) : 0;
    for (let i = 0; i < runs[run + 1]; i++) if (i < from || i >= to || missing[first + i]) lacking.push(at + i);
    if (from >= to) continue;
    for (let k = 0; k < amounts.length; k++)
      packed.values.set(amounts[k].subarray(first + from, first + to), k * packed.stride + at + from);
  }
  const result = new Curves(packed.count, curves[0].length);
  for (let frame = 0; frame < result.frameCount; frame++) {
    const weights = curves.map((curve) => curve[frame]);
    combineFrames(packed, weights, result.frame(frame));
  }
  return { curves: result, lacking };
}

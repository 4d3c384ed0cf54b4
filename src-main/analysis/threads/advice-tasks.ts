import type { FitSetup } from '#shared/contract/results';
import { gather, type VoxelSet } from '#shared/imaging/voxel-set';
import { noiseSurveyor } from '#shared/trust/noise-survey';
import { readFiniteCurves, type FrameStack } from './slice-reader';

/** A slice's mask, and the tissue of each voxel of the slice, numbered from 1. */
export interface TissueSlice {
  slice: number;
  mask: VoxelSet;
  tissueOf: Uint16Array;
}

export function noise({
  stack,
  setup,
  tissueCount,
}: {
  stack: FrameStack;
  setup: FitSetup;
  tissueCount: number;
}) {
  const measure = noiseSurveyor(setup, tissueCount);
  return ({ slice, mask, tissueOf }: TissueSlice) => {
    const { curves, runs } = readFiniteCurves(stack, slice, mask);
    const fromZero = gather(runs, tissueOf).map((tissue) => tissue - 1);
    return measure(curves, runs, fromZero);
  };
}

import type { FitSetup } from '#shared/contract/results';
import { planeLength } from '#shared/imaging/grid';
import { paintSet, scatter, type VoxelSet } from '#shared/imaging/voxel-set';
import { prepareEstimator } from '#shared/kinetics/fitting/estimator';
import { scoped } from '#shared/numerics/simd/workspace';
import { correctVoxels, type Correction } from '#shared/restoration/partial-volume/rbv';
import { Status } from '#shared/kinetics/fitting/status';
import { readFittedCurves, type FittedStack } from './fitted-curves';
import { neighbourhoodOf } from './slice-reader';

/** One method's slice: a plane per measure, and the status plane. */
export interface SlicePlanes {
  values: Float32Array[];
  status: Uint8Array;
}

/** Reads a slice's masked voxels once, and fits every method to them. */
export function fit({
  stack,
  setup,
  methodIds,
  correction,
}: {
  stack: FittedStack;
  setup: FitSetup;
  methodIds: string[];
  correction?: Correction;
}) {
  const estimators = methodIds.map((id) => prepareEstimator(setup, id));
  const length = planeLength(stack.grid);

  return ({ slice, mask }: { slice: number; mask: VoxelSet }): SlicePlanes[] => {
    const { curves, runs } = readFittedCurves(stack, slice, mask);
    if (correction) correctVoxels(correction, slice, runs, curves);
    return estimators.map((estimator) => {
      // One buffer holds all of a method's planes, since each costs time to hand over.
      const { length: count } = estimator.measures;
      const buffer = new ArrayBuffer((4 * count + 1) * length);
      const all = new Float32Array(buffer, 0, count * length).fill(NaN);
      const values = estimator.measures.map((_, at) => all.subarray(at * length, (at + 1) * length));
      const status = new Uint8Array(buffer, all.byteLength);
      if (runs !== mask) paintSet(mask, status, Status.nonFinite);
      if (curves.count) {
        scoped(() => {
          const packed = estimator.fit({ curves, neighbours: neighbourhoodOf(runs, stack.grid) });
          packed.values.forEach((row, at) => scatter(runs, row, values[at]));
          scatter(runs, packed.status, status);
        });
      }
      return { values, status };
    });
  };
}

// SE² = the variance from the voxel's own noise + that from the input curve's + that from k2′.
import type { FitSetup } from '../../contract/results';
import { allocate, scoped } from '../../numerics/simd/workspace';
import type { Batch } from '../methods/method';
import { prepareEstimator } from './estimator';

/** Setups that are off by one standard deviation. */
export interface SetupErrors {
  inputs: FitSetup[];
  /** Lower and higher, or none. */
  k2refs: FitSetup[];
}

/** Makes the function that joins the errors from the voxels' own noise with those that all voxels share. */
export function standardErrors({ inputs, k2refs }: SetupErrors, methodId: string) {
  const sources = [
    ...inputs.map((setup) => ({ estimator: prepareEstimator(setup, methodId), weight: 1 })),
    ...k2refs.map((setup) => ({ estimator: prepareEstimator(setup, methodId), weight: 1 / k2refs.length })),
  ];
  return (batch: Batch, estimates: Float32Array, ownErrors: Float32Array): Float32Array => {
    const variances = allocate(Float64Array, estimates.length);
    for (let v = 0; v < variances.length; v++) variances[v] = ownErrors[v] * ownErrors[v];
    for (const { estimator, weight } of sources) {
      scoped(() => {
        const [other] = estimator.fit(batch).values;
        for (let v = 0; v < variances.length; v++)
          variances[v] += weight * (other[v] - estimates[v]) ** 2 || 0;
      });
    }
    return estimates.map((estimate, v) => {
      const error = Math.fround(Math.sqrt(variances[v]));
      return Number.isFinite(estimate) && Number.isFinite(error) ? error : NaN;
    });
  };
}

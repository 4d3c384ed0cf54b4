import type { FitSetup, Measure } from '../../contract/results';
import { withBloodSubtracted } from './blood-volume';
import { derivedMeasure } from './derived-measure';
import { allocate, kernels } from '../../numerics/simd/workspace';
import { BPND, IMPLAUSIBLE_ABOVE, standardErrorOf } from '../methods/measures';
import type { Batch, RawEstimates } from '../methods/method';
import { methodById } from '../methods/registry';
import { Status } from './status';
import { withUndeterminedMarked } from './undetermined';

/** A row per measure, and a status per curve. They are in the kernels' memory. */
export interface Estimates {
  values: Float32Array[];
  status: Uint8Array;
}

export interface Estimator {
  measures: Measure[];
  fit(batch: Batch): Estimates;
}

/** The one place that decides what counts as an estimate: everything else becomes NaN. */
function validEstimates(raw: RawEstimates, measures: Measure[]): Estimates {
  const { id } = measures[0];
  const main = raw.values[id];
  const status = raw.status ?? allocate(Uint8Array, main.length).fill(Status.fitted);
  // A volume must be positive. A ratio or an influx may be negative, but is exactly 0 only without data.
  const isVolume = id in IMPLAUSIBLE_ABOVE;
  const least = isVolume ? 0 : -Infinity;
  const most = isVolume ? IMPLAUSIBLE_ABOVE[id] : Infinity;
  const blanks = allocate(Float32Array, main.length).byteOffset;
  const codes = [Status.fitted, Status.noEstimate, Status.implausible];
  kernels().markInvalid(main.byteOffset, main.length, least, most, ...codes, status.byteOffset, blanks);
  const values = measures.map((measure) => {
    const source = measure === BPND ? main : raw.values[measure.id];
    const offset = measure === BPND ? -1 : 0;
    const row = allocate(Float32Array, main.length);
    kernels().toFloat32(source.byteOffset, row.length, offset, blanks, row.byteOffset);
    return row;
  });
  return { values, status };
}

/** What a fit gives, in the order of its rows. */
export function estimatedMeasures(setup: FitSetup, methodId: string): Measure[] {
  const measures = methodById(methodId).measures(setup.input);
  const derived = derivedMeasure(setup, measures[0]);
  return derived ? [...measures, derived.measure] : measures;
}

/** A method's maps, in order: its estimates, and the standard error of the first where that is asked for. */
export function measuresOf(setup: FitSetup, methodId: string): Measure[] {
  const measures = estimatedMeasures(setup, methodId);
  return setup.uncertainty ? [...measures, standardErrorOf(measures[0])] : measures;
}

/**
 * A method made ready for one setup, with the steps that all methods share: blood is subtracted before it, and
 * afterwards undetermined curves are marked and invalid values blanked. Voxels and
 * regional curves both go through it. Call `fit` inside `scoped`, and copy what is to be kept.
 */
export function prepareEstimator(setup: FitSetup, methodId: string): Estimator {
  const method = methodById(methodId);
  const own = method.measures(setup.input);
  const measures = estimatedMeasures(setup, methodId);
  const derived = derivedMeasure(setup, own[0]);
  const ofTissue = withBloodSubtracted(setup, method, method.prepare(setup));
  const fitter = withUndeterminedMarked(setup, method, ofTissue);
  return {
    measures,
    fit(batch) {
      const estimates = validEstimates(fitter(batch), own);
      if (derived) estimates.values.push(estimates.values[0].map(derived.from));
      return estimates;
    },
  };
}

// The noise of a regional curve, read from the curve itself. After the bolus, every tissue curve is a sum of
// slow exponentials whatever its model, and what no such sum explains is noise.
import type { Frames } from '../../acquisition/frames';
import type { FitSetup } from '../../contract/results';
import {
  geometricSeries,
  normalised,
  principalShapes,
  scaled,
  weightedDot,
  without,
} from '../../numerics/vectors';
import { relativeVariances } from '../fitting/frame-noise';

/** With fewer frames, a smooth curve leaves no scatter to measure. */
export const LEAST_FRAMES_FOR_NOISE = 4;
const BOLUS_ENDS_MIN = 3;
const USUAL_SHAPES = 6;
const MOST_SHAPES = 10;
/** Finer shapes are taken where they leave less than this share of the variance, which noise seldom does. */
const FINER_IF_LEAVING = 0.5;
/** A term that has fallen for this many time constants before the first frame has gone. */
const TIME_CONSTANTS_SEEN = 2;
const SLOWEST_PER_MIN = 0.001;
const RATE_COUNT = 16;

export interface CurveNoise {
  /** The standard deviation in each frame. */
  sds: number[];
  /** The late frames' departures from the smooth curve, of length 1. Two curves' dot product is their noise's correlation. */
  pattern: number[];
}

/** The few shapes that best span the exponentials that are left from the frame `first` on. */
function lateShapes({ startMin, durationMin }: Frames, first: number): number[][] {
  const starts = startMin.slice(first);
  const durations = durationMin.slice(first);
  const fastest = TIME_CONSTANTS_SEEN / Math.max(starts[0], BOLUS_ENDS_MIN);
  const exponentials = geometricSeries(SLOWEST_PER_MIN, fastest, RATE_COUNT).map((rate) =>
    starts.map((start, i) => (Math.exp(-rate * start) * -Math.expm1(-rate * durations[i])) / durations[i]),
  );
  const count = Math.min(MOST_SHAPES, Math.floor(starts.length / 2));
  return principalShapes(durations, exponentials)
    .slice(0, count)
    .map(({ shape }) => shape);
}

/**
 * Two less than the degrees of freedom. That widens the errors as Student's t would, so that 1.96 of them make
 * a 95% interval even where few frames show the noise. Two degrees, the fewest, need 0.4 for that.
 */
const divisorFor = (freedom: number) => Math.max(freedom - 2, 0.4);

/**
 * The residuals of a weighted least-squares fit by the usual number of `shapes`, and their variance. A curve
 * with very little noise shows finer shapes, which are then fitted too, so that they do not pass for noise.
 */
function smoothFit(weights: number[], shapes: number[][], values: number[]) {
  const units: number[][] = [];
  const withoutUnits = (vector: number[]) =>
    units.reduce((rest, unit) => without(weights, rest, unit), vector);
  const usualCount = Math.min(USUAL_SHAPES, shapes.length);
  let best = { residuals: values, variance: Infinity };
  for (const shape of shapes) {
    units.push(normalised(weights, withoutUnits(shape)).unit);
    if (units.length < usualCount) continue;
    const residuals = withoutUnits(values);
    const variance = weightedDot(weights, residuals, residuals) / divisorFor(values.length - units.length);
    if (variance < FINER_IF_LEAVING * best.variance) best = { residuals, variance };
  }
  return best;
}

/** `variance(frame) = σ² · C · exp(λt) / Δ`, as counts have it, with σ² from the late frames' residuals. */
export function noiseMeter(setup: FitSetup): (curve: number[]) => CurveNoise {
  const { startMin } = setup.frames;
  const inBolus = startMin.filter((start) => start < BOLUS_ENDS_MIN).length;
  const first = Math.min(inBolus, startMin.length - LEAST_FRAMES_FOR_NOISE);
  const shapes = lateShapes(setup.frames, first);

  return (curve) => {
    const relative = relativeVariances({ ...setup, meanCurve: curve.map(Math.abs) });
    const weights = relative.slice(first).map((share) => 1 / share);
    const { residuals, variance } = smoothFit(weights, shapes, curve.slice(first));
    const whitened = residuals.map((residual, i) => residual * Math.sqrt(weights[i]));
    return {
      sds: relative.map((share) => Math.sqrt(share * variance)),
      pattern: scaled(whitened, variance ? 1 / Math.hypot(...whitened) : 0),
    };
  };
}

import { placeInPairs, type Curves } from '../kernels/curves';
import { allocate, kernels } from '../../numerics/simd/workspace';
import { Status } from '../fitting/status';
import {
  geometricSeries,
  leadingShapes,
  normalised,
  product,
  weightedDot,
  type Vector,
} from '../../numerics/vectors';

export interface RateRange {
  lowPerMin: number;
  highPerMin: number;
  count: number;
  /** Whether to look between the tabulated rates. */
  continuous: boolean;
}

/** Rates beyond each end, so that five points always surround the best one. */
const MARGIN = 2;
/**
 * The shapes are so alike that about ten vectors span them, leaving out less than this. Looking between
 * the rates needs more of them than picking one does.
 */
const LEFT_OUT = { continuous: 1e-6, tabulated: 2e-5 };

/** The quartic through five equally spaced values from `start`, at `x` steps from the middle one. */
function interpolate(values: Float64Array, start: number, x: number): number {
  const odd1 = (values[start + 3] - values[start + 1]) / 2;
  const odd2 = (values[start + 4] - values[start]) / 2;
  const even1 = (values[start + 3] + values[start + 1]) / 2 - values[start + 2];
  const even2 = (values[start + 4] + values[start]) / 2 - values[start + 2];
  const cubic = (odd2 - 2 * odd1) / 6;
  const quartic = (even2 - 4 * even1) / 12;
  return values[start + 2] + x * (odd1 - cubic + x * (even1 - quartic + x * (cubic + x * quartic)));
}

/** Where that quartic peaks in size, by Newton's method, within `[least, most]` steps of the middle. */
function peakOffset(five: Float64Array, least: number, most: number): number {
  const sign = Math.sign(five[2]);
  const slope = (sign * (8 * (five[3] - five[1]) - five[4] + five[0])) / 12;
  const bend = (sign * (16 * (five[3] + five[1]) - 30 * five[2] - five[4] - five[0])) / 12;
  const third = (sign * (five[4] - five[0] - 2 * (five[3] - five[1]))) / 2;
  const fourth = sign * (five[4] + five[0] - 4 * (five[3] + five[1]) + 6 * five[2]);
  if (!(bend < 0)) return 0;
  let x = Math.max(least, Math.min(most, -slope / bend));
  x -= (slope + x * (bend + x * (third / 2 + (x * fourth) / 6))) / (bend + x * (third + (x * fourth) / 2));
  return Math.max(least, Math.min(most, x));
}

/**
 * Fits `amplitude · shape(rate)` by least squares. The best rate is the one whose unit shape has the
 * largest projection. `companion` is any smooth function of the rate that the caller wants at that rate.
 * Projections `alsoOnto` other vectors come from the same pass over the curves.
 */
export function rateSearch(
  weights: Vector,
  { lowPerMin, highPerMin, count, continuous }: RateRange,
  at: (ratePerMin: number) => { shape: Vector; companion: number },
) {
  const logStep = Math.log(highPerMin / lowPerMin) / (count - 1);
  const beyond = Math.exp(MARGIN * logStep);
  const rates = geometricSeries(lowPerMin / beyond, highPerMin * beyond, count + 2 * MARGIN);
  const table = rates.map(at);
  const shapes = table.map(({ shape }) => normalised(weights, shape));
  const units = shapes.map(({ unit }) => unit);
  const lengths = Float64Array.from(shapes, ({ length }) => length);
  const companions = Float64Array.from(table, ({ companion }) => companion);
  const least = continuous ? LEFT_OUT.continuous : LEFT_OUT.tabulated;
  const basis = leadingShapes(weights, units, least);
  const projectors = basis.map((vector) => product(vector, weights));
  const coordinates = units.map((unit) => basis.map((vector) => weightedDot(weights, unit, vector)));

  return (curves: Curves, alsoOnto: number[][] = []) => {
    const [projections, ...others] = curves.project([...projectors, ...alsoOnto]);
    const [best, ...around] = curves.rows(6);
    kernels().bestMatch(
      projections.byteOffset,
      curves.count,
      curves.stride,
      basis.length,
      placeInPairs(coordinates).byteOffset,
      rates.length,
      allocate(Float64Array, 6 * (rates.length + 1)).byteOffset,
      best.byteOffset,
    );
    const [rate, amplitude, companion] = curves.rows(3);
    const projection = around[MARGIN];
    const status = allocate(Uint8Array, curves.count);
    const five = new Float64Array(5);
    for (let v = 0; v < rate.length; v++) {
      const index = best[v] | 0;
      let x = 0;
      if (continuous) {
        for (let point = 0; point < 5; point++) five[point] = around[point][v];
        x = peakOffset(five, index ? -1 : 0, index < count - 1 ? 1 : 0);
        projection[v] = interpolate(five, 0, x);
      }
      rate[v] = x ? rates[index + MARGIN] * Math.exp(x * logStep) : rates[index + MARGIN];
      amplitude[v] = projection[v] / (x ? interpolate(lengths, index, x) : lengths[index + MARGIN]);
      companion[v] = x ? interpolate(companions, index, x) : companions[index + MARGIN];
      status[v] = index + x === 0 || index + x === count - 1 ? Status.atBound : Status.fitted;
    }
    return { rate, amplitude, projection, companion, status, also: others.slice(basis.length - 1) };
  };
}

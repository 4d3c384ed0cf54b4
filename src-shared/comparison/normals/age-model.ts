// Healthy people's values at many places, each place as a straight line in age:
//
//     y = ȳ + b (age − ā) + ε
//
// A new healthy person then lies about that line with  sd = s √(1 + 1/n + (age − ā)² / Σ(ageᵢ − ā)²),
// and (y − expected) / sd follows Student's t with n − 2 degrees of freedom. Without a slope it has n − 1.
import { normalQuantile, twoSidedP } from '../../numerics/distributions';

/** With fewer, a line says little, and could give away one person's values. */
export const FEWEST_CONTROLS = 5;
/** The chance of a z of 8. Smaller ones are lost in rounding. */
const SMALLEST_P = 1.244e-15;

export const MODEL_FIELDS = ['count', 'meanAge', 'ageSquares', 'mean', 'slope', 'sd'] as const;

/** n, ā, Σ(ageᵢ − ā)², ȳ, b and s at each place. All are 0 where too few controls had a value. */
export type AgeModel = Record<(typeof MODEL_FIELDS)[number], Float32Array>;

/** Welford's running sums, which take one control at a time and keep none. */
export class AgeSums {
  private readonly count: Uint32Array;
  private readonly meanAge: Float64Array;
  private readonly mean: Float64Array;
  private readonly ageSquares: Float64Array;
  private readonly products: Float64Array;
  private readonly squares: Float64Array;
  private controlCount = 0;

  constructor(private readonly length: number) {
    this.count = new Uint32Array(length);
    this.meanAge = new Float64Array(length);
    this.mean = new Float64Array(length);
    this.ageSquares = new Float64Array(length);
    this.products = new Float64Array(length);
    this.squares = new Float64Array(length);
  }

  /** NaN is a place that the scan did not cover. Where age is not to count, give every control the same. */
  add(values: ArrayLike<number>, age: number): void {
    this.controlCount++;
    for (let at = 0; at < this.length; at++) {
      const value = values[at];
      if (!Number.isFinite(value)) continue;
      this.count[at]++;
      const ageStep = age - this.meanAge[at];
      const step = value - this.mean[at];
      this.meanAge[at] += ageStep / this.count[at];
      this.mean[at] += step / this.count[at];
      this.ageSquares[at] += ageStep * (age - this.meanAge[at]);
      this.products[at] += ageStep * (value - this.mean[at]);
      this.squares[at] += step * (value - this.mean[at]);
    }
  }

  /** A place that most scans missed lies at the edge of those that have it, and is left out. */
  model(): AgeModel {
    const fewest = Math.max(FEWEST_CONTROLS, this.controlCount / 2);
    const model = Object.fromEntries(
      MODEL_FIELDS.map((field) => [field, new Float32Array(this.length)]),
    ) as AgeModel;
    for (let at = 0; at < this.length; at++) {
      const count = this.count[at];
      if (count < fewest) continue;
      const ageSquares = this.ageSquares[at];
      const slope = ageSquares ? this.products[at] / ageSquares : 0;
      const residualSquares = Math.max(0, this.squares[at] - slope * this.products[at]);
      model.count[at] = count;
      model.meanAge[at] = this.meanAge[at];
      model.ageSquares[at] = ageSquares;
      model.mean[at] = this.mean[at];
      model.slope[at] = slope;
      model.sd[at] = Math.sqrt(residualSquares / degreesOfFreedom(count, ageSquares));
    }
    return model;
  }
}

const degreesOfFreedom = (count: number, ageSquares: number) => count - (ageSquares ? 2 : 1);

export interface Score {
  /** For a healthy person of that age. */
  expected: number;
  /** Of such a person about `expected`, with the uncertainty of the line. */
  sd: number;
  /** The normal deviate that is as rare as the value's t, and at most 8 in size. */
  z: number;
}

/** Controls that differ by less than this share of their value differ only by rounding, as in the reference region. */
const ROUNDING = 1e-5;

/** NaN for what the model or the value cannot give. */
export function scoreOf(model: AgeModel, at: number, value: number, age: number): Score {
  const count = model.count[at];
  if (!count) return { expected: NaN, sd: NaN, z: NaN };
  const ageSquares = model.ageSquares[at];
  const years = age - model.meanAge[at];
  const expected = model.mean[at] + model.slope[at] * years;
  const sd = model.sd[at] * Math.sqrt(1 + 1 / count + (ageSquares ? years ** 2 / ageSquares : 0));
  if (!Number.isFinite(value) || model.sd[at] <= ROUNDING * Math.abs(expected))
    return { expected, sd, z: NaN };
  const t = (value - expected) / sd;
  const p = Math.max(SMALLEST_P, twoSidedP(t, degreesOfFreedom(count, ageSquares)));
  return { expected, sd, z: -Math.sign(t) * normalQuantile(p / 2) };
}

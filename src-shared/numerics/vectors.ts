import { Matrix, SingularValueDecomposition } from 'ml-matrix';

export type Vector = readonly number[];

export const sum = (values: Vector) => values.reduce((total, value) => total + value, 0);

export function weightedDot(weights: Vector, a: Vector, b: Vector): number {
  let total = 0;
  for (let i = 0; i < weights.length; i++) if (weights[i]) total += weights[i] * a[i] * b[i];
  return total;
}

export const scaled = (vector: Vector, factor: number) => vector.map((value) => value * factor);

/** `a + factor·b` */
export const plusScaled = (a: Vector, factor: number, b: Vector) =>
  a.map((value, i) => value + factor * b[i]);

export const product = (a: Vector, b: Vector) => a.map((value, i) => value * b[i]);

export function normalised(weights: Vector, vector: Vector): { unit: number[]; length: number } {
  const length = Math.sqrt(weightedDot(weights, vector, vector));
  return { unit: scaled(vector, 1 / length), length };
}

/** What is left of `vector` at right angles to `unit`. */
export const without = (weights: Vector, vector: Vector, unit: Vector) =>
  plusScaled(vector, -weightedDot(weights, vector, unit), unit);

/** Vectors orthonormal under `weights`, in the order of how much of the given ones each explains, with that share. */
export function principalShapes(
  weights: Vector,
  vectors: readonly Vector[],
): { shape: number[]; share: number }[] {
  const roots = weights.map(Math.sqrt);
  const whitened = new Matrix(vectors.map((vector) => product(normalised(weights, vector).unit, roots)));
  const { rightSingularVectors, diagonal } = new SingularValueDecomposition(whitened, {
    autoTranspose: true,
    computeLeftSingularVectors: false,
  });
  return diagonal.slice(0, Math.min(weights.length, vectors.length)).map((size, k) => ({
    shape: rightSingularVectors.getColumn(k).map((value, i) => value / roots[i]),
    share: size / Math.sqrt(vectors.length),
  }));
}

/** Orthonormal vectors that leave no more than `leftOut` of any of `units`: Gram–Schmidt, always on the longest rest. */
function spanOf(weights: Vector, units: readonly Vector[], leftOut: number): Vector[] {
  const span: Vector[] = [];
  let rests = units;
  while (span.length < weights.length) {
    const squares = rests.map((rest) => weightedDot(weights, rest, rest));
    const longest = Math.max(...squares);
    if (!(longest >= leftOut ** 2)) break;
    // Rounding has turned a short rest away from right angles, so they are restored.
    const rest = span.reduce((left, unit) => without(weights, left, unit), rests[squares.indexOf(longest)]);
    const { unit } = normalised(weights, rest);
    span.push(unit);
    rests = rests.map((each) => without(weights, each, unit));
  }
  return span;
}

/** The `principalShapes` of unit vectors whose share exceeds `least`. Where few do, this is several times faster. */
export function leadingShapes(weights: Vector, units: readonly Vector[], least: number): number[][] {
  const span = spanOf(weights, units, least / 100);
  if (!span.length) return [];
  const coordinates = units.map((unit) => span.map((axis) => weightedDot(weights, unit, axis)));
  return principalShapes(
    span.map(() => 1),
    coordinates,
  )
    .filter(({ share }) => share > least)
    .map(({ shape }) => weights.map((_, i) => sum(span.map((axis, at) => shape[at] * axis[i]))));
}

/** `count` values from `low` to `high` in equal ratios. */
export const geometricSeries = (low: number, high: number, count: number) =>
  Array.from({ length: count }, (_, i) => low * (high / low) ** (i / (count - 1)));

export const meanOfVectors = (vectors: readonly Vector[]) =>
  vectors[0].map((_, i) => sum(vectors.map((vector) => vector[i])) / vectors.length);

/** Scaled to add up to one. */
export const shares = (vector: Vector) => scaled(vector, 1 / sum(vector));

/** `a / b` by element, and NaN where `b` is not positive. */
export const ratiosWherePositive = (a: readonly number[], b: readonly number[]) =>
  a.map((value, i) => (b[i] > 0 ? value / b[i] : NaN));

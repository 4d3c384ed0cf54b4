export type Vector = readonly number[];

export const sum = (values: Vector) => values.reduce((total, value) => total + value, 0);

export const weightedDot = (weights: Vector, a: Vector, b: Vector) =>
  weights.reduce((total, weight, i) => (weight ? total + weight * a[i] * b[i] : total), 0);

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

/** The fewest orthonormal vectors that leave less than `tolerance` of any of the given unit vectors. */
export function spanningBasis(weights: Vector, units: readonly Vector[], tolerance: number): number[][] {
  const basis: number[][] = [];
  for (let rest = units; basis.length < weights.length;) {
    const sizes = rest.map((vector) => weightedDot(weights, vector, vector));
    const largest = Math.max(...sizes);
    if (!(largest > tolerance ** 2)) break;
    // A second pass removes what rounding left of the earlier directions.
    const direction = basis.reduce(
      (vector, unit) => without(weights, vector, unit),
      rest[sizes.indexOf(largest)],
    );
    const { unit } = normalised(weights, direction);
    basis.push(unit);
    rest = rest.map((vector) => without(weights, vector, unit));
  }
  return basis;
}

/** `count` values from `low` to `high` in equal ratios. */
export const geometricSeries = (low: number, high: number, count: number) =>
  Array.from({ length: count }, (_, i) => low * (high / low) ** (i / (count - 1)));

export const meanOfVectors = (vectors: readonly Vector[]) =>
  vectors[0].map((_, i) => sum(vectors.map((vector) => vector[i])) / vectors.length);

/** Scaled to add up to one. */
export const shares = (vector: Vector) => scaled(vector, 1 / sum(vector));

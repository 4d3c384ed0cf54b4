import { expect } from 'vitest';

/** Sixteen people in three groups. */
export const VALUES = [
  2.51, 2.38, 2.72, 2.45, 2.6, 2.29, 2.55, 2.05, 1.62, 2.41, 1.88, 2.2, 2.31, 2.48, 2.12, 2.36,
];
export const GROUPS = [0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 2, 2, 2];
export const AGES = [34, 51, 28, 45, 39, 62, 41, 58, 71, 44, 66, 52, 49, 37, 69, 55];
export const SEXES = [...'FMFMMFFMFMMFFMFM'];

export function expectAll(found, expected) {
  expect(found).toHaveLength(expected.length);
  expected.forEach((value, at) => expect(found[at] / value, `number ${at + 1}`).toBeCloseTo(1, 5));
}

export function normals(random, count) {
  const values = new Float32Array(count);
  random.fillNormal(values);
  return [...values];
}

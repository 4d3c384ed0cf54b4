import { expect, test } from 'vitest';
import { compose } from '#shared/imaging/grid';
import { rotationBy, scaleBy } from '#shared/imaging/pose';
import { sideFindings } from '#shared/trust/side-findings';

const gridRolledBy = (degrees) => ({
  size: [20, 4, 4],
  voxelToRas: compose(rotationBy([0, degrees, 0]), scaleBy(2)),
});
const pair = (low, high) => [
  { name: low, label: null, voxels: Uint32Array.of(2, 3) },
  { name: high, label: null, voxels: Uint32Array.of(14, 3) },
];
const RIGHT = [...pair('Left-Putamen', 'Right-Putamen'), ...pair('ctx-lh-insula', 'ctx-rh-insula')];
const SWAPPED = [...pair('Right-Caudate', 'Left-Caudate'), ...pair('ctx-rh-cuneus', 'ctx-lh-cuneus')];
const severities = (regions, degrees = 0) =>
  sideFindings(regions, gridRolledBy(degrees), 'error').map(({ severity }) => severity);

test.each([0, 45, -60, 100])('a head that is rolled by %d° passes', (degrees) => {
  expect(severities(RIGHT, degrees)).toEqual([]);
});

test('swapped names and a turned header are errors, and a few swapped pairs a warning', () => {
  expect(severities(SWAPPED, 30)).toEqual(['error']);
  expect(severities(RIGHT, 180)).toEqual(['error']);
  expect(severities([...RIGHT, ...SWAPPED])).toEqual(['warning']);
});

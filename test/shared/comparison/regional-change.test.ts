import { expect, it } from 'vitest';
import { changesInMaps, changesInTables } from '#shared/comparison/regional-change';
import { blur } from '#shared/imaging/gaussian';
import { setFromMask } from '#shared/imaging/voxel-set';
import { BPND, VT } from '#shared/kinetics/methods/measures';
import { Random } from '#shared/numerics/random';
import { centredGrid, drawn } from '#test/support/heads';

it("a region's interval covers its change in 95% of maps with smooth noise", () => {
  const grid = centredGrid([24, 24, 16], 2.5);
  const inside = drawn(grid, ([x, y, z]) => Number(Math.hypot(x / 22, y / 26, z / 15) < 1));
  const regions = [{ name: 'ball', label: 1, voxels: setFromMask(inside.values, grid.size[0]) }];
  const random = new Random(5);
  function noisyMap(level) {
    const values = new Float32Array(inside.values.length);
    random.fillNormal(values);
    blur({ grid, values }, 5);
    return { grid, values: values.map((noise) => level + 3 * noise) };
  }
  const result = { rows: [], referenceNames: [] };
  const changes = Array.from(
    { length: 300 },
    () => changesInMaps([result, result], VT, [noisyMap(10), noisyMap(6)], regions)[0],
  );
  const covered =
    changes.filter(({ changePercent: { low, high } }) => low < -40 && -40 < high).length / changes.length;
  expect(covered).toBeGreaterThan(0.9);
  expect(covered).toBeLessThan(0.99);
});

it('allows for outlines that differ in a change from tables, most in a small region', () => {
  const grid = centredGrid([100, 100, 1], 2);
  const regions = [
    { name: 'small', voxels: Uint32Array.of(0, 70) },
    { name: 'large', voxels: Uint32Array.of(100, 5000) },
  ];
  const resultWith = (BPND) => ({
    rows: regions.map(({ name }) => ({ name, values: { BPND, BPNDse: 0.001 } })),
  });
  const seesChange = (outlines) =>
    changesInTables([resultWith(2), resultWith(2.15)], BPND, outlines).map(
      ({ difference }) => difference.low > 0,
    );
  const shifted = regions.map(({ name, voxels: [start, count] }) => ({
    name,
    voxels: Uint32Array.of(start + 1, count),
  }));
  const first = { grid, regions };
  expect(seesChange([first, { grid, regions: shifted }])).toEqual([false, true]);
  expect(seesChange([first, { grid: centredGrid([100, 100, 1], 2.1), regions }])).toEqual([false, true]);
  expect(seesChange([first, null])).toEqual([false, true]);
  expect(seesChange([null, null])).toEqual([true, true]);

  const [{ difference }] = changesInTables([resultWith(2), resultWith(2.15)], BPND, [
    first,
    structuredClone(first),
  ]);
  // Student's t for 30 degrees of freedom, and the two fits' errors alone.
  expect(difference.high - 0.15).toBeCloseTo(2.042 * Math.SQRT2 * 0.001, 5);
});

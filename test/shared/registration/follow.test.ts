import { expect, test } from 'vitest';
import { groupOfOwnRegions } from '#shared/atlas/names';
import { warpOfResult } from '#shared/contract/ipc/registration';
import { voxelIndex } from '#shared/imaging/grid';
import { shiftBy } from '#shared/imaging/pose';
import { followGroups, followRegions } from '#shared/registration/follow';
import { ANATOMY, centredGrid, SCAN } from '#test/support/heads';

const GRID = centredGrid([12, 8, 6], 2);
const run = (name, i, length, j = 3) => ({
  name,
  label: null,
  voxels: Uint32Array.of(voxelIndex(GRID, [i, j, 2]), length),
});
const registration = (rightMm) => ({ from: ANATOMY, to: SCAN, affine: shiftBy([rightMm, 0, 0]) });

test('a region is drawn again from its source under its present name, and an edited one is moved', () => {
  const before = { transform: registration(2), regions: [run('a', 1, 3), run('b', 1, 3, 5)] };
  const after = { transform: registration(6), regions: [run('a', 3, 4), run('b', 3, 4, 5)] };
  const present = [run('renamed', 1, 3), run('b', 1, 2, 5)];
  expect(followRegions(present, before, after, GRID)).toEqual([run('renamed', 3, 4), run('b', 3, 2, 5)]);
});

test('a group of such regions goes with them, unless it was drawn', () => {
  const sides = (i) => [run('Left-Cerebellum-Cortex', i, 2), run('Right-Cerebellum-Cortex', i + 4, 2)];
  const group = (i) => groupOfOwnRegions('cerebellum', sides(i), GRID);
  expect(followGroups([group(1)], sides(1), sides(3), GRID)).toEqual([group(3)]);
  expect(followGroups([run('cerebellum', 1, 5)], sides(1), sides(3), GRID)).toEqual([]);
});

test('a result keeps the warp that its regions came by', () => {
  const record = (score) => ({ kind: 'anatomy', verdict: 'good', score, faults: [] });
  const warp = { from: { kind: 'template', id: 't' }, to: ANATOMY, affine: shiftBy([0, 5, 0]) };
  const batches = [1, 2].map((mm) => ({ warp, via: registration(mm), registrations: [record(mm / 2)] }));
  const origins = { batches, warp: 'the latest' };
  expect(warpOfResult(origins, [record(0.5)])).toMatchObject({ to: SCAN, affine: shiftBy([1, 5, 0]) });
  expect(warpOfResult(origins, [])).toBe('the latest');
});

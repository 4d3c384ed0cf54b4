import { expect, test } from 'vitest';
import { groupOfOwnRegions } from '#shared/atlas/names';
import { batchesReliedOn, presentRegistrationsOf, warpOfResult } from '#shared/contract/ipc/registration';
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

const record = (score) => ({ kind: 'anatomy', verdict: 'good', score, faults: [] });
const warp = { from: { kind: 'template', id: 't' }, to: ANATOMY, affine: shiftBy([0, 5, 0]) };
const batches = [1, 2].map((mm) => ({
  warp,
  via: registration(mm),
  registrations: [record(mm / 2)],
  regionIds: [`${mm}`],
}));

test('a result has the warp whose verdict it records, in its own pose', () => {
  const registrations = [record(0.5)];
  expect(warpOfResult({ batches }, { registrations })).toMatchObject({
    to: SCAN,
    affine: shiftBy([1, 5, 0]),
  });
  const motion = { fromResting: shiftBy([0, 0, 7]) };
  expect(warpOfResult({ batches }, { registrations, motion }).affine).toEqual(shiftBy([1, 5, 7]));
  expect(warpOfResult({ batches }, {})).toBeNull();
});

test('an atlas that gave no regions is relied on, unless another did', () => {
  expect(batchesReliedOn({ batches }, [])).toEqual([batches[1]]);
  expect(batchesReliedOn({ batches }, [{ id: '1' }])).toEqual([batches[0]]);
});

test('regions that have not followed their anatomy are doubtful, and keep their own warp', () => {
  expect(presentRegistrationsOf([batches[1]], [registration(2)])).toEqual([record(1)]);
  const registrations = presentRegistrationsOf([batches[1]], [registration(3)]);
  expect(registrations).toMatchObject([{ verdict: 'doubtful', score: 0.5 }]);
  expect(warpOfResult({ batches }, { registrations }).affine).toEqual(shiftBy([2, 5, 0]));
});

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withLabelsPlaced } from '#main/analysis/fit/gather-inputs';
import { voxelCount } from '#shared/imaging/grid';
import { scratchFolders } from '#test/support/files';
import { centredGrid } from '#test/support/heads';
import { saveMgh } from '#test/support/mgh';
import { saveNifti } from '#test/support/nifti';

const folder = scratchFolders()();
const GRIDS = {
  scan: centredGrid([4, 4, 4], 4),
  anatomy: centredGrid([8, 8, 8], 2),
  other: centredGrid([6, 6, 6], 3),
};

test.each([
  ['anatomy', 'nii', {}, 'anatomy'],
  ['other', 'mgz', {}, 'anatomy'],
  ['other', 'nii', {}, undefined],
  ['scan', 'nii', {}, undefined],
  ['scan', 'mgz', {}, undefined],
  ['anatomy', 'nii', { labelsOn: 'scan' }, 'scan'],
  ['anatomy', 'nii', { labelsFrom: 'baseline.nii' }, undefined],
])('labels on the grid of the %s, as .%s, with %o, lie over: %s', async (gridName, type, said, expected) => {
  const grid = GRIDS[gridName];
  const save = type === 'mgz' ? saveMgh : saveNifti;
  const labels = save(join(folder, `${gridName}.${type}`), grid, new Float32Array(voxelCount(grid)).fill(1));
  const others = { anatomy: { header: { grid: GRIDS.anatomy } } };
  const { files } = await withLabelsPlaced({ files: { labels, ...said } }, { grid: GRIDS.scan }, others);
  expect(files.labelsOn).toBe(expected);
});

import { expect, test } from 'vitest';
import { atlasVoxelsOn, labelsFrom, nearestLabel, offsetsWithin } from '#shared/atlas/labels';
import { cutByOwnTissue } from '#shared/atlas/own-tissue';
import { isCortex, labelsOf, labelTable } from '#shared/atlas/structures';
import { shippedAtlas } from '#test/support/atlas';
import { centredGrid } from '#test/support/heads';

const FLUID = 20;
const GREY = 100;
const WHITE = 160;
const goOn = async () => {};

test('the patient’s tissue corrects the atlas’s labels', async () => {
  const atlas = await shippedAtlas();
  const grid = centredGrid([51, 61, 51], 3, [0, -18, 6]);
  const atlasVoxels = await atlasVoxelsOn(grid, (points) => points, goOn);
  const labels = labelsFrom(atlas, atlasVoxels.values);
  const values = Float32Array.from(atlasVoxels.values, (voxel) => {
    if (atlas.white[voxel] >= 50) return WHITE;
    return atlas.grey[voxel] >= 50 ? GREY : FLUID;
  });
  const putamen = labelTable(labelsOf('Putamen'));
  const touchesPutamen = (at) => nearestLabel(atlas, atlasVoxels.values[at], offsetsWithin(1), putamen) > 0;
  const cases = [
    { what: 'a narrow sulcus', where: (at) => isCortex(labels[at]), value: 72, becomes: [0] },
    { what: 'the cerebellum’s white matter', where: (at) => labels[at] === 47, value: WHITE, becomes: [46] },
    { what: 'a fissure of the cerebellum', where: (at) => labels[at] === 8, value: FLUID, becomes: [0] },
    { what: 'a cistern', where: (at) => labels[at] === 16, value: FLUID, becomes: [0] },
    { what: 'a gap', where: (at) => !labels[at] && touchesPutamen(at), value: GREY, becomes: [12, 51] },
  ].map((own) => {
    const voxels = [...labels.keys()].filter(own.where);
    return { ...own, voxel: voxels[voxels.length >> 1] };
  });
  for (const { voxel, value } of cases) values[voxel] = value;

  await cutByOwnTissue(atlas, atlasVoxels, labels, { grid, values }, goOn);
  for (const { what, voxel, becomes } of cases) expect(becomes, what).toContain(labels[voxel]);
});

test('the brainstem ends at the foramen magnum, above the tips of the cerebellum', async () => {
  const atlas = await shippedAtlas();
  async function labelsAt(zMm) {
    const { values } = await atlasVoxelsOn(
      centredGrid([101, 101, 1], 1, [0, -50, zMm]),
      (points) => points,
      goOn,
    );
    return new Set(labelsFrom(atlas, values));
  }
  expect(await labelsAt(-65)).toEqual(new Set([0, 8, 16, 47]));
  expect(await labelsAt(-66)).toEqual(new Set([0, 8, 47]));
  expect(await labelsAt(-75)).toEqual(new Set([0]));
});

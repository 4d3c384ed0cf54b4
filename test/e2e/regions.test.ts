import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeNifti } from '#main/formats/nifti/write';
import { spacingMm, transform, voxelCount, voxelIndex, voxelVolumeMl } from '#shared/imaging/grid';
import { scratchFolders } from '#test/support/files';
import { reopen } from './safety-steps';
import * as user from './steps.js';
import { readImage, windows, writeSmallPhantom } from './studies';

const scratch = scratchFolders();
const launch = windows();

test('every drawing tool marks the voxels that it should, and can be undone and redone', async () => {
  const folder = scratch();
  const { pet } = await writeSmallPhantom(folder, { size: [88, 88, 48], noise: 0 });
  const window = await launch(scratch(), { size: [1366, 798] });
  const { page } = window;
  await user.importScan(window, pet);
  const { grid } = await readImage(pet);
  const at = (x, y, pane = 'Axial') => user.pointIn(window, pane, x, y);
  const mmAt = async (point) => transform(grid.voxelToRas, (await user.readAt(window, point)).voxel);
  const distanceMm = async (a, b) => {
    const from = await mmAt(a);
    const to = await mmAt(b);
    return Math.hypot(...from.map((mm, axis) => mm - to[axis]));
  };
  const volumeMl = (name = 'Region 1') => user.regionVolumeMl(window, name);
  const history = [0];
  /** Expects the region to have grown by about this much. */
  async function grewBy(expectedMl, tolerance) {
    history.push(await volumeMl());
    expect(Math.abs((history.at(-1) - history.at(-2)) / expectedMl - 1)).toBeLessThan(tolerance);
  }
  const sliceMm = spacingMm(grid)[2];
  const ballMl = (radiusMm) => (4 / 3000) * Math.PI * radiusMm ** 3;

  await window.button('Draw a region').click();
  await user.field(window, 'Brush radius').fill('10');
  const stroke = [await at(0.35, 0.25), await at(0.35, 0.45)];
  await page.mouse.move(...stroke[0]);
  await page.mouse.down();
  await page.mouse.move(...stroke[1], { steps: 5 });
  // The volume and the curve follow the stroke before the button is let go.
  expect(await volumeMl()).toBeGreaterThan(1);
  await page.getByRole('group', { name: 'Estimates' }).getByText('Region 1').waitFor();
  await page.mouse.up();
  await grewBy(((20 * (await distanceMm(...stroke)) + Math.PI * 100) * sliceMm) / 1000, 0.15);

  await window.button('Eraser').click();
  await user.field(window, 'Brush radius').fill('7');
  await page.mouse.click(...(await at(0.35, 0.35)));
  await grewBy((-Math.PI * 49 * sliceMm) / 1000, 0.3);

  await window.button('Brush').click();
  await window.button('3D').click();
  await user.field(window, 'Brush radius').fill('12');
  await page.mouse.click(...(await at(0.5, 0.25, 'Coronal')));
  await grewBy(ballMl(12), 0.1);

  await window.button('Sphere').click();
  // A click is no sphere, and starts none.
  await page.mouse.click(...(await at(0.5, 0.5)));
  const radius = [await at(0.65, 0.3), await at(0.73, 0.3)];
  await user.drag(window, radius);
  await grewBy(ballMl(await distanceMm(...radius)), 0.3);

  await window.button('Freehand outline').click();
  const box = [await at(0.4, 0.65), await at(0.6, 0.65), await at(0.6, 0.85), await at(0.4, 0.85)];
  await user.drag(window, box);
  await grewBy(
    ((await distanceMm(box[0], box[1])) * (await distanceMm(box[1], box[2])) * sliceMm) / 1000,
    0.15,
  );

  for (const earlier of history.toReversed().slice(1)) {
    await page.keyboard.press('Control+z');
    expect(await volumeMl()).toBe(earlier);
  }
  for (const later of history.slice(1)) {
    await page.keyboard.press('Control+Shift+z');
    expect(await volumeMl()).toBe(later);
  }

  // On an image of two separate blocks, threshold takes both, and grow only the one that is clicked.
  const blocks = new Float32Array(voxelCount(grid));
  const seed = (await user.readAt(window, await at(0.4, 0.5))).voxel;
  const other = (await user.readAt(window, await at(0.62, 0.5))).voxel;
  for (const [i, j, k] of [seed, other]) {
    for (let n = 0; n < 125; n++)
      blocks[
        voxelIndex(grid, [i + (n % 5) - 2, j + (Math.floor(n / 5) % 5) - 2, k + Math.floor(n / 25) - 2])
      ] = 100;
  }
  await writeNifti(join(folder, 'blocks.nii'), { grid, values: blocks }, { gzip: false });
  await user.addAnatomy(window, join(folder, 'blocks.nii'));
  const blockMl = 125 * voxelVolumeMl(grid);

  await window.button('New region').click();
  await window.button('Grow').click();
  await user.type(user.field(window, 'Reach'), 80);
  await page.mouse.click(...(await at(0.4, 0.5)));
  expect(await volumeMl('Region 2')).toBeCloseTo(blockMl, 1);
  await window.button('Threshold').click();
  await user.type(user.field(window, 'Lowest value'), 50);
  await window.button('Add').click();
  expect(await volumeMl('Region 2')).toBeCloseTo(2 * blockMl, 1);
  await window.button('Undo').click();
  expect(await volumeMl('Region 2')).toBeCloseTo(blockMl, 1);

  // Moving the anatomy moves its picture: what was at the seed is now 30 mm to the patient's right.
  await user.type(user.field(window, 'Right'), 30);
  await user.readAt(window, await at(0.4, 0.5));
  expect(Number(await user.field(window, 'Image value').textContent())).toBe(0);
  const pixelsPerMm = (box[1][0] - box[0][0]) / (await distanceMm(box[0], box[1]));
  const [x, y] = await at(0.4, 0.5);
  // The tool's bar has changed the panes' scale since the seed was placed.
  const toGoMm = transform(grid.voxelToRas, seed)[0] + 30 - (await mmAt([x, y]))[0];
  await user.readAt(window, [x - toGoMm * pixelsPerMm, y]);
  expect(Number(await user.field(window, 'Image value').textContent())).toBe(100);

  await user.type(user.field(window, 'Yaw'), 12.5);

  await user.type(user.field(window, 'Region name'), 'Block');
  await user.pick(window, 'Merge another region into this one', 'Region 1');
  const mergedMl = await volumeMl('Block');
  expect(mergedMl).toBeGreaterThan(history.at(-1));
  expect(await window.button('Region 1').count()).toBe(0);

  await window.savesAs(join(folder, 'drawn.nii.gz'));
  await user.pick(window, 'More for regions', 'Save as NIfTI labels…');
  await page.getByText('Saved drawn.nii.gz').waitFor();
  const labels = await readImage(join(folder, 'drawn.nii.gz'));
  expect(labels.values.filter(Boolean).length * voxelVolumeMl(grid)).toBeCloseTo(mergedMl, 0);

  // The alignment is stored as a transform, and comes back as it was typed.
  await window.button('Library').click();
  await reopen(window);
  await user.openTab(window, 'Display');
  const typed = ['Right', 'Forward', 'Yaw'].map((name) => user.field(window, name).inputValue());
  expect(await Promise.all(typed)).toEqual(['30', '0', '12.5']);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writePhantom } from '#main/formats/phantom-files';
import { COLOUR_MAPS, colourEntry } from '#shared/display/colour-maps';
import { transform, voxelIndex } from '#shared/imaging/grid';
import { REFERENCE_REGIONS } from '#shared/simulation/phantom/tissues';
import { scratchFolders, sharedData, testWithData, voxkin } from '#test/support/files';
import * as user from './steps.js';
import { readImage, readSavedMap, smallPhantom, windows, writeReordered } from './studies';

const scratch = scratchFolders();
const launch = windows();

const STEPS = [0.36, 0.43, 0.5, 0.57, 0.64];
const gridOfPoints = (window, pane) =>
  Promise.all(STEPS.flatMap((y) => STEPS.map((x) => user.pointIn(window, pane, x + 0.013, y + 0.017))));

const square = ([x, y], offsets) => offsets.flatMap((dy) => offsets.map((dx) => [x + dx, y + dy]));

/** Beside each point, one that is not on the border between two kinds of colour, with its own. */
async function withinVoxels(window, points, kindOf = String) {
  await user.settled(window);
  const around = points.flatMap((point) => square(point, [-1, 0, 1, 2, 3, 4]));
  const colours = new Map(
    (await user.coloursAt(window, around)).map((colour, at) => [String(around[at]), colour]),
  );
  const isInner = (point) =>
    new Set(square(point, [-1, 0, 1]).map((near) => kindOf(colours.get(String(near))))).size === 1;
  return points
    .map((point) => square(point, [0, 1, 2, 3]).find(isInner))
    .filter(Boolean)
    .map((point) => ({ point, colour: colours.get(String(point)) }));
}

/** Leaves nothing between the map's values and the screen: no blending, smoothing, lines or automatic range. */
async function showMapAlone(window) {
  await user.openTab(window, 'Display');
  await user.field(window, 'Opacity').fill('1');
  await user.type(user.field(window, 'Range to'), 2.5);
  await window.page.getByRole('switch', { name: 'Smooth between voxels' }).uncheck();
  await window.page.getByRole('switch', { name: 'Crosshairs' }).uncheck();
  await window.button('Show the regions').click();
}

test('from the first launch to the map on screen, and the same after a restart', async () => {
  const home = scratch();
  const saved = scratch();
  let window = await launch(home, { args: ['--disable-gpu'] });
  await window.button('Open the demo study').click();
  await window.button('Use the cerebellar cortex').click();
  await user.fit(window);
  await user.saveMaps(window, saved);
  const map = await readSavedMap(saved, 'DVR');
  await showMapAlone(window);

  // Each pixel has the colour of the saved map's value, and the read-out gives that value.
  const { colours } = COLOUR_MAPS.turbo;
  for (const pane of ['Axial', 'Coronal', 'Sagittal']) {
    await window.button(`Maximise the ${pane.toLowerCase()} plane`).click();
    let compared = 0;
    for (const { point, colour } of await withinVoxels(window, await gridOfPoints(window, pane))) {
      const { voxel, values } = await user.mapValuesAt(window, point);
      const value = map.values[voxelIndex(map.grid, voxel)];
      if (Number.isNaN(value)) continue;
      expect(values).toEqual([Number(value.toPrecision(4))]);
      expect(colour).toEqual(colours[colourEntry(value, 0, 2.5)]);
      compared++;
    }
    expect(compared).toBeGreaterThan(15);
    await window.button('Show three planes').click();
  }

  // Beside each number of the colour bar is the colour that the pixels give that number.
  const bar = window.page.getByRole('figure', { name: 'Colour bar' });
  const strip = await bar.locator('canvas').boundingBox();
  for (const tick of [0.5, 1, 1.5, 2]) {
    const label = await bar.getByText(String(tick), { exact: true }).boundingBox();
    const [colour] = await user.coloursAt(window, [
      [strip.x + strip.width / 2, label.y + label.height / 2].map(Math.floor),
    ]);
    const distances = colours.map((entry) =>
      Math.hypot(...entry.map((level, channel) => level - colour[channel])),
    );
    expect(
      Math.abs(distances.indexOf(Math.min(...distances)) - colourEntry(tick, 0, 2.5)),
    ).toBeLessThanOrEqual(2);
  }

  // The phantom's left putamen is the weak one. It must be beside the marker L, at a negative x in the saved map.
  const putamen = {};
  for (const side of ['Left', 'Right']) {
    await window.button(`${side}-Putamen`).click();
    const voxel = (await user.field(window, 'Position').getAttribute('title')).match(/\d+/g).map(Number);
    putamen[side] = {
      xMm: transform(map.grid.voxelToRas, voxel)[0],
      dvr: map.values[voxelIndex(map.grid, voxel)],
    };
  }
  expect(putamen.Left.xMm).toBeLessThan(-15);
  expect(putamen.Left.dvr).toBeLessThan(0.8 * putamen.Right.dvr);
  for (const [pane, marker, axis, sign] of [
    ['Axial', 'L', 0, -1],
    ['Axial', 'A', 1, 1],
    ['Coronal', 'R', 0, 1],
    ['Coronal', 'S', 2, 1],
    ['Sagittal', 'A', 1, 1],
    ['Sagittal', 'I', 2, -1],
  ]) {
    const box = await user.pane(window, pane).getByText(marker, { exact: true }).boundingBox();
    const middle = await user.pointIn(window, pane, 0.5, 0.5);
    const towards = [(middle[0] + box.x + box.width / 2) / 2, (middle[1] + box.y + box.height / 2) / 2];
    const mmAt = async (point) =>
      transform(map.grid.voxelToRas, (await user.readAt(window, point)).voxel)[axis];
    expect(sign * ((await mmAt(towards)) - (await mmAt(middle)))).toBeGreaterThan(20);
    if (marker === 'L') expect(towards[0]).toBeGreaterThan(middle[0]);
  }

  // A threshold shows the grey image, and no colour, where the map is below it.
  await user.type(user.field(window, 'Hide below'), 1.6);
  const points = await gridOfPoints(window, 'Axial');
  const before = await user.coloursAt(window, points);
  const isGrey = (colour) => colour.every((level) => level === colour[0]);
  const hidden = [];
  for (const { point, colour } of await withinVoxels(window, points, isGrey)) {
    hidden.push(isGrey(colour));
    expect(hidden.at(-1)).toBe(!((await user.mapValuesAt(window, point)).values[0] >= 1.6));
  }
  expect(new Set(hidden).size).toBe(2);

  await window.savesAs(join(saved, 'view.png'));
  await user.pick(window, 'Export', 'View as PNG…');
  await window.page.getByText('Saved view.png').waitFor();
  expect(readFileSync(join(saved, 'view.png')).toString('latin1', 1, 4)).toBe('PNG');

  await window.close();
  window = await launch(home);
  await window.button('Open sub-demo').click();
  await user.settled(window);
  await window.page.keyboard.press('x');
  await window.page.keyboard.press('r');
  expect(await user.coloursAt(window, points)).toEqual(before);
  await window.button('Remove Left-Cerebellum-Cortex').waitFor();
  expect(await window.page.getByRole('region', { name: 'Results' }).getByRole('listitem').count()).toBe(1);
});

test('a study stored in another axis order looks the same, and is drawn on at the same place', async () => {
  const folder = scratch();
  const phantom = smallPhantom();
  const { pet, labels } = await writePhantom(folder, phantom, { gzip: false });
  // At this height no probed pixel lies on the border of two voxels, where either may be shown.
  const window = await launch(scratch(), { size: [1366, 798] });
  const seen = [];
  for (const path of [pet, await writeReordered(phantom, pet, folder)]) {
    await user.importScan(window, path);
    await user.importLabels(window, labels);
    await window.button('Use the cerebellar cortex').click();
    await user.fit(window);
    await showMapAlone(window);
    // The crosshairs start at a voxel that depends on the order, so they are put at one place by a click.
    await window.page.mouse.click(...(await user.pointIn(window, 'Coronal', 0.56, 0.42)));
    await window.page.mouse.click(...(await user.pointIn(window, 'Axial', 0.57, 0.44)));
    const readings = [];
    for (const pane of ['Axial', 'Coronal', 'Sagittal']) {
      const points = await gridOfPoints(window, pane);
      readings.push(await user.coloursAt(window, points), (await user.readAt(window, points[6])).readout);
    }
    await window.page.keyboard.press('n');
    const dab = await user.pointIn(window, 'Axial', 0.6, 0.35);
    await window.page.mouse.click(...dab);
    await user.settled(window);
    expect((await user.readAt(window, dab)).readout).toContain('Region 1');
    expect((await user.readAt(window, await user.pointIn(window, 'Axial', 0.4, 0.35))).readout).not.toContain(
      'Region 1',
    );
    seen.push([...readings, await user.regionVolumeMl(window, 'Region 1')]);
  }
  expect(seen[1]).toEqual(seen[0]);

  // The map as published is that of the command line without denoising, and going back takes no refit.
  const point = await user.pointIn(window, 'Axial', 0.42, 0.44);
  const denoised = await user.mapValuesAt(window, point);
  await window.button('As published').click();
  await user.result(window, 3).waitFor();
  await user.settled(window);
  const fromWindow = scratch();
  const fromCommand = scratch();
  await user.saveMaps(window, fromWindow);
  const inputs = [
    join(folder, 'reordered_pet.nii'),
    '--labels',
    labels,
    '--reference',
    REFERENCE_REGIONS.join(),
  ];
  const run = voxkin('fit', ...inputs, '--no-denoise', '--out', fromCommand);
  expect(run.status, run.stderr).toBe(0);
  const published = await readSavedMap(fromWindow, 'DVR');
  const expected = await readSavedMap(fromCommand, 'DVR');
  expect(published.values.every((value, at) => Object.is(value, expected.values[at]))).toBe(true);
  expect(await user.mapValuesAt(window, point)).not.toEqual(denoised);
  await window.button('Denoised').click();
  await user.settled(window);
  expect(await user.mapValuesAt(window, point)).toEqual(denoised);
  expect(await user.pane(window, 'Results').getByRole('listitem').count()).toBe(3);
});

testWithData('the real scan of one slice is fitted from its reference curve, as expected', async () => {
  const file = (name) => sharedData('brain-slice', name);
  const window = await launch(scratch());
  const saved = scratch();
  await user.importScan(window, file('slice_pet.nii.gz'));
  await window.chooses(file('slice_tacs.tsv'));
  await user.pick(window, 'Choose the reference', 'A curve from a table…');
  await window.page.getByText('Frames, weights and mask').click();
  await window.chooses(file('slice_mask.nii.gz'));
  await user.field(window, 'Mask').selectOption('file');
  await window.page.getByText('Mask: slice_mask.nii.gz').waitFor();
  await window.page.getByRole('switch', { name: 'Denoise' }).uncheck();
  await user.fit(window);
  await user.saveMaps(window, saved);

  const map = await readSavedMap(saved, 'DVR');
  const expected = await readImage(file('expected_mtls1-sc_DVR.nii.gz'));
  const fitted = [...expected.values.keys()].filter((at) => expected.values[at] > 0);
  const close = fitted.filter((at) => Math.abs(map.values[at] / expected.values[at] - 1) < 1e-3);
  expect(close.length / fitted.length).toBeGreaterThan(0.99);
  const { voxel, values } = await user.mapValuesAt(window, await user.pointIn(window, 'Axial', 0.45, 0.45));
  expect(values[0]).toBeCloseTo(expected.values[voxelIndex(expected.grid, voxel)], 2);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { voxelIndex } from '#shared/imaging/grid';
import { scratchFolders, voxkin } from '#test/support/files';
import { writeAutosampler } from './autosampler';
import { checkDialog, checkMenu, checkHtml, checkPanel, checkScreen } from './screen.js';
import * as user from './steps.js';
import { fileEndingWith, readImage, readSavedMap, windows, writeSmallPhantom } from './studies';

const scratch = scratchFolders();
const launch = windows();

const rowsOf = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => line.split('\t'));
const results = ({ page }) => page.getByRole('region', { name: 'Results' }).getByRole('listitem');

/** Saves the window's protocol and maps, has the command line run that protocol, and expects the same numbers. */
async function expectSameAsCommandLine(window, measure, inputs) {
  const fromWindow = scratch();
  const fromCommand = scratch();
  const protocol = join(scratch(), 'protocol.json');
  await user.saveMaps(window, fromWindow);
  await window.savesAs(protocol);
  await user.pick(window, 'Protocol', 'Save as a file…');
  await window.page.getByText('Saved protocol.json').waitFor();
  const run = voxkin('fit', ...inputs, '--protocol', protocol, '--out', fromCommand);
  expect(run.status, run.stderr).toBe(0);

  const map = await readSavedMap(fromWindow, measure);
  const expected = await readSavedMap(fromCommand, measure);
  expect(map.values.filter(Number.isFinite).length).toBeGreaterThan(5000);
  expect(map.values.every((value, at) => Object.is(value, expected.values[at]))).toBe(true);
  const table = (folder) => readFileSync(fileEndingWith(folder, 'kinpar.tsv'), 'utf8');
  expect(table(fromWindow)).toBe(table(fromCommand));
  return { map, protocol: JSON.parse(readFileSync(protocol, 'utf8')), folder: fromWindow };
}

test('settings refit the map, which equals the command line’s, and is reviewed, compared and reported', async () => {
  const { pet, labels } = await writeSmallPhantom(scratch(), {
    motion: { fromFrame: 43, shiftMm: [7, 0, 0] },
  });
  const window = await launch(scratch());
  const { page } = window;
  await user.importScan(window, pet);
  await user.importLabels(window, labels);
  await window.button('Use the cerebellar cortex').click();
  await user.field(window, 'Motion correction').selectOption('off');
  await user.fit(window);

  await user.openTab(window, 'Quality checks');
  await page.getByRole('button', { name: /^Leave out \d+ frames/ }).waitFor();
  await checkPanel(window, 'Quality checks');
  await page.getByRole('button', { name: /^Leave out \d+ frames/ }).click();
  await page.getByText('Frames left out: 43, 44').waitFor();
  await user.openTab(window, 'Curve');
  await page.getByRole('button', { name: /^Frame 36,/ }).click();
  await user.chooseMethod(window, 'logan');
  await page.getByRole('note', { name: 't*, as chosen' }).waitFor();

  await window.button('Right-Putamen').click();
  await page.getByRole('group', { name: 'Estimates' }).getByText('Right-Putamen').waitFor();
  const marker = await page.getByRole('slider', { name: 'Start of the line' }).locator('rect').boundingBox();
  const grip = [marker.x + marker.width / 2, marker.y + marker.height / 2];
  await user.drag(window, [grip, [grip[0] - 40, grip[1]]]);
  await page.getByRole('switch', { name: 'Standard-error map' }).check();
  await user.settled(window);

  // The fitted result is kept, and one live result has followed all the changes.
  expect(await results(window).allTextContents()).toEqual([
    expect.stringMatching(/LOGAN #2\s+Live/),
    expect.stringMatching(/MTLS1-SC, denoised #1\s*Out of date/),
  ]);
  const { map, protocol, folder } = await expectSameAsCommandLine(window, 'DVR', [pet, '--labels', labels]);
  expect(protocol).toMatchObject({ methods: ['logan'], excludeFrames: [36, 43, 44], uncertainty: true });
  expect(protocol.tstarMin).toBe(Number(await user.field(window, 't*').inputValue()));

  // A clicked voxel's curve holds the scan's own values, and its estimate is the map's.
  const point = await user.pointIn(window, 'Axial', 0.42, 0.44);
  await page.mouse.click(...point);
  const { voxel, values } = await user.mapValuesAt(window, point);
  const index = voxelIndex(map.grid, voxel);
  const estimates = page.getByRole('group', { name: 'Estimates' });
  await estimates.getByText(`Voxel ${voxel.join(', ')}`).waitFor();
  expect(await estimates.textContent()).toContain(
    `Distribution volume ratio ${map.values[index].toPrecision(3)}`,
  );
  const scan = readFileSync(pet);
  const inFrame40 = scan.readFloatLE(scan.length - 4 * ((44 - 39) * map.values.length - index));
  const shownInCurve = (await page.getByRole('button', { name: /^Frame 40,/ }).textContent()).match(
    /min: (-?[\d.]+)\./,
  )[1];
  expect(shownInCurve / inFrame40).toBeCloseTo(1, 2);
  await user.field(window, 'Base image').selectOption('frame');
  await user.field(window, 'Frame').fill('39');
  await user.settled(window);
  expect((await user.field(window, 'Image value').textContent()) / inFrame40).toBeCloseTo(1, 2);
  for (const plot of ['Residuals', /^Logan plot/])
    expect(await page.getByRole('figure', { name: plot }).locator('circle').count()).toBeGreaterThan(5);

  await window.button('Standard error').click();
  await user.settled(window);
  const errors = await readSavedMap(folder, 'DVRse');
  expect((await user.mapValuesAt(window, point)).values).toEqual([
    Number(errors.values[index].toPrecision(4)),
  ]);
  await window.button('Voxel status').click();
  await user.settled(window);
  expect((await user.readAt(window, point)).readout).toContain('fitted');
  await window.button('Distribution volume ratio').click();

  await user.field(window, 'Comparison').selectOption('side');
  await user.settled(window);
  const [logan, mtls] = (
    await user.mapValuesAt(
      window,
      await user.pointIn(window, 'MTLS1-SC, denoised #1 (out of date)', 0.42, 0.44),
    )
  ).values;
  const twin = await user.mapValuesAt(window, await user.pointIn(window, 'LOGAN #2', 0.42, 0.44));
  expect(twin.values).toEqual([logan, mtls]);
  expect(logan).toBe(Number(map.values[voxelIndex(map.grid, twin.voxel)].toPrecision(4)));
  await page.mouse.move(0, 0);
  const atCursor = (await user.field(window, 'Map value').textContent()).split(' | ');
  expect(Number(atCursor[0])).toBe(values[0]);
  await user.field(window, 'Comparison').selectOption('difference');
  await user.settled(window);
  expect(Number(await user.field(window, 'Map value').textContent())).toBeCloseTo(
    atCursor[0] - atCursor[1],
    2,
  );
  const reach = Math.max(
    ...(await page.getByRole('figure', { name: 'Colour bar' }).locator('.tick').allTextContents()).map(
      Number,
    ),
  );
  expect(reach).toBeLessThanOrEqual(1);
  await checkScreen(window);
  await user.openTab(window, 'Table');
  await page.getByRole('columnheader', { name: 'Difference' }).waitFor();
  const cells = await page
    .getByRole('row', { name: /^Left-Putamen/ })
    .getByRole('cell')
    .allTextContents();
  const [first, second, difference] = cells.slice(1).map(Number);
  expect(first).not.toBe(second);
  expect(Math.abs(first - second - difference)).toBeLessThan(0.011);
  await checkScreen(window);
  await user.field(window, 'Comparison').selectOption('single');
  await page.getByRole('columnheader', { name: 'Median' }).waitFor();
  await window.button('Copy the table').click();
  await page.getByText('The table is on the clipboard').waitFor();
  const copied = rowsOf(await window.app.evaluate(({ clipboard }) => clipboard.readText()));
  const putamen = copied.find(([name]) => name === 'Left-Putamen');
  const labelled = await readImage(labels);
  const inside = [...map.values.filter((_, at) => labelled.values[at] === 12)];
  expect(Number(putamen[2])).toBeCloseTo(inside.reduce((a, b) => a + b) / inside.length, 5);
  expect(Number(putamen.at(-1))).toBeLessThan(-15);

  await user.openTab(window, 'Agreement');
  expect(Number(await user.field(window, 'r').textContent())).toBeGreaterThan(0.97);
  await checkPanel(window, 'Agreement');

  for (const format of ['HTML', 'PDF']) {
    const file = join(folder, `saved.${format.toLowerCase()}`);
    await window.savesAs(file);
    await user.pick(window, 'Export', `Report as ${format}…`);
    await page.getByText(`Saved saved.${format.toLowerCase()}`).waitFor();
    expect(readFileSync(file, 'latin1')).toMatch(
      format === 'PDF' ? /^%PDF[^]*\/Subtype \/Image/ : /Left-Putamen/,
    );
  }

  await checkHtml(window, join(folder, 'saved.html'));

  await user.openTab(window, 'Advisor');
  await window.button('Rank the methods').click();
  const advised = page.getByRole('table', { name: 'Methods by their error' });
  await advised.waitFor();
  await checkScreen(window);
  expect(await user.field(window, 'The method in use').textContent()).toMatch(/LOGAN.*%.*Denoised.*%/s);
  await window.button('Use MRTM2').click();
  await user.settled(window);
  // The result that was exported is no longer live, so it has not been replaced.
  expect(await results(window).allTextContents()).toEqual(
    ['MRTM2 #3', 'LOGAN #2', 'MTLS1-SC, denoised #1'].map((title) => expect.stringContaining(title)),
  );
  expect(await advised.isVisible()).toBe(true);

  for (const menu of ['Export', 'Protocol', 'More for regions', 'Fit another method in the same run'])
    await checkMenu(window, menu);
  await window.button('Exported: where LOGAN #2 went').click();
  await checkDialog(window, 'Departures');
  await window.button('Close').click();

  // Methods of one run are compared too, up to four maps.
  for (const other of [/^SRTM2:/, /^BFM:/]) {
    await window.button('Fit another method in the same run').click();
    await page.getByRole('menuitem', { name: other }).click();
  }
  await user.settled(window);
  await user.field(window, 'Comparison').selectOption('side');
  for (const name of ['BFM #3', 'MTLS1-SC, denoised #1'])
    await page.getByRole('group', { name: 'Compared maps' }).getByRole('button', { name }).click();
  await user.settled(window);
  const four = (await user.mapValuesAt(window, await user.pointIn(window, 'BFM #3', 0.42, 0.44))).values;
  expect([new Set(four).size, Math.max(...four) / Math.min(...four) < 1.5]).toEqual([4, true]);
  await user.field(window, 'Comparison').selectOption('single');

  // A changed region puts the results that had it out of date, and undoing the change puts them right.
  await page.getByRole('switch', { name: 'Refit when something changes' }).uncheck();
  await window.button('Left-Cerebellum-Cortex').click();
  await window.button('Delete the region').click();
  await user.settled(window);
  expect(await results(window).getByText('Out of date', { exact: true }).count()).toBe(5);
  await window.button('Undo').click();
  await user.settled(window);
  // The first is still from before the frames were left out.
  expect(await results(window).filter({ hasText: 'Out of date' }).allTextContents()).toEqual([
    expect.stringContaining('#1'),
  ]);
  await window.button('Remove Left-Cerebellum-Cortex').waitFor();
});

test('a plasma study gives a VT map near the truth, and a cancelled fit leaves the last result', async () => {
  const { pet, labels, blood, trueVt } = await writeSmallPhantom(scratch(), { noise: 0.05, blurMm: 0 });
  const window = await launch(scratch());
  const { page } = window;
  await user.importScan(window, pet);
  await user.importLabels(window, labels);
  await window.button('Plasma').click();
  const autosampler = writeAutosampler(blood);
  await window.chooses(blood, autosampler);
  await window.button('Add a blood table…').click();
  await user.field(window, 'Parent fraction').selectOption('hill');
  await user.openTab(window, 'Blood');
  for (const step of [/Samples/, /Parent fraction/, /Input function/])
    await page.getByRole('figure', { name: step }).waitFor();
  const sample = page
    .getByRole('region', { name: 'Blood samples' })
    .getByRole('textbox', { name: /^plasma at/ })
    .nth(20);
  await user.type(sample, '');
  await window.button('Undo 1 edit').waitFor();
  await checkScreen(window);
  // On a small screen, the autosampler's chart is whole without scrolling.
  const samples = page.getByRole('figure', { name: /Samples/ });
  expect(await samples.locator('[data-series="Whole blood, autosampler"] circle').count()).toBe(600);
  const chart = await samples.boundingBox();
  const screen = await page.locator('main').boundingBox();
  expect(chart.y + chart.height).toBeLessThanOrEqual(screen.height);
  expect(chart.width).toBeGreaterThan(400);
  await user.fit(window);

  expect(await page.getByRole('figure', { name: 'Colour bar' }).textContent()).toMatch(/VT\s+mL\/cm³/);
  const { map, protocol } = await expectSameAsCommandLine(window, 'VT', [
    pet,
    '--labels',
    labels,
    '--blood',
    blood,
    '--blood',
    autosampler,
  ]);
  expect(protocol.plasma.sampleEdits).toMatchObject([{ quantity: 'plasma', value: null }]);
  const truth = await readImage(trueVt);
  const ratios = map.values
    .map((value, at) => value / truth.values[at])
    .filter(Number.isFinite)
    .sort();
  expect(Math.abs(ratios[ratios.length >> 1] - 1)).toBeLessThan(0.03);

  // The worker is held still, so that the fit is certain to be under way when Cancel is pressed.
  const point = await user.pointIn(window, 'Axial', 0.42, 0.44);
  const before = await user.mapValuesAt(window, point);
  const pid = await user.workerPid(window, 'series');
  process.kill(pid, 'SIGSTOP');
  try {
    await user.field(window, 'Method').selectOption('logan');
    await window.button('Cancel').click();
  } finally {
    process.kill(pid, 'SIGCONT');
  }
  await user.settled(window);
  await user.openTab(window, 'Table');
  await page.getByRole('table', { name: 'Regional values' }).waitFor();
  expect(await results(window).allTextContents()).toEqual([expect.stringContaining('MEDIAN, denoised #1')]);
  expect(await user.mapValuesAt(window, point)).toEqual(before);

  // A protocol saved in the library, and a result's own settings, each bring the panel back to where it was.
  await user.pick(window, 'Protocol', 'Save in the library…');
  await checkDialog(window, 'ProtocolMenu');
  await user.type(user.field(window, 'Name'), 'Graphical');
  await user.pick(window, 'More for MEDIAN, denoised #1', 'Use its settings');
  expect(await user.field(window, 'Method').inputValue()).toBe('median');
  await user.pick(window, 'Protocol', 'Graphical');
  expect(await user.field(window, 'Method').inputValue()).toBe('logan');
  expect(await user.field(window, 'Parent fraction').inputValue()).toBe('hill');

  await user.chooseMethod(window, '2tcm');
  await page.getByRole('columnheader', { name: 'k3 (1/min)' }).waitFor();
  await page.getByRole('columnheader', { name: 'SE of VT' }).waitFor();
  await checkScreen(window);
  await user.openTab(window, 'Curve');
  await page.getByRole('group', { name: 'Estimates' }).getByText('k3').waitFor();
  await checkScreen(window);
  await user.openTab(window, 'Table');

  // A corrected result says so, and its curves are reviewed as they were fitted.
  await user.chooseMethod(window, '1tcm');
  await user.field(window, 'Partial-volume correction').selectOption('rbv');
  await page.getByText('Give the images’ resolution first.').waitFor();
  await user.type(user.field(window, 'Width'), 6);
  await page
    .getByRole('button', { name: /^Total distribution volume, arterial plasma as input 1TCM \+ RBV #/ })
    .waitFor();
  await user.openTab(window, 'Table');
  await page
    .getByRole('table', { name: 'Regional values' })
    .getByRole('button', { name: 'Left-Putamen' })
    .click();
  await user.openTab(window, 'Curve');
  await page.getByText('Corrected', { exact: true }).waitFor();

  await window.menu('simulations');
  await window.button('Run').click();
  await page.getByRole('dialog').getByRole('figure').first().waitFor();
  await checkDialog(window, 'SimulationDialog');
});

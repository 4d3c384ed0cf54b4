import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { readNormalDatabase } from '#main/formats/normal-database';
import { scratchFolders } from '#test/support/files';
import { CONTROLS, launchWithControls, scanOf } from './cohorts';
import { takePicture } from './pictures.js';
import { checkDialog, checkScreen } from './screen.js';
import * as user from './steps.js';
import { eventually, fileEndingWith, windows } from './studies';

const scratch = scratchFolders();
const launch = windows();

const cellOf = async ({ page }, region, column) =>
  Number(
    await page
      .getByRole('row', { name: new RegExp(`^${region} `) })
      .getByRole('cell')
      .nth(column)
      .textContent(),
  );

test('one press analyses a static scan, which a calibration and a normal database then judge', async () => {
  const window = await launchWithControls(launch, scratch);
  const { page } = window;
  await window.menu('show-library');
  for (const { id } of CONTROLS) await page.getByLabel(`Select Amyloid ${id}`).check();
  await window.button('Normal database…').click();
  await user.field(window, 'Name').fill('Our controls');
  await checkDialog(window, 'BuildNormalsDialog');
  await window.button('Build').click();
  await page.getByText('Our controls holds 5 controls aged 60 to 80').waitFor();
  const file = join(scratch(), 'site.normals');
  await window.savesAs(file);
  await window.button('Save as a file…').click();
  await eventually(() =>
    readNormalDatabase(file).then(({ database }) => database.description.name, String),
  ).toBe('Our controls');
  await window.button('Done').click();

  const patient = await scanOf(scratch(), { id: 'P', ageYears: 70, uptake: { leftPutamen: 0.8 } }, 9);
  await user.importScan(window, patient, { folder: true });
  await user.fit(window);
  expect(await page.getByRole('tablist', { name: 'Review' }).getByRole('tab').allInnerTexts()).toEqual([
    'Table',
    'Quality checks',
  ]);
  expect(await page.getByRole('note', { name: 'SUV, as chosen' }).textContent()).toContain(
    '300 MBq injected, 75 kg',
  );
  expect(Math.abs((await cellOf(window, 'Right-Putamen', 2)) / 1.6 - 1)).toBeLessThan(0.06);
  expect(await cellOf(window, 'Left-Putamen', 6)).toBeLessThan(-35);

  await user.pick(window, 'More for calibrations', 'New calibration…');
  await user.field(window, 'Name').fill('Site scale');
  await user.type(user.field(window, 'Slope'), 100);
  await user.type(user.field(window, 'Intercept'), -100);
  await page.getByRole('group', { name: 'Composite region' }).getByLabel('frontal', { exact: true }).check();
  await checkDialog(window, 'CalibrationDialog');
  await window.button('Save').click();
  const calibrated = await page.getByRole('note', { name: 'Calibrated value' }).textContent();
  await user.settled(window);
  const frontal = await cellOf(window, 'frontal', 2);
  expect(Math.abs(/Site scale: ([-\d.]+)/.exec(calibrated)[1] - (100 * frontal - 100))).toBeLessThan(0.6);

  await takePicture(window, 'static-scan');

  await user.field(window, 'Normal database').selectOption({ label: 'Our controls' });
  await page.getByText('Against Our controls').waitFor();
  await user.settled(window);
  expect(await cellOf(window, 'Left-Putamen', 4)).toBeLessThan(-2.5);
  await page
    .getByRole('table', { name: 'Regional values' })
    .getByRole('button', { name: 'Left-Putamen' })
    .click();
  await user.settled(window);
  await user.cursorOf(window);
  expect(Number(await user.field(window, 'Map value').textContent())).toBeLessThan(-2.5);
  const bar = await page.getByRole('figure', { name: 'Colour bar' }).innerText();
  expect(bar.split('\n')).toEqual(expect.arrayContaining(['z-score', '-4', '4']));

  await takePicture(window, 'normal-database');
  await checkScreen(window);

  // The deficit shows through the whole head, though it is not the highest score.
  await window.button('Maximum intensity').click();
  await user.field(window, 'Angle of view').fill('180');
  await user.settled(window);
  const view = PNG.sync.read(await user.pane(window, 'From the back').locator('canvas').screenshot());
  const deepBlue = [...Array(view.width * view.height).keys()].filter(
    (at) => view.data[4 * at + 2] - view.data[4 * at] > 70 && view.data[4 * at] < 60,
  );
  const onTheLeft = deepBlue.filter((at) => at % view.width < view.width / 2);
  expect(onTheLeft.length).toBeGreaterThan(20);
  await window.button('Three planes').click();

  const saved = scratch();
  await user.saveMaps(window, saved);
  expect(readdirSync(saved).join()).toContain('meas-SUVRz_mimap.nii.gz');
  expect(readFileSync(fileEndingWith(saved, '.html'), 'utf8')).toMatch(
    /Site scale: [^]*Against the normal database “Our controls”/,
  );
});

import { test } from 'vitest';
import { scratchFolders } from '#test/support/files';
import { COHORT, writeHeadScan, writeParticipants, writeSmallScan } from '#test/support/patients';
import { addFitted, launchWithControls, CONTROLS } from '../../../test/e2e/cohorts';
import * as user from '../../../test/e2e/steps.js';
import { touredWindows } from './camera.js';

const scratch = scratchFolders();
const launchForCohort = touredWindows('cohort');
const launchForNormals = touredWindows('normals');

async function twoScans(window) {
  const { page, look, lookBusyAndFailed, press, shows } = window;
  const protocol = { methods: ['mrtm2'], reference: ['8', '47'], motion: 'off', denoise: 'off' };
  const later = { occupancy: 0.6, shiftMm: [7, -5, 4], date: '2026-03-08', seed: 2 };
  await addFitted(
    window,
    await writeHeadScan(scratch(), 'blocked', later),
    { name: 'Doe^Jane', id: 'P-1' },
    protocol,
  );
  await addFitted(
    window,
    await writeHeadScan(scratch(), 'baseline'),
    { name: 'Doe^Jane', id: 'P-2' },
    protocol,
  );
  await window.menu('show-library');
  await press('Open baseline');
  await user.settled(window);
  await press('Compare with…');
  await shows('Add the scan to compare');
  await look('compare, empty');
  const add = () => page.getByLabel('Add a scan').selectOption({ index: 1 });
  await lookBusyAndFailed('compare', 'comparison.run', add);
  await press('Close');
  await press('Compare with…');
  await add();
  await shows(/are of different patients/);
  await look('compare, refused');
  await press('Compare anyway');
  await page.getByRole('dialog').getByRole('button', { name: 'Left-Putamen' }).click();
  await look('compare');
  await press('Close');

  const again = await writeHeadScan(scratch(), 'drug', { ...later, seed: 3 });
  await addFitted(window, again, { name: 'Doe^Jane', id: 'P-2' }, protocol);
  await window.menu('show-library');
  await press('Open baseline');
  await user.settled(window);
  await press('Compare with…');
  const ofPatient = page.getByLabel('Add a scan').getByRole('option', { name: /drug/ });
  await page.getByLabel('Add a scan').selectOption(await ofPatient.getAttribute('value'));
  await page.getByRole('dialog').getByRole('button', { name: 'Left-Putamen' }).click();
  await look('two scans');
  await press('Close');
}

async function groups(window) {
  const { page, look, lookBusyAndFailed, press } = window;
  const protocol = { methods: ['srtm'], reference: ['cerebellum'] };
  for (const { id, binding } of COHORT)
    await addFitted(window, writeSmallScan(scratch(), id, { binding }), { name: id, id: '' }, protocol);
  await window.menu('show-library');
  for (const { id } of COHORT) await page.getByLabel(`Select ${id}`).check();
  await lookBusyAndFailed('group', 'group.run', () => press('Group…'));
  await window.chooses(writeParticipants(scratch()));
  await press('Load participants.tsv…');
  await page.getByRole('tab', { name: 'Comparisons' }).waitFor();
  for (const tab of await page.getByRole('dialog').getByRole('tab').all()) {
    await tab.click();
    await look(`group, ${await tab.innerText()}`);
  }
  await press('Done');
  await addFitted(
    window,
    writeSmallScan(scratch(), 'namesake'),
    { name: 'sub-01 (site B)', id: '' },
    protocol,
  );
  await window.menu('show-library');
  for (const id of ['namesake', ...COHORT.map(({ id }) => id)]) await page.getByLabel(`Select ${id}`).check();
  await press('Group…');
  await page.getByRole('columnheader', { name: `all (n = ${COHORT.length + 1})` }).waitFor();
  await look('group, with namesakes');
}

test('two scans, and groups', async () => {
  const window = await launchForCohort(scratch());
  await twoScans(window);
  await groups(window);
});

test('a normal database and a calibration', async () => {
  const window = await launchWithControls(launchForNormals, scratch);
  const { page, look, lookAtMenu, lookBusyAndFailed, press, shows } = window;
  await window.menu('show-library');
  for (const { id } of CONTROLS) await page.getByLabel(`Select Amyloid ${id}`).check();
  await press('Normal database…');
  await page.getByRole('dialog').getByText('STATIC-C5').waitFor();
  await look('normals, empty');
  await user.field(window, 'Name').fill('Our controls');
  await lookBusyAndFailed('normals', 'normals.build', () => press('Build'));
  await press('Build');
  await shows('Our controls holds');
  await look('normals');
  await press('Done');

  await press('Open Amyloid C2');
  await user.settled(window);
  await look('static scan');
  await lookAtMenu('More for calibrations');
  await user.pick(window, 'More for calibrations', 'New calibration…');
  await look('calibration, empty');
  await user.field(window, 'Name').fill('Centiloid');
  await user.type(user.field(window, 'Slope'), 153.4);
  await user.type(user.field(window, 'Intercept'), -154.9);
  await page.getByRole('dialog').getByLabel('frontal', { exact: true }).check();
  await lookBusyAndFailed('calibration', 'calibrations.save', () => press('Save'));
  await press('Save');
  await page.getByRole('note', { name: 'Calibrated value' }).waitFor();
  await user.settled(window);
  await look('calibrated');
  await user.field(window, 'Normal database').selectOption({ label: 'Our controls' });
  await shows('Against Our controls');
  await user.settled(window);
  await look('z-scores');
  await lookAtMenu('More for normal databases');
});

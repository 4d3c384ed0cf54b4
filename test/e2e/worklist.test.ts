import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolders } from '#test/support/files';
import { person, writeClinicDay, writeVisit } from './clinic-day';
import { takePicture } from './pictures.js';
import { checkDialog, checkScreen } from './screen.js';
import * as user from './steps.js';
import { eventually, windows, writeSmallPhantom } from './studies';
import { ask } from './work.js';

const scratch = scratchFolders();
const launch = windows();

const PRESETS = {
  protocols: {
    Amyloid: {},
    Receptor: {
      methods: ['mrtm2'],
      reference: ['cerebellum'],
      input: 'reference',
      endMin: 20,
      motion: 'off',
    },
  },
  onImport: [
    { tracer: 'florbetaben', protocol: 'Amyloid', scans: 'static' },
    { tracer: '[11C]ABP688', protocol: 'Receptor' },
    { tracer: 'Simulated, like ABP688', protocol: 'Receptor' },
  ],
};

/** Checks a screen that the manual shows. */
async function look(window, name, check = () => checkScreen(window)) {
  await window.page.mouse.move(0, 0);
  await takePicture(window, name);
  await check();
}

/** Presses Cancel in the moment that the first series is in. */
const cancelAfterFirst = (dialog) =>
  dialog.evaluate((element) => {
    const observer = new MutationObserver(() => {
      if (!element.querySelector('.badge.good')) return;
      observer.disconnect();
      element.querySelector('footer button').click();
    });
    observer.observe(element, { childList: true, subtree: true, attributes: true });
  });

/** `firstDay` has been imported. */
async function importLaterDays(window, firstDay) {
  const dialog = window.page.getByRole('dialog');
  const patientOf = async (name) =>
    (await ask(window, 'library.list')).find(({ description }) => description === name).patientKey;
  async function choose(...folders) {
    await window.chooses(...folders);
    await window.menu('import-folder');
  }
  async function visit(patient, SeriesDescription, tags = {}) {
    const folder = scratch();
    await writeVisit(folder, patient, { SeriesDescription, ...tags });
    return folder;
  }

  // A study under a known name and ID says whom it joins, and can be filed apart.
  const sameSeries = { SeriesInstanceUID: '1.2.3.4' };
  await choose(await visit(person('Abel', 'P-1'), 'Next day', sameSeries), join(firstDay, 'diaz'));
  const abel = dialog.getByRole('row', { name: /Abel/ });
  await abel.getByText('Joins “Abel, Test”, who has 2 scans').waitFor();
  await abel.getByRole('button', { name: 'Not one person' }).click();
  await abel.getByText('Shared, so filed by study').waitFor();
  await dialog.getByRole('row', { name: /Diaz/ }).getByRole('button', { name: 'Review…' }).click();
  await window.button('Use it').click();
  await dialog.getByRole('row', { name: /Diaz.*Already in the library/ }).waitFor();
  await window.button('Import 1 series').click();
  await window.button('Done').click();
  expect(await patientOf('Next day')).not.toBe(await patientOf('Baseline'));

  // The scanner has corrected that study's name. The wrongly named copy is no reason to pass it over.
  await choose(await visit(person('Diaz', 'P-4'), 'Corrected', sameSeries));
  await dialog.getByText(/under Abel, Test \(ID P-1\), but these files name Diaz, Test/).waitFor();
  await dialog.getByText('Joins “Diaz, Test”, who has 1 scan').waitFor();
  expect(await dialog.locator('.primary').textContent()).toBe('Import');
  await checkDialog(window, 'ImportDialog');
  await window.button('Not one person').click();
  await dialog.getByText('Filed as a new patient').waitFor();
  await window.button('Import').click();
  await window.page.getByRole('group', { name: 'Patient' }).getByText('P-4').waitFor();
  expect(await patientOf('Corrected')).not.toBe(await patientOf('No head'));
}

test('a folder of many patients is imported in one dialog, fitted in a queue, and worked through', async () => {
  const folder = scratch();
  const presets = join(scratch(), 'presets.json');
  writeFileSync(presets, JSON.stringify(PRESETS));
  await writeClinicDay(folder);
  const window = await launch(scratch(), { env: { VOXKIN_PRESETS: presets } });
  const { page } = window;
  const dialog = page.getByRole('dialog');
  const rowOf = (name) => dialog.getByRole('row', { name });
  const card = (name) => page.getByRole('article', { name });
  const patients = () => page.getByRole('article').getByRole('heading').allTextContents();
  const step = (name) => user.step(window, name);
  const search = user.field(window, 'Search the library');

  await window.chooses(folder);
  await window.button('Import a folder').click();
  await dialog.getByText('Found 7 PET scans of 6 patients').waitFor();
  await rowOf(/Chen.*Set aside.*image/).waitFor();
  await rowOf(/Stranger.*Left out.*No PET scan/).waitFor();
  await dialog.getByText('Not imported', { exact: true }).click();
  await dialog.getByText('sub-other_blood.tsv').waitFor();
  await look(window, 'bulk-found');
  await dialog.getByText('Not imported', { exact: true }).click();

  // What has an objection is ticked only by itself, and the objection stays in view.
  const all = dialog.getByLabel('Select all');
  await rowOf(/Stranger/)
    .getByRole('checkbox')
    .check();
  await rowOf(/Stranger.*Ticked anyway.*No PET scan/).waitFor();
  await all.uncheck();
  await window.button('Import 0 series').waitFor();
  await all.check();
  await dialog.getByRole('group', { name: 'Series that were found' }).evaluate((list) => list.scrollTo(0, 0));

  // Cancel keeps what is in, leaves nothing half-made, and the rest goes on from there.
  await cancelAfterFirst(dialog);
  await window.button('Import 9 series').click();
  await window.button('Import 8 series').waitFor();
  expect(await ask(window, 'library.list')).toHaveLength(1);
  expect(readdirSync(join(window.libraryFolder, 'work'))).toEqual([]);
  await window.button('Import 8 series').click();
  await dialog.getByText('8 imported, 2 set aside').waitFor();
  await rowOf(/Baker.*Set aside.*time of injection is not known/).waitFor();
  await rowOf(/sub-demo_pet.*Imported With .*dseg/).waitFor();
  await look(window, 'bulk-import', () => checkDialog(window, 'BulkImportDialog'));

  await rowOf(/Baker/).getByRole('button', { name: 'Review…' }).click();
  await user.type(user.field(window, 'Injection'), 0);
  await look(window, 'bulk-review');
  await window.button('Import').click();
  await dialog.getByText('9 imported, 1 set aside').waitFor();
  await window.button('Done').click();

  // The site's protocols have run by themselves. One scan's failure is told, and stops no other.
  await page.getByRole('button', { name: /^Queued fits/ }).click();
  await rowOf(/Diaz.*Fit failed/).waitFor();
  await rowOf(/Evans.*Fitted Uptake ratio, .*cerebellum as reference/).waitFor();
  await rowOf(/sub-demo.*Fitted Distribution volume ratio.*warning/)
    .getByText('are left out')
    .waitFor();
  expect(await dialog.getByRole('row').count()).toBe(4);
  await look(window, 'queue', () => checkDialog(window, 'FitQueueDialog'));
  await window.button('Done').click();
  const library = await ask(window, 'library.list');
  expect(library.filter(({ signed }) => signed)).toEqual([]);
  expect(await ask(window, 'sends.list')).toEqual([]);
  expect(await card('Abel').getByRole('listitem').count()).toBe(4);
  expect(await card('sub-demo').getByRole('listitem').count()).toBe(2);

  // The same folder again doubles nothing.
  await window.button('Import a folder').click();
  await window.button('Import 9 series').click();
  await dialog.getByText('9 already in the library').waitFor();
  await window.button('Done').click();
  expect(await ask(window, 'library.list')).toHaveLength(library.length);

  await window.button('Sort by Patient').click();
  expect(await patients()).toEqual(['Abel, Test', 'Baker, Test', 'Diaz, Test', 'Evans, Test', 'sub-demo']);
  await look(window, 'library');
  for (const query of ['acc-202', '2026-04', '2026-04-01..2026-04-02']) {
    await search.fill(query);
    expect(await page.getByRole('listitem').allTextContents()).toEqual([
      expect.stringContaining('Follow-up'),
    ]);
  }
  await search.fill('nobody');
  await look(window, 'library-none');
  await window.button('Show all scans').click();

  await user.pick(window, 'More for sub-demo', 'Rename…');
  await user.field(window, 'Scan').fill('Receptor study');
  await user.field(window, 'Patient').fill('Foster');
  await user.field(window, 'Patient ID').fill('P-8');
  await dialog.getByText('joins one who has this name and ID').waitFor();
  await user.field(window, 'Patient ID').fill('');
  await dialog.getByText('they join no other of this name').waitFor();
  await look(window, 'rename', () => checkDialog(window, 'RenameDialog'));
  await window.button('Rename').click();
  await card('Foster').getByText('sub-demo_T1w').waitFor();

  // A result's warnings are in the list, and in the dialog that applies a protocol.
  await card('Foster')
    .getByRole('button', { name: /warning/ })
    .click();
  await dialog.getByText('are left out').waitFor();
  await look(window, 'library-warnings', () => checkDialog(window, 'WarningsDialog'));
  await window.button('Done').click();
  await window.button('Fitted 2').click();
  await page.getByLabel('Select Amyloid').check();
  await window.button('Apply a protocol…').click();
  await eventually(() => dialog.locator('option:checked').allTextContents()).toEqual([
    'Amyloid, for florbetaben',
  ]);
  await window.button('Cancel').click();
  await user.field(window, 'Select all').check();
  await window.button('Apply a protocol…').click();
  await rowOf(/Foster.*At present/)
    .getByText('are left out')
    .waitFor();
  await look(window, 'apply', () => checkDialog(window, 'ApplyDialog'));
  await user.field(window, 'Protocol').selectOption({ label: 'Amyloid, for florbetaben' });
  await rowOf(/Foster.*Left out The protocol is for florbetaben/).waitFor();
  await window.button('Fit 1 scan').waitFor();
  await window.button('Cancel').click();

  // The path of a scan that came by way of the queue: each step opens its evidence, or is one press away.
  await window.button('Open Receptor study').click();
  await user.settled(window);
  await step(/^Imported NIfTI/).click();
  await dialog.getByLabel('Nuclide').waitFor();
  await look(window, 'imported', () => checkDialog(window, 'ImportRecord'));
  await window.button('Done').click();
  await step(/^Fitted \d+ warning/).click();
  await page.getByRole('tabpanel', { name: 'Quality checks' }).getByText('are left out').waitFor();
  await user.settled(window);
  await look(window, 'path');
  await user.pick(window, 'Export', 'Map as DICOM, or to PACS…');
  await dialog.getByText('are left out').waitFor();
  await look(window, 'export', () => checkDialog(window, 'DicomExportDialog'));
  await window.button('Close').click();
  await step(/^Reviewed Read and sign/).click();
  // A draft names the patient who has just been typed for the signature.
  await dialog.getByLabel('Patient ID').fill('TYPED-7');
  const draft = join(scratch(), 'draft.pdf');
  await window.savesAs(draft);
  await window.button('Save a draft as PDF…').click();
  await page.getByText('Saved draft.pdf').waitFor();
  expect(execFileSync('pdftotext', [draft, '-'], { encoding: 'utf8' })).toContain('Foster · ID TYPED-7');
  await window.button('Close').click();

  // The list is as it was left.
  await window.button('Library').click();
  await eventually(patients).toEqual(['Evans, Test', 'Foster']);

  // One scan that is imported by itself opens, and the site's protocol runs in view.
  const { pet } = await writeSmallPhantom(scratch(), { size: [36, 36, 20], seed: 2 });
  await user.importScan(window, pet, { companions: true });
  await step(/^Fitted \d+ warning/).waitFor();
  expect(await user.field(window, 'Method').inputValue()).toBe('mrtm2');
  expect(await ask(window, 'fitQueue.list')).toHaveLength(3);

  await user.pick(window, 'Protocol', 'Amyloid (site)');
  await dialog.getByText('The protocol is for florbetaben').waitFor();
  await dialog.getByRole('button', { name: 'Cancel' }).click();
  expect(await user.field(window, 'Method').inputValue()).toBe('mrtm2');
  await user.field(window, 'Refit when something changes').uncheck();
  await user.pick(window, 'Protocol', 'Amyloid (site)');
  await window.button('Load it').click();
  await eventually(() => user.field(window, 'Method').inputValue()).not.toBe('mrtm2');

  await window.button('Library').click();
  await importLaterDays(window, folder);
});

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { CAPTURE } from '#main/formats/dicom/export/capture';
import { parseElements } from '#main/formats/dicom/part10';
import { STORAGE } from '#main/formats/dicom/uids';
import { writeNifti } from '#main/formats/nifti/write';
import { writePhantom } from '#main/formats/phantom-files';
import { openSeries } from '#main/formats/registry';
import { SERVICES } from '#main/pacs/dimse/services';
import { send as sendInstances } from '#main/operations/archive';
import { listOutgoing } from '#main/pacs/outgoing';
import { COLOUR_MAPS } from '#shared/display/colour-maps';
import { resample } from '#shared/imaging/resample';
import { freePort, isListening, LOOPBACK, startArchive } from '#test/support/archive';
import { TEST_PATIENT, writeDicomSeries } from '#test/support/dicom-series';
import { scratchFolders } from '#test/support/files';
import { volumeOf } from '#test/support/small-map';
import { launch } from './app.js';
import {
  addAnatomy,
  field,
  fit,
  importLabels,
  importScan,
  openTab,
  pick,
  saveMaps,
  settled,
} from './steps.js';
import { checkScreen } from './screen.js';
import { eventually, readImage, readSavedMap, smallPhantom, windows } from './studies';

const scratch = scratchFolders();
const open = windows();
const SLICES = 16;
let archive, nifti, dicomFiles;

beforeAll(async () => {
  const phantom = smallPhantom({ size: [40, 40, SLICES] });
  nifti = await writePhantom(scratch(), phantom, { gzip: false });
  const { grid, acquisition } = phantom;
  dicomFiles = await writeDicomSeries(scratch(), { grid, acquisition, planes: phantom.planes() });
});
beforeEach(async () => (archive = await startArchive()));
afterEach(() => archive.stop());

const dialog = ({ page }, name) => page.getByRole('dialog', { name, exact: true });
const press = (scope, name) => scope.getByRole('button', { name, exact: true }).click();
const held = (sopClassUid) => archive.matching({ SOPClassUID: sopClassUid });

/** The colour of the archived capture's middle slice, a share of the way across. */
function capturedAt(share) {
  const { data, syntax } = held(STORAGE.secondaryCapture)[SLICES / 2];
  const { width, image } = CAPTURE;
  const start = parseElements(data, 0, syntax).set.elements.x7fe00010.dataOffset;
  const at = start + 3 * (image.left + Math.round(share * image.side) + width * (image.top + image.side / 2));
  return [...data.subarray(at, at + 3)];
}

async function fill(scope, values) {
  for (const [label, value] of Object.entries(values))
    await scope.getByLabel(label, { exact: true }).fill(String(value));
}

async function fitWithLabels(window) {
  await importLabels(window, nifti.labels);
  await window.button('Use the cerebellar cortex').click();
  await fit(window);
}

async function openExport(window, form) {
  await pick(window, 'Export', 'Map as DICOM, or to PACS…');
  await dialog(window, 'Export as DICOM').getByLabel(form).check();
}

async function send(window, form, fields = {}) {
  await openExport(window, form);
  await fill(dialog(window, 'Export as DICOM'), fields);
  await checkScreen(window);
  await window.button('Send…').click();
  const confirmation = dialog(window, 'Send to the archive?');
  expect(await confirmation.textContent()).toMatch(
    new RegExp(`Phantom, Müller.*PHANTOM-1.*${archive.address}`, 's'),
  );
  await checkScreen(window);
  await press(confirmation, 'Send');
  await dialog(window, 'Export as DICOM').waitFor({ state: 'detached' });
}

async function queued(window, title, verdict) {
  if (!(await dialog(window, 'Send queue').isVisible())) await window.menu('send-queue');
  const row = window.page.getByRole('listitem', { name: title }).first();
  await row.getByRole('status').getByText(verdict).waitFor();
  await checkScreen(window);
  return row;
}

test('a study is moved here, fitted, sent back and committed, through refusals, an outage and a restart', async () => {
  archive.load(dicomFiles);
  archive.rejectedClasses = [SERVICES.get.sopClassUid];
  archive.callBack = { port: await freePort() };
  archive.reportsOn = 'call-back';
  const home = scratch();
  let window = await launch(home);
  try {
    await window.menu('retrieve');
    await window.button('Add an archive…').click();
    const form = dialog(window, 'Destinations');
    await fill(form, { Name: 'Main PACS', 'AE title': 'WRONG', Host: LOOPBACK, Port: archive.port });
    await press(form, 'Test the connection');
    await form.getByText('that is not its AE title').waitFor();
    await checkScreen(window);
    await fill(form, { 'AE title': archive.aeTitle, 'Our port': archive.callBack.port });
    await form.getByLabel('Commitment').check();
    await press(form, 'Test the connection');
    await form.getByText('The archive answers.').waitFor();
    await press(form, 'Save');
    await press(form, 'Done');

    await field(window, 'Patient ID').fill(TEST_PATIENT.id);
    await window.button('Search').click();
    await window.page.getByText(`Series 4, ${dicomFiles.length} images`).waitFor();
    await checkScreen(window);
    await window.button('Retrieve').click();
    await dialog(window, 'Import').getByLabel('Nuclide').waitFor();
    await press(dialog(window, 'Import'), 'Import');
    await settled(window);
    // The retrieved copy goes once it is imported.
    await eventually(() => readdirSync(join(window.libraryFolder, 'data'))).toHaveLength(1);
    await fitWithLabels(window);

    archive.rejectedClasses = [STORAGE.parametricMap];
    await send(window, 'Parametric Map');
    const refused = await queued(window, 'Parametric Map', 'Refused');
    const statuses = [0, 0xb000];
    archive.statusOf = () => statuses.shift() ?? 0;
    await press(refused, 'Send as PET images…');
    await press(dialog(window, 'Send to the archive?'), 'Send');
    const warned = await queued(window, 'PET images', 'Warning');
    await warned.getByText('15 stored, 1 with a warning').click();
    await warned.getByRole('row', { name: /^2 with a warning Status B000/ }).waitFor();
    expect(
      archive.matching({ SeriesDescription: 'DVR MTLS1-SC, denoised, result 1', SeriesNumber: '905' }),
    ).toHaveLength(SLICES);
    await window.button('Done').click();

    await openTab(window, 'Display');
    await field(window, 'Colours').selectOption('viridis');
    await field(window, 'Opacity').fill('1');
    archive.statusOf = () => (held(STORAGE.secondaryCapture).length < 5 ? 0 : 'hang-up');
    await send(window, 'Colour pictures', { Description: 'For the meeting' });
    await (
      await queued(window, 'Colour pictures', 'Will retry')
    )
      .getByText('5 stored, 11 not sent')
      .waitFor();
    await window.page.getByText('15 stored, 1 with a warning').click();
    expect(window.faults).toEqual([]);
  } finally {
    await window.close();
  }

  let arrivals = 0;
  archive.statusOf = () => 0 * arrivals++;
  window = await open(home);
  await queued(window, 'Colour pictures', 'Committed');
  expect(archive.matching({ SeriesDescription: 'For the meeting', SeriesNumber: '906' })).toHaveLength(
    SLICES,
  );
  expect([arrivals, held(STORAGE.secondaryCapture).length]).toEqual([11, SLICES]);

  expect(COLOUR_MAPS.viridis.colours).toContainEqual(capturedAt(0.5));
});

test("a NIfTI study needs the patient's identity, and its map and regions come back as they were", async () => {
  const window = await open(scratch());
  await importScan(window, nifti.pet);
  await fitWithLabels(window);
  const maps = scratch();
  const out = scratch();
  await saveMaps(window, maps);

  await window.chooses(out);
  await openExport(window, 'Parametric Map');
  await window.button('Save to a folder…').click();
  await window.page.getByText('The patient ID is needed.').waitFor();
  expect(readdirSync(out)).toEqual([]);
  await fill(dialog(window, 'Export as DICOM'), {
    'Family name': '山田',
    'Given name': '<b>',
    'Patient ID': '7',
  });
  await window.button('Save to a folder…').click();
  await window.page.getByText(`Saved in ${out}`).waitFor();
  const { header } = await openSeries(out);
  expect(header.patient).toMatchObject({ name: '山田^<b>', id: '7' });
  const saved = await readSavedMap(maps, 'DVR');
  expect(resample(await readImage(out), saved.grid, { interpolation: 'labels' }).values).toEqual(
    saved.values,
  );

  const regions = window.page.getByRole('region', { name: 'Regions' }).getByRole('listitem');
  const volumes = async () => (await regions.allTextContents()).map((text) => text.match(/[\d.]+ mL/)[0]);
  const before = await volumes();
  await pick(window, 'More for regions', 'Export as DICOM SEG…');
  await eventually(() => field(window, 'Patient ID').inputValue()).toBe('7');
  await window.button('Save to a folder…').click();
  await window.page.getByText('Regions_Segmentation').waitFor();
  const segmentation = join(out, 'Regions_Segmentation/regions_seg.dcm');
  expect(readFileSync(segmentation).includes(header.dicom.studyInstanceUid)).toBe(true);
  await window.chooses(segmentation);
  await pick(window, 'More for regions', 'Import labels…');
  await eventually(volumes).toEqual([...before, ...before]);
});

/** Switches the receiver on, sends it the scan as a scanner would, and imports that. */
async function receiveAndImport(window) {
  const port = await freePort();
  await window.menu('inbox');
  const inbox = dialog(window, 'Received from scanners');
  await inbox.getByText('Scanners cannot send to this computer.').waitFor();
  await press(inbox, 'Set up the receiver…');
  const form = dialog(window, 'Receiver for scanners');
  await form.getByLabel('Address').first().selectOption(LOOPBACK);
  await form.getByRole('switch').check();
  await press(form, 'Save');
  await form.getByText('Name at least one scanner').waitFor();
  await checkScreen(window);
  await fill(form, { Port: port, 'Scanner’s AE title': 'SCANNER', 'Scanner’s host': LOOPBACK });
  await press(form, 'Save');
  await inbox.getByRole('status').getByText('Listening', { exact: true }).waitFor();

  const { instances } = await listOutgoing(dicomFiles);
  const sendAs = (ownAeTitle) => {
    const destination = { ...archive.destination(), aeTitle: 'VOXKIN', port, ownAeTitle };
    return sendInstances({ destination, credentials: {} }, instances);
  };
  await sendAs('STRANGER');
  await inbox.getByText(`STRANGER@${LOOPBACK} was turned away`).waitFor();
  await sendAs('SCANNER');
  await inbox.getByText(`Series 4, ${instances.length} images`).waitFor();
  await press(inbox, 'Import…');
  await dialog(window, 'Import').getByLabel('Nuclide').waitFor();
  await press(dialog(window, 'Import'), 'Import');
  await settled(window);

  await window.menu('inbox');
  await inbox.getByText('In the library').waitFor();
  await press(inbox, 'Remove the study');
  await window.button('Remove').click();
  await inbox.getByText('Nothing is waiting').waitFor();
  await press(inbox, 'Set up the receiver…');
  await form.getByRole('switch').uncheck();
  await press(form, 'Save');
  await eventually(() => isListening(port)).toBe(false);
  await press(inbox, 'Done');
}

test('a scanner sends a scan, a capture shows the anatomy beneath, and a send goes to a changed address only once that is confirmed', async () => {
  const window = await open(scratch());
  await receiveAndImport(window);
  await fitWithLabels(window);
  const anatomy = join(scratch(), 'right-side.nii');
  const { grid } = await readImage(nifti.labels);
  await writeNifti(
    anatomy,
    volumeOf(grid, ([right]) => (right > 0 ? 100 : 0)),
    { gzip: false },
  );
  await addAnatomy(window, anatomy);
  await field(window, 'Opacity').fill('0');
  const { value: destinationId } = await window.call('destinations.save', {
    destinationId: null,
    destination: archive.destination(),
  });
  await window.menu('send-queue');
  await window.button('Done').click();

  archive.statusOf = () => 'hang-up';
  await send(window, 'Colour pictures');
  await queued(window, 'Colour pictures', 'Will retry');
  await window.call('destinations.save', { destinationId, destination: archive.destination('dicomweb') });
  archive.statusOf = () => 0;
  await (await queued(window, 'Colour pictures', 'Refused')).getByText('address has changed').waitFor();
  expect(archive.instances.size).toBe(0);
  await window.button('Retry').click();
  await dialog(window, 'Send to the archive?').getByText(archive.url).waitFor();
  await window.button('Send').click();
  await queued(window, 'Colour pictures', 'Stored');
  expect([capturedAt(0.3), capturedAt(0.7)]).toEqual([
    [255, 255, 255],
    [0, 0, 0],
  ]);
  await window.button('Done').click();

  const out = scratch();
  await window.chooses(out);
  await openExport(window, 'Parametric Map');
  await field(window, 'De-identify, for research').check();
  await field(window, 'Pseudonym').fill('TRIAL-07');
  await window.button('Save to a folder…').click();
  await window.page.getByText('De-identified as TRIAL-07').first().waitFor();
  expect((await openSeries(out)).header.patient).toEqual({
    name: 'TRIAL-07',
    id: 'TRIAL-07',
    birthDate: '',
    sex: '',
  });
});

test("a site's receiver listens from the start; a password is sealed by the secret store or not written at all, and goes to no other address", async () => {
  const home = scratch();
  const presets = join(home, 'presets.json');
  const destination = { ...archive.destination('dicomweb'), user: 'ann' };
  const receiver = {
    address: LOOPBACK,
    port: await freePort(),
    callers: [{ aeTitle: 'PET', host: LOOPBACK }],
  };
  writeFileSync(presets, JSON.stringify({ destinations: [destination], receiver }));
  archive.authorization = `Basic ${btoa('ann:hunter2')}`;
  const window = await open(home, { args: ['--password-store=basic'], env: { VOXKIN_PRESETS: presets } });
  const libraryHolds = (text) =>
    readdirSync(window.libraryFolder, { withFileTypes: true }).some(
      (entry) => entry.isFile() && readFileSync(join(window.libraryFolder, entry.name)).includes(text),
    );
  const form = dialog(window, 'Destinations');
  const saveAndTest = async (note) => {
    await fill(form, { Password: 'hunter2' });
    await press(form, 'Save');
    await form.getByText(note).waitFor();
    await press(form, 'Test the connection');
    await form.getByText('The archive answers.').waitFor();
    expect(libraryHolds('hunter2')).toBe(false);
  };

  await eventually(() => isListening(receiver.port)).toBe(true);
  expect((await window.call('receiver.save', { settings: receiver, enabled: false })).error).toContain(
    'presets',
  );

  await window.menu('destinations');
  await press(form, 'Test the connection');
  await form.getByText('HTTP 401').waitFor();
  await saveAndTest('kept only until Voxkin closes');

  // A virtual display has no keyring, so this one stands in for it, without the deprecated calls.
  await window.app.evaluate(({ safeStorage }) =>
    Object.assign(safeStorage, {
      isAsyncEncryptionAvailable: async () => true,
      getSelectedStorageBackend: () => 'gnome_libsecret',
      encryptStringAsync: async (text) => Buffer.from([...text].reverse().join('')),
      decryptStringAsync: async (bytes) => ({
        result: [...String(bytes)].reverse().join(''),
        shouldReEncrypt: false,
      }),
    }),
  );
  await saveAndTest('kept in the system’s secret store');
  expect(libraryHolds('2retnuh')).toBe(true);

  const elsewhere = {
    destinationId: 'site:Test archive',
    destination: { ...destination, url: `${archive.url}/` },
  };
  expect((await window.call('destinations.test', elsewhere)).error).toContain('HTTP 401');
});

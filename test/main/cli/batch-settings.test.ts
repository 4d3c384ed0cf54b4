import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolders } from '#test/support/files';
import { expectRefusal, voxkin } from '#test/support/in-process';
import { readTsv } from '#test/support/fitting';
import { bidsCohort, phantom, sidecarIn } from '#test/support/bids-cohort';

const folder = scratchFolders();
const { dataset, clean, protocol, batch, savedJson, linkTo } = bidsCohort(folder);

test.each([
  [() => [dataset, dataset], /must not be the dataset itself/],
  [() => [dataset, linkTo(dataset)], /must not be the dataset itself/],
  [() => [dataset, join(dataset, 'derivatives/segmentation')], /a dataset that Voxkin did not make/],
  [() => [folder(), folder()], /has no PET images/],
  [() => [dataset, folder(), '--participant-label', '07'], /no PET image of participant 07/],
])(
  'a run that cannot work is refused at once, case %#',
  async (args, message) => await expectRefusal(['batch', ...args(), '--protocol', protocol], message),
);

test.each([
  [{ corrections: { injectionSec: 30 } }, /corrects the times or units of one scan \(injectionSec\)/],
  [{ corrections: { decay: 'none' } }, /corrects the times or units of one scan \(decay\)/],
  [{ plasma: { sampleEdits: [{ timeSec: 60 }] } }, /blood samples of one scan.*--scan-settings/],
  [{ plasma: { freeFraction: 0.2 } }, /free fraction is measured in one scan/],
  [{ excludeFrames: [43, 44] }, /leaves out frames of one scan \(43, 44\).*--scan-settings/],
])(
  "one scan's %j is not applied to a cohort",
  async (own, message) =>
    await expectRefusal(
      ['batch', dataset, folder(), '--protocol', savedJson({ reference: ['8'], ...own })],
      message,
    ),
);

test('each scan gets its own settings, and only a scan whose settings change is fitted again', async () => {
  const out = folder();
  cpSync(clean, out, { recursive: true });
  const first = ['--participant-label', '01'];
  await batch(out, ...first);
  const settings = savedJson({
    'sub-01_ses-a_run-2': { excludeFrames: [43, 44] },
    'sub-01_ses-b_run-1': { corrections: { nuclide: 'C11' } },
  });
  const { stderr } = await batch(out, ...first, '--scan-settings', settings);
  expect(stderr.match(/: (done|unchanged)/g)).toEqual([': unchanged', ': done', ': done', ': unchanged']);
  const used = ['a_run-1', 'a_run-2', 'b_run-1'].map((scan) => sidecarIn(out, scan));
  expect(used.map(({ FittedFrames }) => FittedFrames.at(-1))).toEqual([44, 42, 44]);
  expect(used.map(({ Protocol }) => Protocol.corrections)).toEqual([{}, {}, { nuclide: 'C11' }]);
  const scans = readTsv(join(out, 'cohort_scans.tsv'));
  expect(scans.filter(({ outcome }) => outcome === 'done')).toHaveLength(11);
  expect(scans[1].scan_settings).toContain('[43,44]');
  await expectRefusal(
    ['batch', dataset, out, '--protocol', protocol],
    /were made with a file of settings.*--scan-settings/,
  );
});

test.each([
  [{ 'sub-01': { excludeFrames: [3] } }, /names the scan "sub-01".*It has sub-01_ses-a_run-1/],
  [{ 'sub-01_ses-a_run-1': { tstarMin: 20 } }, /sub-01_ses-a_run-1: a scan's own settings are/],
  [{ 'sub-01_ses-a_run-1': { excludeFrames: [0] } }, /sub-01_ses-a_run-1: .*"excludeFrames.0"/],
])(
  'the settings %j are refused',
  async (settings, message) =>
    await expectRefusal(
      ['batch', dataset, folder(), '--protocol', protocol, '--scan-settings', savedJson(settings)],
      message,
    ),
);

test("a scan's blood samples and free fraction are its alone", async () => {
  const out = folder();
  const timeSec = 60 * phantom.plasma.timeMin.at(-2);
  const settings = savedJson({
    'sub-01_ses-a_run-2': { plasma: { sampleEdits: [{ timeSec }], freeFraction: 0.25 } },
  });
  const options = ['--input', 'plasma', '--method', 'logan', '--participant-label', '01'];
  expect((await batch(out, ...options, '--scan-settings', settings)).status).toBe(0);
  const editsOf = (run) =>
    JSON.parse(
      readFileSync(join(out, `sub-01/ses-a/pet/sub-01_ses-a_run-${run}_model-LOGAN_meas-VT_mimap.json`)),
    ).Protocol.plasma.sampleEdits;
  expect([editsOf(1), editsOf(2)]).toMatchObject([[], [{ timeSec }]]);
  const rows = readTsv(join(out, 'cohort_kinpar.tsv')).filter(({ VTfP }) => VTfP !== 'n/a');
  expect(new Set(rows.map(({ scan }) => scan))).toEqual(new Set(['sub-01_ses-a_run-2']));
  expect(rows[0].VTfP / rows[0].VT).toBeCloseTo(4, 5);
});

test("a scan's glucose is its alone, and a cohort's table says that it is corrected", async () => {
  const out = folder();
  const settings = savedJson({
    'sub-01_ses-a_run-2': { plasma: { glucose: { value: 90.08, unit: 'mg/dL' } } },
  });
  const options = ['--input', 'plasma', '--method', 'patlak', '--participant-label', '01'];
  await expectRefusal(['batch', dataset, out, ...options, '--glucose', '5mmol/L'], /one scan's blood/);
  expect((await batch(out, ...options, '--pvc', 'gtm', '--psf', 6, '--scan-settings', settings)).status).toBe(
    0,
  );
  const rows = readTsv(join(out, 'cohort_kinpar.tsv')).filter(({ CMRglu }) => CMRglu !== 'n/a');
  expect(new Set(rows.map(({ scan }) => scan))).toEqual(new Set(['sub-01_ses-a_run-2']));
  expect(rows[0].CMRglu / rows[0].Ki).toBeCloseTo((100 * 5) / 0.65, 1);
  expect(rows[0]).toMatchObject({ pvc: 'gtm', psf: '6 mm' });
});

test('a scan with a method that fails keeps its other results, and fails every run', async () => {
  const out = folder();
  // Too few frames lie after this t* for a line.
  const options = ['--method', 'logan,srtm', '--tstar', 57, '--participant-label', '01'];
  const failure = {
    status: 1,
    stderr: expect.stringMatching(/error: .*\(LOGAN\) gave no result[^]*4 of 4 scans partly failed/),
  };
  expect(await batch(out, ...options)).toMatchObject(failure);
  expect(await batch(out, ...options)).toMatchObject(failure);
  expect(readTsv(join(out, 'cohort_scans.tsv'))[0]).toMatchObject({
    outcome: 'partly failed',
    message: expect.stringMatching(/\(LOGAN\) gave no result/),
  });
  const methods = readTsv(join(out, 'cohort_kinpar.tsv')).map(({ method }) => method);
  expect(new Set(methods)).toEqual(new Set(['srtm']));
});

test("with no method named, each scan gets its own tracer's", async () => {
  const mixed = folder();
  cpSync(dataset, mixed, { recursive: true });
  writeFileSync(
    join(mixed, 'sub-01/ses-b/pet/sub-01_ses-b_pet.json'),
    '{"InjectionStart": 0, "TracerName": "FDOPA"}',
  );
  const out = folder();
  await voxkin('batch', mixed, out, '--protocol', protocol, '--participant-label', '01');
  const rows = readTsv(join(out, 'cohort_kinpar.tsv'));
  expect(new Set(rows.map((row) => `${row.session_id} ${row.method} ${row.DVR === 'n/a'}`))).toContain(
    'ses-a mtls1-sc false',
  );
  const trapped = rows.filter((row) => row.session_id === 'ses-b');
  expect(new Set(trapped.map(({ method, DVR }) => `${method} ${DVR}`))).toEqual(new Set(['patlak n/a']));
});

test("labels in the MR's space are used only when asked for, and then checked against the scan", async () => {
  const out = folder();
  expect((await batch(out, '--participant-label', '01', '--labels-match', 'aseg')).stderr).toMatch(
    /failed\. The regions do not fit the head/,
  );
});

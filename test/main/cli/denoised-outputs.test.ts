import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import dicomParser from 'dicom-parser';
import { expect, test } from 'vitest';
import { scratchFolders } from '#test/support/files';
import { differences, readTsv, REFERENCE, saveStudy, smallPhantom } from '#test/support/fitting';
import { fit, voxkin } from '#test/support/in-process';

const scratch = scratchFolders();
const study = smallPhantom();
const fitting = (...options) => fit(...saveStudy(scratch(), study), '--reference', REFERENCE, ...options);

/** Whether each output says that the map was denoised. */
async function marksOf(run) {
  const map = run.file('meas-DVR_mimap.nii.gz');
  const out = scratch();
  const source = join(map, '../../x_pet.nii');
  const exported = await voxkin(
    'export',
    map,
    '--source',
    source,
    '--as',
    'pmap',
    '--deidentify',
    '--out',
    out,
  );
  expect(exported.status, exported.stderr).toBe(0);
  const dicom = dicomParser.parseDicom(readFileSync(join(out, readdirSync(out)[0])));
  return {
    header: gunzipSync(readFileSync(map)).subarray(148, 228).includes('denoised'),
    sidecar: JSON.parse(readFileSync(run.file('meas-DVR_mimap.json'), 'utf8')).Denoised,
    table: readTsv(run.file('kinpar.tsv'))[0].map_denoised === 'yes',
    report: readFileSync(run.file('report.html'), 'utf8').includes('scan was denoised'),
    dicom: dicom.string('x0008103e').includes('denoised'),
  };
}

test('the default analysis is denoised and says so everywhere, and its regional fits are those of the published method', async () => {
  const denoised = await fitting();
  expect(Object.entries(await marksOf(denoised)).filter(([, says]) => !says)).toEqual([]);

  // Not even a protocol that denoises makes a method that is named here do so.
  const published = await fitting('--protocol', denoised.file('meas-DVR_mimap.json'), '--method', 'mtls1-sc');
  expect(Object.entries(await marksOf(published)).filter(([, says]) => says)).toEqual([]);
  const fits = (run) => readTsv(run.file('kinpar.tsv')).map(({ name, DVR, DVRse }) => [name, DVR, DVRse]);
  expect(fits(denoised)).toEqual(fits(published));

  const largestDifference = async (run, ...options) =>
    differences((await fitting(...options)).map().values, run.map().values).at(-1);
  expect(await largestDifference(published, '--no-denoise')).toBe(0);
  expect(await largestDifference(denoised, '--method', 'mtls1-sc', '--denoise')).toBe(0);
  expect(differences(denoised.map().values, published.map().values).at(-1)).toBeGreaterThan(0.01);
});

test('the method of a version-1 protocol runs as published, unless --denoise is given', async () => {
  const protocol = join(scratch(), 'protocol.json');
  writeFileSync(protocol, JSON.stringify({ version: 1, methods: ['mtls1-sc'] }));
  const mapWith = async (...options) => (await fitting(...options)).map().values;
  const published = await mapWith('--protocol', protocol);
  const denoised = await mapWith('--protocol', protocol, '--denoise');
  expect(published).toEqual(await mapWith('--no-denoise'));
  expect(denoised).toEqual(await mapWith());
  expect(denoised).not.toEqual(published);
});

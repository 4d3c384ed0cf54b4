import { execFile, execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { SYNTAX } from '#main/formats/dicom/uids';
import { writeNifti } from '#main/formats/nifti/write';
import { openSeries, readVolume } from '#main/formats/registry';
import { jsonText } from '#main/formats/files/text-file';
import { resample } from '#shared/imaging/resample';
import { startArchive } from '#test/support/archive';
import { TEST_PATIENT, writeDicomSeries } from '#test/support/dicom-series';
import { CLI, scratchFolders, sharedData, testWithData, voxkin } from '#test/support/files';
import { dvrAt, MAP_RECORD, volumeOf } from '#test/support/small-map';
import { SMALL_GRID, smallStudy, worldError } from '#test/support/small-study';

const scratch = scratchFolders();
/** Lets this process serve the command while it runs. */
const voxkinServed = (...args) =>
  promisify(execFile)(process.execPath, [CLI, ...args]).catch((failure) => failure);

test('JPEG 2000 files convert from the bundle', async () => {
  const { J2KEncoder } = await createRequire(import.meta.url)('@cornerstonejs/codec-openjpeg')({
    print() {},
  });
  const edit = (image) => {
    const encoder = new J2KEncoder();
    const frame = {
      width: image.Columns,
      height: image.Rows,
      bitsPerSample: 16,
      componentCount: 1,
      isSigned: true,
    };
    encoder.getDecodedBuffer(frame).set(new Uint8Array(image.PixelData));
    encoder.setDecompositions(1);
    encoder.encode();
    Object.assign(image, {
      PixelData: encoder.getEncodedBuffer().slice().buffer,
      _vrMap: { PixelData: 'OB' },
    });
  };
  const folder = scratch();
  const out = join(scratch(), 'scan_pet.nii');
  await writeDicomSeries(folder, {
    ...smallStudy({ injectionSec: 0 }),
    syntax: SYNTAX.jpeg2000Lossless,
    edit,
  });
  expect(voxkin('convert', folder, '--out', out).stdout.trim().split('\n')).toHaveLength(2);
  expect(await worldError(await openSeries(out))).toBeLessThan(2e-5);
});

test("export asks for a NIfTI source's patient, and keeps a DICOM source's", async () => {
  const folder = scratch();
  const dicom = scratch();
  const out = scratch();
  const map = join(folder, 'map.nii');
  await writeNifti(map, volumeOf(SMALL_GRID, dvrAt), { gzip: false });
  writeFileSync(join(folder, 'map.json'), jsonText(MAP_RECORD));
  await writeDicomSeries(dicom, smallStudy());
  const exporting = (source, ...options) =>
    voxkin('export', map, '--source', source, '--out', out, ...options);
  const named = ['--patient-name', 'A^B', '--patient-id', '7'];

  expect(exporting(map)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('--patient-name and --patient-id'),
  });
  expect(exporting(dicom, ...named).stderr).toContain('names its own patient');
  expect(readdirSync(out)).toEqual([]);
  expect(exporting(map, ...named, '--birth-date', '1970-01-02', '--sex', 'f').status).toBe(0);
  expect((await openSeries(out)).header.patient).toEqual({
    name: 'A^B',
    id: '7',
    birthDate: '19700102',
    sex: 'F',
  });
  expect(exporting(dicom).stderr).toContain('already exists');
});

test('a status map is exported with the record of the map beside it', async () => {
  const folder = scratch();
  const dicom = scratch();
  const out = scratch();
  const status = join(folder, 'scan_model-X_desc-status_dseg.nii');
  await writeNifti(
    status,
    volumeOf(SMALL_GRID, ([right]) => 1 + Number(right > 0)),
    { gzip: false },
  );
  writeFileSync(join(folder, 'scan_model-X_meas-DVR_mimap.json'), jsonText(MAP_RECORD));
  await writeDicomSeries(dicom, smallStudy());
  expect(voxkin('export', status, '--source', dicom, '--as', 'pmap', '--out', out).stderr).toContain(
    'only its grid',
  );
  expect((await openSeries(out)).header.dicom.seriesDescription).toMatch(/^status MTLS1-SC, series \d+$/);
});

test('send names the patient and the archive, and fails on a warning or on several patients', async () => {
  const archive = await startArchive();
  onTestFinished(() => archive.stop());
  const folder = scratch();
  const study = smallStudy({ startSec: [0], durationSec: [60] });
  await writeDicomSeries(folder, study);
  archive.statusOf = () => (archive.instances.size ? 0 : 0xb006);
  const warned = await voxkinServed('send', folder, '--to', archive.url);
  expect(warned.code).toBe(1);
  expect(warned.stderr).toContain(
    `4 instances of ${TEST_PATIENT.name} (ID PHANTOM-1) to ${archive.url}, not encrypted`,
  );
  expect(warned.stdout.match(/\t(stored|warning)\t/g).join('')).toMatch(/^\twarning\t(\tstored\t){3}$/);

  await writeDicomSeries(folder, { ...study, patient: { ...TEST_PATIENT, id: 'OTHER' } });
  expect((await voxkinServed('send', folder, '--to', archive.address)).stderr).toContain('several patients');
  expect(archive.instances.size).toBe(4);
});

testWithData('the dynamic phantom gives the same map from DICOM as from NIfTI', async () => {
  const folder = scratch();
  execFileSync('tar', [
    'xf',
    sharedData('dicom/dynamic-phantom.tar.xz'),
    '-C',
    folder,
    '--strip-components=1',
  ]);
  const inNifti = (name) => join(folder, 'nifti', `sub-01_${name}`);
  const reference = readFileSync(inNifti('dseg.tsv'), 'utf8').match(/^\d+(?=\t.*(cerebell|reference))/im)[0];
  const mapOf = async (study) => {
    const inputs = [
      '--labels',
      inNifti('dseg.nii.gz'),
      '--reference',
      reference,
      '--mask',
      inNifti('mask.nii.gz'),
    ];
    const { stdout } = voxkin('fit', study, ...inputs, '--method', 'mtls1-sc', '--out', scratch());
    return readVolume(await openSeries(stdout.match(/.*meas-DVR_mimap\.nii\.gz/)[0]));
  };
  const fromNifti = await mapOf(inNifti('pet.nii.gz'));
  const fromDicom = resample(await mapOf(join(folder, 'dicom')), fromNifti.grid, {
    interpolation: 'labels',
    outside: NaN,
  });
  expect(fromDicom.values.map(Number.isNaN)).toEqual(fromNifti.values.map(Number.isNaN));
  const errors = fromNifti.values
    .map((value, at) => Math.abs(fromDicom.values[at] / value - 1))
    .filter(Number.isFinite);
  expect(errors.length).toBeGreaterThan(3000);
  // DICOM holds 16 bits of each value.
  expect(Math.max(...errors)).toBeLessThan(1e-3);
});

import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { subjectOf } from '#main/formats/dicom/export/composite';
import { pseudonymousSubject } from '#main/formats/dicom/export/deidentify';
import { encodeSegmentation } from '#main/formats/dicom/export/segmentation';
import { openSeries } from '#main/formats/registry';
import { identitySchema } from '#shared/contract/dicom';
import { writeDicomSeries } from '#test/support/dicom-series';
import { writeEnhancedPet } from '#test/support/enhanced-pet';
import { scratchFolders } from '#test/support/files';
import { dvrAt, exportable, MAP_RECORD } from '#test/support/small-map';
import { OBLIQUE_GRID, smallStudy, worldError } from '#test/support/small-study';
import { succeeds, validate } from './tools';

const scratch = scratchFolders();

async function convertedByDcm2niix(folder) {
  const out = scratch();
  execFileSync('dcm2niix', ['-f', 'image', '-b', 'n', '-o', out, folder], { stdio: 'ignore' });
  return openSeries(join(out, 'image.nii'));
}

describe.each(['DICOM', 'NIfTI', 'de-identified'])('from a %s source', async (format) => {
  const source = await exportable(scratch, { grid: OBLIQUE_GRID });
  const identity = identitySchema.parse({ name: 'Yamada^Tarou=山田^太郎', id: '7' });
  const subject = {
    DICOM: source.subject,
    NIfTI: subjectOf({ ...source.header, dicom: null }, identity),
    'de-identified': pseudonymousSubject(source.header, await source.provenance.source.checksums(), ''),
  }[format];
  const record = { ...MAP_RECORD, ...(format === 'NIfTI' && { Measure: 'VT', Units: 'mL/cm³' }) };

  test.each([
    ['pet', 'PETImage'],
    ['pmap', 'ParametricMap'],
    ['rgb', 'SCImage'],
  ])('dciodvfy finds no error in the %s form', async (form, kind) => {
    const { files } = await source.exported(form, { subject, record });
    expect(files.map(validate)).toEqual(files.map(() => ({ kind, errors: [] })));
  });

  test('dciodvfy finds no error in a segmentation', () => {
    const file = join(scratch(), 'seg.dcm');
    const regions = [0, 70].map((start) => ({
      name: `Région ${start}`,
      colour: '#ff8800',
      voxels: Uint32Array.of(start, 3, start + 35, 2),
    }));
    writeFileSync(file, encodeSegmentation(subject, regions, source.header.grid));
    expect(validate(file)).toEqual({ kind: 'Segmentation', errors: [] });
  });
});

test('dcm2niix finds the same values at the same places, in a dynamic series and in an exported map', async () => {
  const source = await exportable(scratch, { grid: OBLIQUE_GRID });
  const dynamic = await convertedByDcm2niix(source.folder);
  expect(dynamic.header.frameCount).toBe(5);
  expect(await worldError(dynamic)).toBeLessThan(3e-5);
  expect(await worldError(await convertedByDcm2niix((await source.exported('pet')).out), dvrAt)).toBeLessThan(
    3e-5,
  );
});

test.each([
  ['big-endian', 'dcmconv +tb'],
  ['deflated', 'dcmconv +td'],
  ['implicit with undefined lengths', 'dcmconv +ti -e'],
  ['RLE', 'dcmcrle'],
  ['JPEG lossless', 'dcmcjpeg +e1'],
  ['JPEG lossless, another predictor', 'dcmcjpeg +el +sv 4'],
  ['JPEG-LS', 'dcmcjpls +el'],
])('%s files from DCMTK, classic and Enhanced, convert to the same values', async (_, recoder) => {
  const study = smallStudy({ startSec: [0, 600], durationSec: [600, 600], injectionSec: 0 });
  const classic = scratch();
  const enhanced = scratch();
  const files = [
    ...(await writeDicomSeries(classic, study)),
    await writeEnhancedPet(join(enhanced, 'pet'), study),
  ];
  const [command, ...options] = recoder.split(' ');
  for (const file of files) execFileSync(command, [...options, file, file]);
  const out = join(scratch(), 'classic_pet.nii');
  succeeds('convert', classic, '--out', out);
  for (const path of [out, enhanced]) expect(await worldError(await openSeries(path))).toBeLessThan(2e-5);
});

test('lossy JPEG is refused', async () => {
  const folder = scratch();
  const files = await writeDicomSeries(folder, smallStudy({ startSec: [0], durationSec: [600] }));
  for (const file of files) execFileSync('dcmcjpeg', ['-q', '+ee', file, file]);
  await expect(openSeries(folder)).rejects.toThrow('compressed in a lossy or unsupported way');
});

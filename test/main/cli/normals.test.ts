import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import { writeNifti } from '#main/formats/nifti/write';
import { readNormalDatabase } from '#main/formats/normal-database';
import { openSeries, readVolume } from '#main/formats/registry';
import { scoreOf } from '#shared/comparison/normals/age-model';
import { medianOf } from '#shared/numerics/statistics';
import { scratchFolders } from '#test/support/files';
import { readTsv, tsvText } from '#test/support/fitting';
import { expectRefusal, fit, voxkin } from '#test/support/in-process';
import { labels, writeStaticScan } from '#test/support/static-patients';

const newFolder = scratchFolders();
const work = newFolder();
const DATABASE = join(work, 'site.normals');
const PARTICIPANTS = join(work, 'participants.tsv');
const fits = join(work, 'fits');
const patient = join(work, 'patient');

/** Uptake falls by 0.4% a year from 70, and these errors have a mean of 0, no trend, and an SD of 4% about the line. */
const AGES = [55, 61, 67, 73, 79, 85];
const ERRORS = [1, -1, 0, 0, -1, 1].map((sign) => 0.04 * sign);
const factorOf = (at) => 1 - 0.004 * (AGES[at] - 70) + ERRORS[at];

/** The atlas takes seconds, so it is fitted to one healthy scan, and each control is that fit times a factor. */
async function writeControls() {
  const scan = newFolder();
  const fitted = newFolder();
  await writeStaticScan(scan, { noise: 0.02 });
  const results = await fit(
    scan,
    '--method',
    'suvr',
    '--space',
    'template',
    '--name',
    'sub-X',
    '--out',
    fitted,
  );
  const map = await readVolume(await openSeries(results.file('space-MNI')));
  const rows = readTsv(results.file('kinpar.tsv'));
  for (const at of AGES.keys()) {
    const folder = join(fits, `sub-${at}`);
    mkdirSync(folder, { recursive: true });
    for (const name of readdirSync(fitted)) {
      const path = join(folder, name.replace('sub-X', `sub-${at}`));
      const table = rows.map((row) => [row.name, row.method, row.SUVR * factorOf(at)]);
      if (name.includes('space-MNI'))
        await writeNifti(
          path,
          { ...map, values: map.values.map((value) => value * factorOf(at)) },
          { gzip: true },
        );
      else if (name.endsWith('kinpar.tsv'))
        writeFileSync(path, tsvText([['name', 'method', 'SUVR'], ...table]));
      else cpSync(join(fitted, name), path);
    }
  }
  writeFileSync(
    PARTICIPANTS,
    tsvText([['participant_id', 'age'], ...AGES.map((age, at) => [`sub-${at}`, age])]),
  );
}

beforeAll(async () => {
  await writeControls();
  await writeStaticScan(patient, { uptake: { leftPutamen: 1 }, ageYears: 70, noise: 0.02, seed: 2 });
  const run = await voxkin('normals', 'build', fits, '--participants', PARTICIPANTS, '--out', DATABASE);
  expect(run.status, run.stderr).toBe(0);
});

test("a database holds the controls' trend with age, and nothing of who they are", async () => {
  const { database } = await readNormalDatabase(DATABASE);
  const at = database.regionNames.indexOf('Right-Putamen');
  const { mean, slope, sd } = database.regions;
  expect(slope[at] / mean[at]).toBeCloseTo(-0.004, 5);
  expect(sd[at] / mean[at]).toBeCloseTo(0.04, 4);
  const words = gunzipSync(readFileSync(DATABASE))
    .toString()
    .replace(/"[A-Za-z\d+/=]{200,}"|"brain":\[.*?\]/g, '');
  expect(words).not.toMatch(/sub-|static|20\d\d-?\d\d|\/tmp/i);
  expect((await voxkin('normals', 'show', DATABASE)).stdout).toContain('6 controls aged 55 to 85');
  expect(readFileSync(join(work, 'site_report.html'), 'utf8')).toContain('Change in 10 years');
});

test('a patient with a lesion gets its z-score in the table, the map and the report', async () => {
  const args = [patient, '--normals', DATABASE, '--out', newFolder()];
  const results = await fit(...args);
  const rows = Object.fromEntries(readTsv(results.file('SUVR_kinpar.tsv')).map((row) => [row.name, row]));
  // The lesion takes 37% before the blur and about 27% after it: a t of −6.3 with 4 degrees of freedom is a z of −2.9.
  expect(Number(rows['Left-Putamen'].SUVRz)).toBeCloseTo(-2.9, 0);
  expect(Math.abs(rows['Right-Putamen'].SUVRz)).toBeLessThan(0.5);
  const { values } = results.map('meas-SUVRz_mimap.nii');
  const medianIn = (label) => medianOf(values.filter((_, at) => labels.values[at] === label));
  expect(medianIn(12)).toBeLessThan(-2.3);
  expect(Math.abs(medianIn(51))).toBeLessThan(0.5);
  const ofScalp = values.filter((_, at) => labels.values[at] === 250);
  expect(ofScalp.filter(Number.isFinite).length / ofScalp.length).toBeLessThan(0.05);
  expect(readFileSync(results.file('report.html'), 'utf8')).toMatch(
    /Against the normal database “site”[^]*?<td>Left-Putamen/,
  );
  const map = results.file('meas-SUVRz_mimap.nii');
  expect((await voxkin('export', map, '--source', patient, '--as', 'rgb', '--out', newFolder())).status).toBe(
    0,
  );

  // Another reference is refused only once the atlas is placed, which this folder has stored.
  expect(await voxkin('fit', ...args, '--overwrite', '--reference', 'pons')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/is whole-cerebellum, and this fit's is pons/),
  });
  expect(results.map('meas-SUVRz_mimap.nii').values.length).toBe(values.length);
});

test.each([
  [['--tracer', 'florbetapir'], /is of Florbetaben, and the scan's tracer is florbetapir/],
  [['--method', 'suv'], /is of the method suvr/],
  [['--age', 30], /more than 10 years/],
])('it is refused with %j', (options, cause) =>
  expectRefusal(['fit', patient, '--normals', DATABASE, ...options, '--out', newFolder()], cause),
);

test('a file that is cut short, or from a later version, is refused', async () => {
  const file = join(newFolder(), 'other.normals');
  writeFileSync(file, readFileSync(DATABASE).subarray(0, 1000));
  await expectRefusal(['normals', 'show', file], /not a normal database, or is damaged/);
  writeFileSync(file, gzipSync('{"format":"Voxkin normal database","version":2}'));
  await expectRefusal(['normals', 'show', file], /later Voxkin/);
});

test('a file of version 1 opens whole', async () => {
  const { database } = await readNormalDatabase(
    join(import.meta.dirname, '../../fixtures/version-1.normals'),
  );
  expect(database.description).toMatchObject({
    name: 'Site',
    controlCount: 6,
    ageYears: [52, 80],
    methodId: 'suvr',
  });
  const putamen = database.regionNames.indexOf('Left-Putamen');
  expect(scoreOf(database.regions, putamen, 1.02, 70).z).toBeCloseTo(-2.415898, 3);
  expect(scoreOf(database.voxels, 5, 1.02, 70).z).toBeCloseTo(-2.415898, 3);
});

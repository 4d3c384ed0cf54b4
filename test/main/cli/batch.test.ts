import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { CLI, scratchFolders } from '#test/support/files';
import { expectRefusal, fit } from '#test/support/in-process';
import { readTsv } from '#test/support/fitting';
import { bidsCohort, BROKEN, filesIn, sidecarIn, tables } from '#test/support/bids-cohort';

const folder = scratchFolders();
const { dataset, clean, protocol, batch } = bidsCohort(folder);

test('a broken scan is reported, and the other eleven give what fit gives', async () => {
  const scans = readTsv(join(clean, 'cohort_scans.tsv'));
  expect(scans.filter(({ outcome }) => outcome === 'done')).toHaveLength(11);
  expect(scans.find(({ scan }) => scan === BROKEN)).toMatchObject({
    outcome: 'failed',
    message: expect.stringContaining('is truncated'),
  });
  expect(filesIn(clean).filter((name) => name.endsWith('report.html'))).toHaveLength(11);
  expect(JSON.parse(readFileSync(join(clean, 'dataset_description.json'))).DatasetType).toBe('derivative');

  const name = 'sub-03_ses-a_run-2';
  const alone = await fit(
    join(dataset, `sub-03/ses-a/pet/${name}_pet.nii.gz`),
    '--labels',
    join(dataset, 'derivatives/segmentation/sub-03/pet/sub-03_dseg.nii.gz'),
    '--protocol',
    protocol,
    '--out',
    folder(),
  );
  const rows = readTsv(join(clean, 'cohort_kinpar.tsv')).filter(({ scan }) => scan === name);
  expect(rows).toEqual(
    readTsv(alone.file('kinpar.tsv')).map((row) => ({
      participant_id: 'sub-03',
      session_id: 'ses-a',
      scan: name,
      ...row,
    })),
  );
});

test('killed and run again, it gives the same table and files as a clean run', async () => {
  const out = folder();
  for (const after of ['[3/12]', '[8/12]']) {
    const child = spawn(process.execPath, [CLI, 'batch', dataset, out, '--protocol', protocol]);
    child.stderr.on(
      'data',
      (text) => String(text).includes(after) && setTimeout(() => child.kill('SIGKILL'), 25),
    );
    expect((await once(child, 'exit'))[1]).toBe('SIGKILL');
  }
  expect((await batch(out)).stderr.match(/unchanged, skipped/g).length).toBeGreaterThanOrEqual(7);
  expect(tables(out)).toEqual(tables(clean));
  expect(filesIn(out)).toEqual(filesIn(clean));
});

test('runs for different participants can share one folder', async () => {
  const out = folder();
  const run = (label) =>
    promisify(execFile)(process.execPath, [
      CLI,
      'batch',
      dataset,
      out,
      '--protocol',
      protocol,
      '--participant-label',
      label,
    ]);
  const outcomes = await Promise.allSettled(['01', 'sub-02', '03'].map(run));
  expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
  expect(tables(out)).toEqual(tables(clean));
});

test('a rerun does only what has changed or gone missing', async () => {
  const out = folder();
  cpSync(clean, out, { recursive: true });
  const map = (scan) =>
    join(out, `sub-01/ses-${scan[0]}/pet/sub-01_ses-${scan}_model-MTLS1SC_meas-DVR_mimap.nii.gz`);
  const untouched = statSync(map('a_run-2')).mtimeMs;
  rmSync(map('a_run-1'));
  appendFileSync(join(dataset, 'sub-01/ses-b/pet/sub-01_ses-b_pet.json'), '\n');
  const { stderr } = await batch(out, '--participant-label', '01');
  expect(stderr.match(/: (done|unchanged)/g)).toEqual([': done', ': unchanged', ': done', ': done']);
  expect(statSync(map('a_run-2')).mtimeMs).toBe(untouched);
  expect(tables(out)).toEqual(tables(clean));
});

test("another protocol's results are replaced only on request, and never share a table", async () => {
  const out = folder();
  cpSync(clean, out, { recursive: true });
  const own = join(out, 'sub-01/ses-a/pet/sub-01_ses-a_run-1_model-MTLS1SC_meas-DVRsmooth_mimap.nii.gz');
  writeFileSync(own, 'made by the user');
  const plasma = ['--input', 'plasma', '--participant-label', '03'];
  await expectRefusal(
    ['batch', dataset, out, '--protocol', protocol, ...plasma],
    /results of another protocol/,
  );
  expect(await batch(out, ...plasma, '--overwrite')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('another protocol for 11 scans'),
  });
  expect(
    new Set(
      readTsv(join(out, 'cohort_kinpar.tsv')).map(
        (row) => `${row.participant_id} ${row.method} ${row.VT > 0}`,
      ),
    ),
  ).toEqual(new Set(['sub-03 median true']));
  expect(filesIn(out).filter((name) => name.includes('MTLS1SC'))).toEqual([relative(out, own)]);
});

test('a folder of version 0.1 is taken up by the same protocol, and by no other', async () => {
  const out = folder();
  const Protocol = {
    version: 1,
    ...JSON.parse(readFileSync(protocol)),
    methods: ['mtls1-sc'],
    input: 'reference',
    settings: { medianMm: 7, meanMm: 7 },
    plasma: { parentModel: 'linear', delaySec: 0 },
  };
  const description = { GeneratedBy: [{ Name: 'Voxkin', Version: '0.1.0' }], Protocol };
  writeFileSync(join(out, 'dataset_description.json'), JSON.stringify(description));
  await expectRefusal(
    ['batch', dataset, out, '--protocol', protocol, '--end', 50],
    /results of another protocol/,
  );
  // Today's default is denoised, which that folder's maps are not.
  await expectRefusal(['batch', dataset, out, '--protocol', protocol], /results of another protocol/);
  expect((await batch(out, '--participant-label', '01', '--no-denoise')).status).toBe(0);
});

test('results of an earlier version outlast a failure, and an overwriting run of their protocol', async () => {
  const out = folder();
  cpSync(clean, out, { recursive: true });
  for (const name of filesIn(out).filter((name) => name.endsWith('_voxkin.json'))) {
    const record = JSON.parse(readFileSync(join(out, name)));
    writeFileSync(join(out, name), JSON.stringify({ ...record, analysis: 'of another version' }));
  }
  const withoutLabels = ['--participant-label', '01', '--labels-match', 'absent'];
  expect((await batch(out, ...withoutLabels)).stderr).toContain('4 of 4 scans failed');
  expect(filesIn(out)).toEqual(filesIn(clean));
  expect(readFileSync(join(out, 'cohort_kinpar.tsv'), 'utf8')).not.toContain('sub-01');

  await batch(out, ...withoutLabels.with(1, '03'), '--overwrite');
  const isKept = (name) => !/sub-03.*_(model|desc)-/.test(name);
  expect(filesIn(out)).toEqual(filesIn(clean).filter(isKept));
});

test("a map's sources are BIDS URIs that lead to its inputs", () => {
  const { DatasetLinks } = JSON.parse(readFileSync(join(clean, 'dataset_description.json')));
  expect(resolve(clean, DatasetLinks.raw)).toBe(dataset);
  expect(sidecarIn(clean, 'a_run-1').Sources).toEqual([
    'bids:raw:sub-01/ses-a/pet/sub-01_ses-a_run-1_pet.nii.gz',
    'bids:raw:pet.json',
    'bids:raw:sub-01/sub-01_pet.json',
    'bids:raw:sub-01/ses-a/pet/sub-01_ses-a_pet.json',
    'bids:raw:derivatives/segmentation/sub-01/pet/sub-01_dseg.nii.gz',
    'bids:raw:derivatives/segmentation/dseg.tsv',
  ]);
});

test('a protocol that is read from the results is not removed with them', async () => {
  const out = folder();
  cpSync(clean, out, { recursive: true });
  const saved = join(out, 'sub-03/ses-b/pet/sub-03_ses-b_run-2_model-MTLS1SC_meas-DVR_mimap.json');
  await expectRefusal(
    ['batch', dataset, out, '--protocol', saved, '--end', 50, '--overwrite'],
    /is an input/,
  );
  expect(filesIn(out)).toEqual(filesIn(clean));
});

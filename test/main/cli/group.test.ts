import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { scratchFolders, sharedData, testWithData } from '#test/support/files';
import { readTsv, resultsOf } from '#test/support/fitting';
import { expectRefusal, voxkin } from '#test/support/in-process';
import { COHORT, writeParticipants, writeSmallScan } from '#test/support/patients';

const newFolder = scratchFolders();
const dataset = newFolder();
const out = join(dataset, 'derivatives', 'voxkin');
const PROTOCOL = ['--reference', 'cerebellum', '--method', 'srtm'];
/** The first two controls are scanned again, and their putamen then has this much more. */
const RETEST_GAINS = [0.1, -0.05];

const group = async (...args) => resultsOf(await voxkin('group', ...args, '--out', newFolder()));
const rowOf = (run, table, name, ofGroup?) =>
  readTsv(run.file(`group_${table}.tsv`)).find(
    (row) => row.name === name && (!ofGroup || row.group === ofGroup),
  );

beforeAll(async () => {
  function write(id, session, options) {
    const place = join(id, `ses-${session}`, 'pet');
    const labelFolder = join(dataset, 'derivatives', 'labels', place);
    writeSmallScan(join(dataset, place), `${id}_ses-${session}`, { ...options, labelFolder });
  }
  // The last one's tracer clears slowly, as after a poor injection.
  for (const { id, binding } of COHORT)
    write(id, 'test', { binding, k2Reference: id === 'sub-08' ? 0.06 : undefined });
  RETEST_GAINS.forEach((gain, at) => {
    const { id, binding } = COHORT[at];
    write(id, 'retest', { binding: { ...binding, putamen: binding.putamen + gain } });
  });
  writeParticipants(dataset);
  // As a cluster's jobs would.
  for (const labels of [
    ['01', '02', '03'],
    ['04', '05', '06', '07', '08'],
  ])
    resultsOf(
      await voxkin('batch', dataset, out, 'participant', '--participant_label', ...labels, ...PROTOCOL),
    );
});

test("finds the patients' loss in the putamen alone, once age is allowed for", async () => {
  const run = await group(out, '--covariates', 'age', '--sessions', 'test');
  const found = readTsv(run.file('group_comparisons.tsv')).filter((row) => row.p_holm < 0.05);
  expect(found).toMatchObject([
    { name: 'putamen', measure: 'BPND', group: 'PD', control: 'control', n: '8' },
  ]);
  expect(Math.abs(Number(found[0].difference) + 0.8)).toBeLessThan(0.03);
  expect(found[0].difference_low < -0.8 && -0.8 < found[0].difference_high).toBe(true);
  const truth = COHORT.slice(0, 4).reduce((sum, { binding }) => sum + binding.putamen / 4, 0);
  expect(rowOf(run, 'means', 'putamen', 'control').mean / truth).toBeCloseTo(1, 2);
  expect(run.file('retest')).toBeUndefined();
});

test('gives test-retest variability, and shows the odd input curve', async () => {
  const run = await group(out);
  const changes = RETEST_GAINS.map((gain, at) => (200 * gain) / (2 * COHORT[at].binding.putamen + gain));
  const retest = rowOf(run, 'retest', 'putamen');
  expect(Number(retest.change_percent)).toBeCloseTo((changes[0] + changes[1]) / 2, 1);
  expect(Number(retest.variability_percent)).toBeCloseTo((changes[0] - changes[1]) / 2, 1);
  expect(rowOf(run, 'means', 'putamen', 'control').n).toBe('4');
  const odd = readTsv(run.file('group_quality.tsv')).filter((row) => row.outlier_in !== 'n/a');
  expect(odd).toMatchObject([{ scan: 'sub-08_ses-test', outlier_in: 'input' }]);
  expect(readFileSync(run.file('report.html'), 'utf8')).toMatch(
    /Scans that stand out.*<b>10\. sub-08_ses-test/s,
  );
});

test("is batch's group level, and leaves no table of the analysis that it replaces", async () => {
  const args = ['batch', dataset, out, 'group', ...PROTOCOL];
  expect(resultsOf(await voxkin(...args)).file('retest')).toBe(join(out, 'group', 'group_retest.tsv'));
  expect((await voxkin(...args)).stderr).toContain('already exists');
  const run = resultsOf(await voxkin(...args, '--overwrite', '--participant_label', '05', '06'));
  expect(rowOf(run, 'means', 'putamen').n).toBe('2');
  expect(readdirSync(join(out, 'group')).join()).not.toMatch(/retest|comparisons/);
});

test('a job with an empty label fits nobody', async () => {
  const run = await voxkin('batch', dataset, out, 'participant', '--participant_label', '', ...PROTOCOL);
  expect(run).toMatchObject({ status: 0, stderr: '' });
});

test('names whoever has no result, and a scan whose last fit failed', async () => {
  writeFileSync(join(dataset, 'sub-07/ses-test/pet/sub-07_ses-test_pet.nii'), 'cut short');
  expect((await voxkin('batch', dataset, out, '--participant-label', '07', ...PROTOCOL)).status).toBe(1);
  const run = await group(out);
  expect(run.stderr).toMatch(/last fit failed: sub-07_ses-test\.\n.*without a result: sub-07/);
  expect(rowOf(run, 'means', 'putamen', 'PD').n).toBe('3');
  await expectRefusal(['group', out, '--sessions', 'later', '--out', newFolder()], /no result of ses-later/);
});

testWithData('test-retest of real DASB curves is that of the published fits', async () => {
  const tables = newFolder();
  const published = [];
  for (const session of ['baseline', 'rescan']) {
    const name = `sub-01_ses-${session}`;
    published.push(readTsv(sharedData('dasb', `${name}_km-mrtm2.tsv`)));
    const args = ['--method', 'mrtm2', '--weights', 'uniform', '--k2ref', published.at(-1)[0]["k2'"]];
    const run = resultsOf(await voxkin('fit-tacs', sharedData('dasb', `${name}_tacs.tsv`), ...args));
    writeFileSync(join(tables, `${name}_kinpar.tsv`), run.stdout);
  }
  const run = await group(tables);
  for (const name of ['left_putamen', 'right_putamen', 'left_thalamus', 'right_thalamus', 'left_caudate']) {
    const [test, retest] = published.map((rows) => Number(rows.find((row) => row.MRTM2 === name).BPnd));
    const row = rowOf(run, 'retest', name);
    expect(Math.abs(row.change_percent - (200 * (retest - test)) / (retest + test)), name).toBeLessThan(0.5);
    expect(row.icc).toBe('n/a');
  }
});

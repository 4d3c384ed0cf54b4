import { readFileSync, writeFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { TEST_PATIENT } from '#test/support/dicom-series';
import { scratchFolders } from '#test/support/files';
import { readTsv, REFERENCE } from '#test/support/fitting';
import { expectRefusal, fit, voxkin } from '#test/support/in-process';
import { datasetOf, groupOf, groupsOf, itemsNamed, valueIn, writeDicomStudy } from '#test/support/signing';

const scratch = scratchFolders();
let study, fitted, results;

beforeAll(async () => {
  study = await writeDicomStudy(scratch());
  fitted = scratch();
  const methods = ['--method', 'logan,srtm'];
  results = await fit(
    study.dicom,
    '--labels',
    study.labels,
    '--reference',
    REFERENCE,
    ...methods,
    '--out',
    fitted,
  );
});

const asValues = (source) => ['export', fitted, '--as', 'sr', '--source', source, '--out', scratch()];

async function exported(...options) {
  const run = await voxkin(...asValues(study.dicom), ...options);
  expect(run.status, run.stderr).toBe(0);
  return readFileSync(run.stdout.trim());
}

test("a fitted folder's regional values become a structured report that claims no signature", async () => {
  const dataset = datasetOf(await exported());
  expect(dataset).toMatchObject({
    PatientID: TEST_PATIENT.id,
    VerificationFlag: 'UNVERIFIED',
    CompletionFlag: 'PARTIAL',
    PreliminaryFlag: 'PRELIMINARY',
  });
  const rows = readTsv(results.file('LOGAN_kinpar.tsv'));
  expect(groupsOf(dataset)).toHaveLength(2 * rows.length);
  for (const row of rows)
    expect(valueIn(groupOf(dataset, row.name), 'Binding potential', 'REGIONFIT')).toBeCloseTo(
      Number(row.BPND),
      7,
    );
  const [rate] = groupsOf(dataset).flatMap((group) => itemsNamed(group, 'Efflux rate'));
  expect(rate.MeasuredValueSequence[0].MeasurementUnitsCodeSequence[0].CodeValue).toBe('/min');

  const doubtful = readTsv(results.file('SRTM_kinpar.tsv'))
    .concat(rows)
    .filter(({ status }) => status !== 'fitted');
  expect(groupsOf(dataset).flatMap((group) => itemsNamed(group, 'Comment'))).toHaveLength(doubtful.length);
});

test("they are not filed under another scan's patient", async () => {
  const other = await writeDicomStudy(scratch());
  await expectRefusal(asValues(other.dicom), /fitted from another series/);
  await expectRefusal(['export', scratch(), ...asValues(study.dicom).slice(2)], /holds no result/);
});

test('de-identified, they hold nothing that was typed, and no date or UID of the scan', async () => {
  const table = results.file('LOGAN_kinpar.tsv');
  writeFileSync(table, readFileSync(table, 'utf8').replace('Left-Caudate', 'Müller’s lesion'));
  const named = await exported();
  const bytes = await exported('--pseudonym', 'S042');
  const { StudyInstanceUID, StudyDate, ContentDate } = datasetOf(named);
  for (const secret of ['Müller', 'PHANTOM-1', 'A17', 'receptor', StudyInstanceUID, StudyDate, ContentDate])
    expect([secret, named.includes(secret), bytes.includes(secret)]).toEqual([secret, true, false]);
  expect(datasetOf(bytes)).toMatchObject({ PatientID: 'S042', PatientIdentityRemoved: 'YES' });
  expect(groupOf(datasetOf(bytes), 'Left-Putamen')).toBeDefined();
});

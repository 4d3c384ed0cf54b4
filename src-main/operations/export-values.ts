// A result's regional values as a structured report that nobody has signed.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { readFittedFolder, type FolderResult } from '#main/analysis/results/fitted-folder';
import { encodeValues } from '#main/formats/dicom/export/documents';
import { readMapRecord } from '#main/formats/dicom/export/map-record';
import type { RegionalValues } from '#main/formats/dicom/export/measurement-groups';
import { checkProvenance } from '#main/formats/dicom/export/provenance';
import { seriesLabel } from '#main/formats/dicom/export/series-label';
import { writeTogether } from '#main/formats/files/atomic-file';
import { InputError } from '#shared/contract/problem';
import { listed } from '#shared/text/format';
import { subjectFor, type ExportTarget } from './export';
import type { FileTarget } from './export-files';

const recordedProblems = z.array(z.object({ severity: z.string(), message: z.string() })).catch([]);

/** Each once, although every method's record repeats those of the scan. */
export function warningsOf(methods: readonly RegionalValues[]): string[] {
  const problems = methods.flatMap(({ record }) => recordedProblems.parse(record.Problems));
  const warnings = problems.filter(({ severity }) => severity !== 'note');
  return [...new Set(warnings.map(({ message }) => `Warning: ${message}`))];
}

/** Writes the values if their records show that they are the source's. `doubts` is what could not be checked. */
export async function exportValues(
  target: ExportTarget & Pick<FileTarget, 'isVouchedFor'>,
  methods: RegionalValues[],
  outdatedNote?: string | null,
) {
  const { source, identity, folder, overwrite, inputs, isVouchedFor = false } = target;
  const subject = await subjectFor(target);
  const provenance = { source, patient: identity ?? source.header.patient, base: null, isVouchedFor };
  const doubts = new Set<string>();
  for (const { record } of methods) {
    for (const doubt of await checkProvenance(record, provenance)) doubts.add(doubt);
  }
  const numbers = JSON.stringify(methods.map(({ rows }) => rows.map(({ values }) => values)));
  const label = seriesLabel(subject, 'Regional values, not signed', [numbers], target.label);
  const unsigned = { signature: null, predecessor: null, impression: '' };
  const { bytes, reference } = encodeValues({
    ...unsigned,
    subject,
    label,
    methods,
    comments: [...(outdatedNote ? [outdatedNote] : []), ...warningsOf(methods)],
  });
  const file = join(folder, 'values_sr.dcm');
  await writeTogether({ overwrite, inputs }, async (stage) => writeFile(await stage(file), bytes));
  return { files: [file], subject, reference, doubts: [...doubts] };
}

async function valuesOf({
  measures,
  rows,
  referenceNames,
  protocol,
  files,
}: FolderResult): Promise<RegionalValues> {
  const endings = [`_meas-${measures[0].id}_mimap.json`, '_kinpar.json'];
  const sidecar = files.find((file) => endings.some((ending) => file.endsWith(ending)));
  if (!sidecar)
    throw new InputError(`${files[0]} has no .json that says how it was fitted. Fit the scan again.`);
  const calibration = protocol?.suvrCalibration ?? null;
  return { record: await readMapRecord(sidecar), measures, rows, referenceNames, calibration };
}

/** `folder` is what `fit` wrote for one scan. */
export async function exportFolderValues(folder: string, target: FileTarget) {
  const results = await readFittedFolder(folder).catch((error) => {
    if (error.code !== 'ENOTDIR') throw error;
    throw new InputError(
      'A structured report is made from the folder that a fit wrote, and not from one file.',
    );
  });
  const names = [...new Set(results.map(({ name }) => name))];
  if (!names.length) throw new InputError(`${folder} holds no result of a fit.`);
  if (names.length > 1)
    throw new InputError(
      `${folder} holds the results of several scans (${listed(names)}). Give each a folder of its own.`,
    );
  const withRegions = results.filter(({ rows }) => rows.length);
  if (!withRegions.length)
    throw new InputError(`The result in ${folder} has no regional values. Fit the scan again with regions.`);
  const inputs = [...target.source.files, ...results.flatMap(({ files }) => files)];
  return exportValues({ ...target, inputs }, await Promise.all(withRegions.map(valuesOf)));
}

// The files of a signed report. They are made once, so that whatever is sent later is what was signed.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { mapSidecar } from '#main/analysis/outputs/sidecars';
import { subjectOf } from '#main/formats/dicom/export/composite';
import { encodePdf, encodeValues } from '#main/formats/dicom/export/documents';
import { mapRecordSchema } from '#main/formats/dicom/export/map-record';
import type { RegionalValues } from '#main/formats/dicom/export/measurement-groups';
import { REPORT_FILES } from '#main/library/file-names';
import { readMap } from '#main/library/map-files';
import type { RegionRow } from '#shared/comparison/fitted-result';
import { withZScores } from '#shared/comparison/normals/z-measure';
import { referenceNamesOf } from '#shared/comparison/plan-facts';
import type { SigningOrder } from '#shared/contract/ipc/reports';
import type { Signature, SignedContent } from '#shared/contract/reading';
import { leadingMeasure } from '#shared/display/leading-measure';
import { transaxialGrid } from '#shared/imaging/orientation';
import { estimatedMeasures } from '#shared/kinetics/fitting/estimator';
import { regionalStatistics } from '#shared/kinetics/regional/map-statistics';
import { fitTable } from '#shared/kinetics/regional/result-tables';
import { resultTitle } from '#shared/kinetics/regional/result-words';
import { fitRegions } from '#shared/kinetics/regional/standard-errors';
import type { Cell } from '#shared/text/tables';
import { qualityChecks } from '#shared/trust/quality-checks';
import { warningsOf } from './export-values';
import { underPresentNames } from './present-names';
import type { Saved } from './save-results';

export interface Signing extends Pick<Saved, 'series' | 'analysis' | 'checksums' | 'presentRegions'> {
  order: SigningOrder;
  signature: Signature;
  previous: SignedContent | null;
  seriesNumbers: { pdf: number; values: number };
  html: string;
  pdf: Uint8Array;
  folder: string;
}

function rowsOfTable([headings, ...rows]: Cell[][]): RegionRow[] {
  return rows.map((cells) => {
    const byHeading = headings.map((heading, at): [string, Cell] => [String(heading), cells[at]]);
    const { name, status } = Object.fromEntries(byHeading);
    const numbers = byHeading.filter((entry): entry is [string, number] => typeof entry[1] === 'number');
    return { name: String(name), status: String(status ?? ''), values: Object.fromEntries(numbers) };
  });
}

/** A stored result's regional tables, with the numbers that its saved `kinpar.tsv` has. None without regions. */
export async function storedValues({
  series: { header },
  analysis,
  checksums,
  presentRegions,
}: Saved): Promise<RegionalValues[]> {
  const { plan, regions } = await underPresentNames(analysis, presentRegions);
  if (!plan.regionCurves.length) return [];
  // The window's remedies are no use to whoever reads the values.
  const problems = qualityChecks(plan.problems, analysis.methods).map((problem) => ({
    ...problem,
    remedy: undefined,
  }));

  async function valuesOf(methodId: string): Promise<RegionalValues> {
    const measures = estimatedMeasures(plan.setup, methodId);
    const hasMap = analysis.methods.some((method) => method.methodId === methodId);
    const map = hasMap
      ? await readMap(analysis, transaxialGrid(header.grid), methodId, measures[0].id)
      : null;
    const table = fitTable(
      plan,
      fitRegions(plan, methodId),
      map ? regionalStatistics(map, regions) : undefined,
    );
    return {
      record: mapRecordSchema.parse({
        ...mapSidecar({ ...plan, problems }, methodId, measures[0], checksums),
        SourceSeriesInstanceUID: header.dicom?.seriesInstanceUid,
      }),
      measures,
      rows: rowsOfTable(withZScores(table, plan, methodId)),
      referenceNames: referenceNamesOf(plan.protocol.reference, regions),
      calibration: plan.protocol.suvrCalibration,
    };
  }
  return Promise.all(plan.protocol.methods.map(valuesOf));
}

export async function writeSignedReport(signing: Signing): Promise<SignedContent> {
  const { series, analysis, order, signature, previous, seriesNumbers, html, pdf, folder } = signing;
  const { impression, keyImageIds, outdatedNote } = order;
  const { plan, renamingNote } = await underPresentNames(analysis, signing.presentRegions);
  const subject = subjectOf(series.header, order.identity);
  const title = resultTitle(leadingMeasure(plan, order.shown).measure, plan.protocol);
  // A version that was filed under a mistyped ID lies in another patient's record, which this one must not lead to.
  const earlier = previous?.patient.id === subject.patient.id ? previous : null;
  const labelOf = (what: string, number: number) => ({
    number,
    description: `${what}, version ${signature.version}: ${title}`,
  });

  const pdfDocument = encodePdf({
    subject,
    signature,
    predecessor: earlier?.pdf ?? null,
    label: labelOf('Report', seriesNumbers.pdf),
    title,
    pdf,
  });
  const methods = await storedValues(signing);
  const comments = [
    ...(previous
      ? [`Version ${signature.version} supersedes version ${previous.version}: ${signature.reason}`]
      : []),
    ...(outdatedNote ? [outdatedNote] : []),
    ...warningsOf(methods),
    ...(renamingNote ? [renamingNote] : []),
  ];
  const valuesDocument = methods.length
    ? encodeValues({
        subject,
        signature,
        predecessor: earlier?.values ?? null,
        label: labelOf('Values', seriesNumbers.values),
        methods,
        impression,
        comments,
      })
    : null;

  await writeFile(join(folder, REPORT_FILES.html), html);
  await writeFile(join(folder, REPORT_FILES.pdf), pdf);
  await writeFile(join(folder, REPORT_FILES.pdfAsDicom), pdfDocument.bytes);
  if (valuesDocument) await writeFile(join(folder, REPORT_FILES.values), valuesDocument.bytes);
  const { name, id, birthDate, sex } = subject.patient;
  return {
    ...signature,
    title,
    resultNumber: analysis.number,
    impression,
    keyImageIds,
    outdatedNote,
    patient: { name, id, birthDate, sex },
    pdf: pdfDocument.reference,
    values: valuesDocument?.reference ?? null,
  };
}

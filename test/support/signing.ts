// Signing as the window does it, but with a few bytes in place of the PDF, which only Chromium can print.
import { join } from 'node:path';
import dcmjs from 'dcmjs';
import { outdatedNoteOf } from '#main/app/saved-result';
import { signOff } from '#main/app/sign-off';
import { analysisTasks } from '#main/app/tasks/analysis';
import { writePhantom } from '#main/formats/phantom-files';
import { storeSeries } from '#main/operations/import';
import { report } from '#main/operations/save-results';
import { writeSignedReport } from '#main/operations/sign-report';
import { Phantom } from '#shared/simulation/phantom/phantom';
import { REFERENCE_REGIONS } from '#shared/simulation/phantom/tissues';
import { TEST_PATIENT, writeDicomSeries } from './dicom-series';
import { fit, job, review, saveRegions } from './small-library';

export const PROTOCOL = { reference: REFERENCE_REGIONS, methods: ['logan'] };
/** Its length is odd. */
export const STAND_IN_PDF = Buffer.from('%PDF-1.4\n%%EOF\n');

/** A phantom as DICOM, with its labels. */
export async function writeDicomStudy(folder, size = [20, 20, 10]) {
  const phantom = new Phantom({ size, noise: 0.05 });
  const { grid, acquisition } = phantom;
  const { labels, pet } = await writePhantom(join(folder, 'nifti'), phantom, { gzip: false });
  const dicom = join(folder, 'dicom');
  await writeDicomSeries(dicom, { grid, acquisition, planes: phantom.planes() });
  return { dicom, labels, nifti: pet };
}

export async function addFittedStudy(library, { dicom, labels }) {
  const inspected = await review(dicom);
  const filing = { kind: 'dynamic', patient: TEST_PATIENT, corrections: {}, besideId: null };
  const seriesId = await library.series.add(filing, (voxelFile) =>
    storeSeries({ location: { path: dicom }, inspected, voxelFile }, job),
  );
  saveRegions(library, seriesId, await analysisTasks.readRegions({ header: inspected.header, path: labels }));
  const { id: analysisId } = await fit(library, seriesId, { live: true, protocol: PROTOCOL });
  return { seriesId, analysisId };
}

/** Signs what the library holds now, unless `changes` say that the reader saw something else. */
export function sign(library, analysisId, changes = {}, print = async () => STAND_IN_PDF) {
  const [standing] = library.reports.signed(library.analyses.summary(analysisId).seriesId);
  const order = {
    analysisId,
    reader: 'Curie^Irène',
    organisation: 'Test hospital',
    shown: {
      methodId: 'logan',
      map: { measureId: 'BPND', colourMap: 'hot', range: [0, 3], threshold: null },
    },
    impression: 'Reduced binding in the left putamen.\nMüller should be seen again.',
    keyImageIds: library.reports.keyImages(analysisId).map(({ id }) => id),
    identity: null,
    outdatedNote: outdatedNoteOf(library, analysisId),
    supersedes: standing ? { reportId: standing.id, reason: 'The wrong side was named' } : null,
    ...changes,
  };
  return signOff(library, order, { signal: job.signal, render: report, print, write: writeSignedReport });
}

/** A DICOM file's attributes by keyword. */
export function datasetOf(bytes) {
  const { DicomMessage, DicomMetaDictionary } = dcmjs.data;
  return DicomMetaDictionary.naturalizeDataset(DicomMessage.readFile(new Uint8Array(bytes).buffer).dict);
}

export const itemsNamed = (parent, meaning) =>
  [...(parent.ContentSequence ?? [])].filter(
    (item) => item.ConceptNameCodeSequence?.[0].CodeMeaning === meaning,
  );

export const groupsOf = (dataset) =>
  itemsNamed(itemsNamed(dataset, 'Imaging Measurements')[0], 'Measurement Group');

export const groupOf = (dataset, name) =>
  groupsOf(dataset).find((group) => itemsNamed(group, 'Tracking Identifier')[0].TextValue === name);

/** A group's value of a quantity, by the code of its derivation. */
export function valueIn(group, quantity, derivation) {
  const isWanted = (item) =>
    itemsNamed(item, 'Derivation')[0]?.ConceptCodeSequence[0].CodeValue === derivation;
  return Number(itemsNamed(group, quantity).find(isWanted).MeasuredValueSequence[0].NumericValue);
}

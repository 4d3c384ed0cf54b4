import { refuseErrors, type Problem } from '#shared/contract/problem';
import type { DicomOrigin } from '#shared/contract/scan';
import { listed } from '#shared/text/format';
import { planeLength } from '#shared/imaging/grid';
import { checkExtent } from '../limits';
import { dicomSeriesName } from '../series-name';
import type { SeriesSource } from '../source';
import { acquisitionOf } from './acquisition';
import type { Attributes } from './attributes';
import { titleOf, type OrderedStack } from './frames';
import { patientFactsOf } from './patient-facts';
import { PixelReader } from './pixels';
import type { Slice } from './slices';

function originOf({ attributes, frames }: OrderedStack): DicomOrigin {
  return {
    studyInstanceUid: attributes.code('StudyInstanceUID'),
    seriesInstanceUid: attributes.code('SeriesInstanceUID'),
    frameOfReferenceUid: attributes.code('FrameOfReferenceUID'),
    issuerOfPatientId: attributes.text('IssuerOfPatientID'),
    studyId: attributes.text('StudyID'),
    studyDate: attributes.code('StudyDate'),
    studyTime: attributes.code('StudyTime'),
    studyDescription: attributes.text('StudyDescription'),
    seriesDescription: attributes.text('SeriesDescription'),
    accessionNumber: attributes.text('AccessionNumber'),
    referringPhysicianName: attributes.text('ReferringPhysicianName'),
    instances: frames[0].map(({ sopClassUid, sopInstanceUid }) => ({ sopClassUid, sopInstanceUid })),
  };
}

function fitnessForKinetics(image: Attributes): Problem[] {
  if (image.code('Modality') !== 'PT') return [];
  const problems: Problem[] = [];
  const corrections = image.code('CorrectedImage');
  if (image.code('AttenuationCorrected') === 'NO' || (corrections && !corrections.includes('ATTN'))) {
    const message = 'The series is not corrected for attenuation, so its values are not activities.';
    problems.push({ severity: 'warning', code: 'dicom-no-attenuation', message });
  }
  if (image.code('LossyImageCompression') === '01') {
    const message = 'The series has been through lossy compression, which changes its values.';
    problems.push({ severity: 'warning', code: 'dicom-lossy', message });
  }
  return problems;
}

/** PET images each have their own slope, so 1 is no default for an image that has lost it. */
function missingSlopes(title: string, frames: Slice[][]): Problem[] {
  const lacking = frames.flatMap((frame, t) =>
    frame.every(({ statesSlope }) => statesSlope) ? [] : [t + 1],
  );
  const isScaled = frames.some((frame) => frame.some(({ statesSlope, slope }) => statesSlope && slope !== 1));
  if (!lacking.length || !isScaled) return [];
  const message = `${title} has no RescaleSlope in ${lacking.length > 1 ? 'frames' : 'frame'} ${listed(lacking)}, though other images have one, so those values cannot be known. Export the series again.`;
  return [{ severity: 'error', code: 'dicom-no-slope', message }];
}

function rescale(stored: ArrayLike<number>, slope: number, intercept: number, plane: Float32Array): void {
  for (let at = 0; at < plane.length; at++) plane[at] = stored[at] * slope + intercept;
}

/** One scan, from its series in the order of time. */
export function sourceOf(parts: readonly OrderedStack[]): SeriesSource {
  const [{ attributes, grid }] = parts;
  const frames = parts.flatMap((part) => part.frames);
  checkExtent(titleOf(parts[0]), grid, frames.length);
  const problems = [
    ...parts.flatMap((part) => part.problems),
    ...missingSlopes(titleOf(parts[0]), frames),
    ...fitnessForKinetics(attributes),
  ];
  const { acquisition, decayScale } = acquisitionOf(parts, problems);
  return {
    header: {
      format: 'DICOM',
      modality: attributes.code('Modality') || null,
      name: dicomSeriesName(attributes.code('SeriesInstanceUID')),
      grid,
      frameCount: frames.length,
      acquisition: { ...acquisition, ...patientFactsOf(attributes) },
      patient: attributes.patient(),
      dicom: originOf(parts[0]),
      problems,
    },
    files: [
      ...new Set(frames.flatMap((frame) => frame.map(({ store }) => store.member?.archive ?? store.path))),
    ],
    async *planes() {
      refuseErrors(problems);
      const reader = new PixelReader();
      const plane = new Float32Array(planeLength(grid));
      for (const [t, frame] of frames.entries()) {
        for (const slice of frame) {
          const scale = decayScale(slice, t);
          const stored = await reader.read(slice.store, slice.indexInFile);
          rescale(stored, slice.slope * scale, slice.intercept * scale, plane);
          yield plane;
        }
      }
    },
  };
}

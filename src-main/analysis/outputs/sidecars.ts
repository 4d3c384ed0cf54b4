import { widthsOf } from '#shared/contract/partial-volume';
import { storedProtocol } from '#shared/contract/stored/protocol';
import type { Problem } from '#shared/contract/problem';
import { withWordedRemedy } from '#shared/contract/remedy-options';
import type { Measure, Plan } from '#shared/contract/results';
import { methodById } from '#shared/kinetics/methods/registry';
import type { Checksum } from '#main/formats/files/checksum';
import { controlsInWords } from '#shared/comparison/normals/database';
import { version } from '../../../package.json';

/** `mtls1-sc` is `model-MTLS1SC` in a file's name. */
const modelEntity = (methodId: string) => `model-${methodId.toUpperCase().replaceAll('-', '')}`;

/** As `sub-01_model-LOGAN_kinpar.tsv`. */
export const resultName = (scanName: string, methodId: string, ending: string) =>
  `${scanName}_${modelEntity(methodId)}_${ending}`;

/** The name of a damaged DICOM file may be the patient's, and a sidecar is shared with its map. */
const withoutFileName = (problem: Problem): Problem =>
  problem.code === 'dicom-unreadable'
    ? { ...problem, message: "Not every file in the series' folder could be read." }
    : problem;

const correctionFields = ({ protocol: { pvc, psfMm } }: Pick<Plan, 'protocol'>) =>
  pvc === 'none' ? {} : { PartialVolumeCorrection: pvc.toUpperCase(), PointSpreadFWHM: widthsOf(psfMm!) };

/** What lies beside a map, from the command line and from the window. */
export function mapSidecar(plan: Plan, methodId: string, measure: Measure, sources: readonly Checksum[]) {
  const { title, citation } = methodById(methodId);
  return {
    Model: methodId,
    ModelTitle: title,
    Citation: citation,
    Measure: measure.id,
    MeasureTitle: measure.title,
    Units: measure.unit,
    ...correctionFields(plan),
    Protocol: storedProtocol(plan.protocol),
    Denoised: plan.protocol.denoise === 'on',
    Choices: plan.choices,
    RealignedFrames: plan.motion?.realigned.map((index) => index + 1),
    Registrations: plan.registrations,
    NormalDatabase: plan.normals && `${plan.normals.name}: ${controlsInWords(plan.normals)}`,
    FittedFrames: plan.frameIndices.map((index) => index + 1),
    Problems: plan.problems.map(withoutFileName).map(withWordedRemedy),
    SoftwareName: 'Voxkin',
    SoftwareVersion: version,
    Sources: sources.map(({ Name, URI }) => URI ?? Name),
    SourceChecksums: sources.map(({ Name, SHA256 }) => ({ Name, SHA256 })),
  };
}

/** What lies beside the table of curves, so that it reads back as it was fitted. */
export const curvesSidecar = ({ unit, setup, protocol }: Plan) => ({
  ...correctionFields({ protocol }),
  Units: unit ?? undefined,
  RadionuclideHalfLife: setup.halfLifeMin ? 60 * setup.halfLifeMin : undefined,
  InjectionStart: 0,
  ImageDecayCorrected: true,
  ImageDecayCorrectionTime: 0,
});

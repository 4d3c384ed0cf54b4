// What can be told of a series that was found, before anyone has looked at it.
import { checkAcquisition } from '#shared/acquisition/timing';
import { companionKind, type Candidate, type Inspection } from '#shared/contract/ipc/import';
import type { SeriesSummary } from '#shared/contract/ipc/records';
import type { Fault } from '#shared/contract/remedy';

export const faultsOf = ({ problems }: Candidate) => problems.filter(({ severity }) => severity === 'error');

export const isReadable = (candidate: Candidate) => !faultsOf(candidate).length;

export const isPet = ({ modality, frameCount }: Candidate) =>
  modality === 'PT' || (modality === null && frameCount > 1);

export const kindOf = (candidate: Candidate) => (isPet(candidate) ? 'dynamic' : 'anatomy');

/** Whether the PET scans are of more than one patient, or of more than one day. */
export function areSeveralStudies(candidates: readonly Candidate[]): boolean {
  const sessionOf = ({ studyDate, description }: Candidate) =>
    studyDate || /_ses-[^_]+/.exec(description)?.[0];
  return new Set(candidates.filter(isPet).map((scan) => [scan.owner.key, sessionOf(scan)].join())).size > 1;
}

const ANATOMY_NAME = /(^|[_-])(t1w?|t2w?|flair|mprage|ct)([_.-])/i;
/** Of BIDS: a fitted map, and a series of MR volumes. */
const NOT_A_SCAN = /_(mimap|bold|dwi|asl|epi)\./i;
const FEWEST_ANATOMY_SLICES = 10;

/** Why a series is not ticked at first. Empty if it is. `own` are all that were found of its patient. */
export function whyLeftOut(
  candidate: Candidate,
  own: readonly Candidate[],
  library: readonly Pick<SeriesSummary, 'patient'>[],
): string {
  const { patient, description, modality, size } = candidate;
  if (!patient && NOT_A_SCAN.test(description)) return 'Its name says that it is no PET scan.';
  if (isPet(candidate)) return '';
  const isAnatomy = modality ? modality === 'MR' || modality === 'CT' : ANATOMY_NAME.test(description);
  if (!isAnatomy) return 'Nothing says that it is a PET, MR or CT image.';
  if (size[2] < FEWEST_ANATOMY_SLICES) return 'Too few slices to show a head.';
  const isInLibrary = library.some(
    (known) =>
      patient?.id &&
      (['id', 'name', 'birthDate'] as const).every((key) => known.patient[key] === patient[key]),
  );
  return own.some(isPet) || isInLibrary ? '' : 'No PET scan of this patient was found.';
}

/** What only a person can settle of a PET scan. */
export function causesToSetAside({ header, companions }: Inspection): Fault[] {
  const questions = checkAcquisition(header.acquisition, header.frameCount).filter(
    ({ severity, repair }) => severity === 'error' || repair,
  );
  const labelImages = companions.filter(({ name }) => companionKind(name) === 'labels');
  const ofLabels =
    labelImages.length > 1 ? [{ message: 'Several label images lie beside it. Choose which to take.' }] : [];
  return [...questions, ...ofLabels];
}

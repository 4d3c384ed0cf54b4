import type { Motion } from '../contract/motion';
import { InputError, type Problem } from '../contract/problem';
import { REGISTRATION_TITLES, type RegistrationRecord } from '../contract/registration';
import type { Remedy } from '../contract/remedy';
import type { Quality } from '../registration/quality';

type Kind = RegistrationRecord['kind'];

export const recordOf = (kind: Kind, { verdict, score, faults }: Quality<unknown>): RegistrationRecord => ({
  kind,
  verdict,
  score,
  faults: faults.map(({ message }) => message),
});

const FAILURES: Record<Kind, { cause: string; remedy: Remedy }> = {
  anatomy: {
    cause: 'The anatomical image could not be registered to the scan.',
    remedy: { id: 'check-anatomy' },
  },
  'atlas-on-anatomy': {
    cause: 'The atlas could not be laid on the anatomical image.',
    remedy: { id: 'give-regions' },
  },
  'atlas-on-scan': { cause: 'The atlas could not be laid on the scan.', remedy: { id: 'give-regions' } },
  'other-scan': {
    cause: 'The two scans could not be registered, and may be of two people.',
    remedy: { id: 'give-regions' },
  },
  labels: { cause: 'The regions do not fit the head in this scan.', remedy: { id: 'register-labels' } },
};

/** A registration that failed never becomes a map. */
export function refuseFailure({ kind, verdict, faults }: RegistrationRecord): void {
  if (verdict !== 'failed') return;
  const { cause, remedy } = FAILURES[kind];
  throw new InputError(`${cause} ${faults[0]}`, { code: 'registration-failed', remedy });
}

/** For regions that were registered to the resting pose. Only frames that are not realigned can lie in another. */
export function refuseOtherPose(motion: Motion | string): void {
  if (typeof motion === 'string' || !motion.fromResting) return;
  throw new InputError(
    'The regions were registered to the pose in which the head lay longest, and the fitted frames lie in another.',
    { code: 'regions-in-other-pose', remedy: { id: 'correct-motion' } },
  );
}

/** Each key names a patient, where one is known. `what` starts the sentence: "The anatomical image". */
export function refuseOtherPatient(
  ofScan: string | undefined,
  ofOther: string | undefined,
  what: string,
): void {
  if (!ofScan || !ofOther || ofScan === ofOther) return;
  throw new InputError(`${what} has another patient ID than the scan.`, { code: 'other-patient' });
}

export const unregisteredCtFinding = ({ faults }: RegistrationRecord): Problem => ({
  severity: 'warning',
  code: 'ct-not-registered',
  message: `The CT image could not be registered to the scan, and is left out. It would only have been shown, so no result depends on it. ${faults[0]}`,
});

export function registrationFindings(records: readonly RegistrationRecord[]): Problem[] {
  return records.flatMap(({ kind, verdict, score, faults }): Problem[] => {
    const summary = `${REGISTRATION_TITLES[kind]}: ${verdict}, with a score of ${score.toFixed(2)}.`;
    if (verdict === 'good')
      return kind === 'labels' ? [] : [{ severity: 'note', code: 'registered', message: summary }];
    const message = `${summary} ${faults.join(' ')} Look at the outlines before you trust the result.`;
    return kind === 'labels'
      ? [{ severity: 'warning', code: 'labels-doubtful', message, remedy: FAILURES.labels.remedy }]
      : [{ severity: 'warning', code: 'registration-doubtful', message }];
  });
}

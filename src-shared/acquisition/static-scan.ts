// A static scan shows uptake at one time. A ratio of two of its regions needs no clock and no decay
// correction, so what a dynamic scan is refused for only narrows what a static one can give.
import type { Acquisition } from '../contract/acquisition';
import type { Problem } from '../contract/problem';
import { sum } from '../numerics/vectors';
import { decayProblems } from './decay-scale';
import { errorOf, frameListProblem, ROUNDING_SEC } from './frame-checks';

/** Late frames start after this long, and after this share of the time from the injection to their end. */
const LATE = { sec: 600, share: 0.4 };
/** Clinics seldom take a static scan in more. */
export const MOST_STATIC_FRAMES = 8;
/** Without an injection time, frames pass for late if they are as few, as even and as long as clinics take them. */
const UNTIMED = { shortestFrameSec: 120, longestSec: 1800 };
const STAND_IN_DURATION_SEC = 60;

/** One frame, or a few that were taken long after the injection. */
export function isStaticScan(acquisition: Acquisition, frameCount: number): boolean {
  if (frameCount === 1) return true;
  if (frameListProblem(acquisition, frameCount)) return false;
  const { startSec, durationSec, injectionSec } = acquisition;
  if (injectionSec === null) {
    const isEven = durationSec.every((length) => Math.abs(length - durationSec[0]) <= 2 * ROUNDING_SEC);
    const isBrief = frameCount <= MOST_STATIC_FRAMES && sum(durationSec) <= UNTIMED.longestSec + frameCount;
    return isEven && isBrief && durationSec[0] >= UNTIMED.shortestFrameSec;
  }
  const waitSec = startSec[0] - injectionSec;
  const endSec = startSec.at(-1)! + durationSec.at(-1)! - injectionSec;
  return waitSec >= LATE.sec && waitSec >= LATE.share * endSec;
}

export interface StoodIn {
  acquisition: Acquisition;
  /** What would have stopped a dynamic scan. With any, only the ratios of the values are known. */
  doubts: Problem[];
  /** False where the frames' times are stand-ins, or do not count from the injection. */
  isTimed: boolean;
}

function clockDoubt(acquisition: Acquisition, frameCount: number): Problem | null {
  const { startSec, durationSec, injectionSec, whyMissing } = acquisition;
  if (frameCount > 1) return null;
  if (!startSec.length || !durationSec[0])
    return errorOf('no-timing', whyMissing?.frames ?? 'The start and length of the frame are not known.', {
      id: 'give-frames',
    });
  if (injectionSec === null || startSec[0] + durationSec[0] / 2 > injectionSec) return null;
  const remedy = { id: 'give-injection', hasSidecar: !acquisition.scanner } as const;
  return errorOf('no-injection', 'The stated time of injection is after the scan.', remedy);
}

/** Fills in what a static scan's files leave open, so that it can be shown and its ratios taken. Other scans stay as they are. */
export function withStandIns(given: Acquisition, frameCount: number): StoodIn {
  // Lists of another length than the image's are a contradiction, and no gap to fill.
  const listsTooMany = Math.max(given.startSec.length, given.durationSec.length) > frameCount;
  if (listsTooMany || !isStaticScan(given, frameCount))
    return { acquisition: given, doubts: [], isTimed: true };

  const acquisition = { ...given };
  const ofClock = clockDoubt(given, frameCount);
  if (frameCount === 1) {
    acquisition.startSec = [given.startSec[0] ?? 0];
    acquisition.durationSec = [given.durationSec[0] || STAND_IN_DURATION_SEC];
  }
  const isTimed = !ofClock && given.injectionSec !== null;
  if (!isTimed) acquisition.injectionSec = acquisition.startSec[0];
  if (decayProblems(acquisition).some(({ severity }) => severity === 'error')) {
    acquisition.decay = { correctedToSec: acquisition.injectionSec };
    acquisition.decayConflict = undefined;
    acquisition.nuclideConflict = undefined;
  }
  const ofDecay = decayProblems(given).filter(({ severity }) => severity === 'error');
  return { acquisition, doubts: [...(ofClock ? [ofClock] : []), ...ofDecay], isTimed };
}

/** A doubt, while no fit has needed what it is about. */
export const asRatiosOnly = (doubt: Problem): Problem => ({
  ...doubt,
  severity: 'note',
  message: `${doubt.message} SUVR does not depend on it.`,
});

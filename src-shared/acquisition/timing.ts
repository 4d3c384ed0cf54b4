import type { Acquisition } from '../contract/acquisition';
import { refuseErrors, type Problem } from '../contract/problem';
import type { ScanProtocol } from '../contract/protocol';
import type { ScanEdits } from '../contract/scan-edits';
import { counted, listed } from '../text/format';
import { describeClock } from './clock-notes';
import { applyCorrections, correctionNotes } from './corrections';
import { asWarning, calibrationDoubt, decayProblems, scaleToInjection } from './decay-scale';
import { errorOf, frameListProblem, ROUNDING_SEC, sequenceProblems } from './frame-checks';
import { makeFrames, type Frames } from './frames';
import { openQuestions } from './open-questions';
import { asRatiosOnly, isStaticScan, withStandIns } from './static-scan';

export { applyCorrections, scaleToInjection };

/** What of a protocol and a scan's edits decides which frames are fitted, and when they were taken. */
export type TimingSettings = Pick<ScanProtocol, 'endMin'> & Pick<ScanEdits, 'excludeFrames' | 'corrections'>;
export type FrameSelection = Omit<TimingSettings, 'corrections'>;

export const timingSettingsOf = ({ endMin, edits }: ScanProtocol): TimingSettings => ({
  endMin,
  excludeFrames: edits.excludeFrames,
  corrections: edits.corrections,
});

export const everyFrame = (corrections: ScanEdits['corrections']): TimingSettings => ({
  corrections,
  excludeFrames: [],
  endMin: null,
});

const ALL_FRAMES: FrameSelection = { excludeFrames: [], endMin: null };

export interface Timing {
  frames: Frames;
  /** For each of `frames`, its index in the file. */
  frameIndices: number[];
  /** What each of those frames is multiplied by to be decay-corrected to injection. */
  decayScale: number[];
  /** Set where that holds only up to a constant factor, which an input from outside the scan cannot accept. */
  decayDoubt: Problem | null;
  /** After the user's corrections, and with all its frames. */
  acquisition: Acquisition;
  /** One frame, or a few late ones. */
  isStatic: boolean;
  /** False for a static scan whose time after injection is not known: `frames` then count from its start. */
  isTimed: boolean;
  injectionSec: number;
  halfLifeMin: number | null;
  unit: string | null;
  /** An error here is one of `openQuestions`: the scan can be shown, but not fitted. */
  problems: Problem[];
}

/** The indices of the frames that lie after the injection, end in time, and are not excluded. */
function keptFrames(acquisition: Acquisition, { excludeFrames, endMin }: FrameSelection): number[] {
  const { startSec, durationSec } = acquisition;
  const injectionSec = acquisition.injectionSec ?? startSec[0];
  const latestSec = injectionSec + 60 * (endMin ?? Infinity) + ROUNDING_SEC;
  return [...startSec.keys()].filter(
    (i) =>
      durationSec[i] > 0 &&
      startSec[i] + durationSec[i] / 2 > injectionSec &&
      startSec[i] + durationSec[i] <= latestSec &&
      !excludeFrames.includes(i + 1),
  );
}

/** The problems of an acquisition's timing, of which any error leaves it without usable frames. */
export function timingProblems(
  acquisition: Acquisition,
  frameCount: number,
  selection = ALL_FRAMES,
): Problem[] {
  const unusable = frameListProblem(acquisition, frameCount);
  if (unusable) return [unusable, ...decayProblems(acquisition)];

  const kept = keptFrames(acquisition, selection);
  const problems = [...sequenceProblems(acquisition, kept), ...decayProblems(acquisition)];
  const unknown = selection.excludeFrames.filter((frame) => frame > frameCount);
  if (unknown.length) {
    const message = `Frame ${listed(unknown)} cannot be excluded: the scan has ${counted(frameCount, 'frame')}.`;
    problems.push(errorOf('no-such-frame', message));
  }
  if (!kept.length)
    problems.push(errorOf('no-frames', 'No frame lies between the injection and the end time.'));
  const early = frameCount - keptFrames(acquisition, ALL_FRAMES).length;
  if (early) {
    const message = `Left out, as before the injection or of zero length: ${counted(early, 'frame')}.`;
    problems.push({ severity: 'note', code: 'frames-before-injection', message });
  }
  return problems;
}

/** Every problem of an acquisition, after corrections. */
export function checkAcquisition(
  corrected: Acquisition,
  frameCount: number,
  selection = ALL_FRAMES,
): Problem[] {
  const { acquisition, doubts } = withStandIns(corrected, frameCount);
  const questions = frameListProblem(acquisition, frameCount) ? [] : openQuestions(acquisition);
  const startsInDoubt = questions.some(({ code }) => code === 'frame-starts');
  const others = timingProblems(acquisition, frameCount, selection);
  const doubt = calibrationDoubt(acquisition);
  return [
    ...questions,
    ...others.filter(({ code }) => !(startsInDoubt && code === 'gap')),
    ...doubts.map(asRatiosOnly),
    ...(doubt ? [asWarning(doubt)] : []),
    ...(acquisition.remarks ?? []),
  ];
}

/** What each of a file's frames is multiplied by to be shown, and its length. */
export function frameScales(asRead: Acquisition, frameCount: number, corrections: ScanEdits['corrections']) {
  const { acquisition } = withStandIns(applyCorrections(asRead, corrections), frameCount);
  return { scale: scaleToInjection(acquisition).scale, durationSec: acquisition.durationSec };
}

/**
 * The one place where a file's seconds become the minutes after injection that methods use. Takes the
 * acquisition as read, applies the user's corrections, and throws where that leaves no usable frames.
 */
export function resolveTiming(asRead: Acquisition, frameCount: number, settings: TimingSettings): Timing {
  const corrected = applyCorrections(asRead, settings.corrections);
  const problems = checkAcquisition(corrected, frameCount, settings);
  const { acquisition, doubts, isTimed } = withStandIns(corrected, frameCount);
  const isUnusable = timingProblems(acquisition, frameCount, settings).some(
    ({ severity }) => severity === 'error',
  );
  if (isUnusable) refuseErrors(problems);
  if (!doubts.length)
    problems.push({ severity: 'note', code: 'scan-clock', message: describeClock('The scan', acquisition) });
  problems.push(...correctionNotes(settings.corrections));

  const { startSec, durationSec, halfLifeSec, unit } = acquisition;
  const injectionSec = acquisition.injectionSec!;
  const { scale, doubt } = scaleToInjection(acquisition);
  const frameIndices = keptFrames(acquisition, settings);
  // A frame that spans the injection gathered all its counts after it, so it is cut there and scaled up.
  const fromSec = frameIndices.map((i) => Math.max(startSec[i] - injectionSec, 0));
  const lengthSec = frameIndices.map((i) => durationSec[i] - Math.max(injectionSec - startSec[i], 0));
  return {
    frames: makeFrames(
      fromSec.map((seconds) => seconds / 60),
      lengthSec.map((seconds) => seconds / 60),
    ),
    frameIndices,
    decayScale: frameIndices.map((i, at) => (scale[i] * durationSec[i]) / lengthSec[at]),
    decayDoubt: doubts[0] ?? doubt,
    acquisition: corrected,
    isStatic: isStaticScan(corrected, frameCount),
    isTimed,
    injectionSec,
    halfLifeMin: halfLifeSec ? halfLifeSec / 60 : null,
    unit,
    problems,
  };
}

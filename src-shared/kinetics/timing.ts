import type { Acquisition, Corrections } from '../contract/acquisition';
import { InputError, refuseErrors, type Problem } from '../contract/problem';
import type { Protocol } from '../contract/protocol';
import { counted, listed } from '../format';
import { errorOf, frameListProblem, ROUNDING_SEC, sequenceProblems } from './frame-checks';
import { makeFrames, type Frames } from './frames';
import { decayFactor, HALF_LIFE_SEC, parseNuclide } from './nuclides';

export type FrameSelection = Pick<Protocol, 'excludeFrames' | 'endMin'>;
const ALL_FRAMES: FrameSelection = { excludeFrames: [], endMin: null };

export interface Timing {
  frames: Frames;
  /** For each of `frames`, its index in the file. */
  frameIndices: number[];
  /** What each of those frames is multiplied by to be decay-corrected to injection. */
  decayScale: number[];
  /** Set where that holds only up to a constant factor, which an input from outside the scan cannot accept. */
  decayDoubt: string | null;
  storedUncorrected: boolean;
  injectionSec: number;
  halfLifeMin: number | null;
  unit: string | null;
  problems: Problem[];
}

const NO_NUCLIDE = 'the nuclide is not known. Give it with --nuclide, or as TracerRadionuclide in the .json.';

export function applyCorrections(acquisition: Acquisition, corrections: Corrections): Acquisition {
  const { decay, nuclide, durationsAreEndTimes } = corrections;
  const startSec = corrections.startSec ?? acquisition.startSec;
  const listedSec = corrections.durationSec ?? acquisition.durationSec;
  const corrected: Acquisition = {
    ...acquisition,
    startSec,
    durationSec: durationsAreEndTimes ? listedSec.map((end, i) => end - startSec[i]) : listedSec,
    injectionSec: corrections.injectionSec ?? acquisition.injectionSec,
    unit: corrections.unit ?? acquisition.unit,
  };
  const asRead = acquisition.decay;
  if (asRead !== 'none' && asRead?.inferredFrom && corrected.injectionSec !== acquisition.injectionSec) {
    corrected.decay = {
      ...asRead,
      correctedToSec: asRead.inferredFrom === 'injection' ? corrected.injectionSec : null,
    };
  }
  if (decay === 'none') corrected.decay = 'none';
  if (decay === 'injection') corrected.decay = { correctedToSec: corrected.injectionSec };
  if (decay === 'scan-start') corrected.decay = { correctedToSec: startSec[0] ?? null };
  if (nuclide !== undefined) {
    corrected.nuclide = parseNuclide(nuclide);
    if (!corrected.nuclide) {
      throw new InputError(
        `The nuclide "${nuclide}" is not one of ${Object.keys(HALF_LIFE_SEC).join(', ')}.`,
      );
    }
    corrected.halfLifeSec = HALF_LIFE_SEC[corrected.nuclide];
  }
  return corrected;
}

/** A protocol can bring another scan's corrections along, so they are always spelled out. */
function correctionNotes({
  startSec,
  durationSec,
  durationsAreEndTimes,
  injectionSec,
  decay,
  nuclide,
  unit,
}: Corrections): Problem[] {
  const changes = [
    (startSec || durationSec) && 'the frame times',
    durationsAreEndTimes && 'durations read as end times',
    injectionSec !== undefined && `injection at ${injectionSec} s`,
    decay && (decay === 'none' ? 'no decay correction' : `decay-corrected to the ${decay.replace('-', ' ')}`),
    nuclide && `nuclide ${nuclide}`,
    unit && `unit ${unit}`,
  ].filter(Boolean);
  const message = `Set by the user, in place of what the files say: ${changes.join('; ')}.`;
  return changes.length ? [{ severity: 'note', code: 'corrected', message }] : [];
}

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

/** What stands in the way of correcting to injection. */
export function decayProblems({ injectionSec, decay, halfLifeSec }: Acquisition): Problem[] {
  const problems: Problem[] = [];
  if (injectionSec === null) {
    const message =
      'The time of injection is not known. Give it with --injection-start, or as InjectionStart in the .json, in seconds on the clock of the frame times.';
    problems.push(errorOf('no-injection', message));
  }
  if (decay === null) {
    const message =
      'It is not known whether the scan is decay-corrected. Say so with --decay, or as ImageDecayCorrected in the .json.';
    problems.push(errorOf('no-decay-state', message));
  } else if (decay === 'none' && !halfLifeSec) {
    problems.push(errorOf('no-nuclide', `The scan is not decay-corrected, and ${NO_NUCLIDE}`));
  }
  return problems;
}

/** Every problem of an acquisition's timing, after corrections. */
export function checkAcquisition(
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

/** For every frame in the file, the factor that corrects it to injection; see `Timing.decayDoubt`. */
export function scaleToInjection(acquisition: Acquisition): { scale: number[]; doubt: string | null } {
  refuseErrors(decayProblems(acquisition));
  const { startSec, durationSec, decay, halfLifeSec } = acquisition;
  const injectionSec = acquisition.injectionSec!;
  const constant = (factor: number, doubt: string | null) => ({ scale: startSec.map(() => factor), doubt });
  if (decay === 'none') {
    const scale = startSec.map((start, i) => decayFactor(start - injectionSec, durationSec[i], halfLifeSec!));
    return { scale, doubt: null };
  }
  const { correctedToSec } = decay!;
  if (correctedToSec === null) {
    return constant(
      1,
      'The time to which the scan is decay-corrected is not known. Give it with --decay, or as ImageDecayCorrectionTime in the .json.',
    );
  }
  if (correctedToSec === injectionSec) return constant(1, null);
  if (!halfLifeSec) return constant(1, `The scan is not decay-corrected to the injection, and ${NO_NUCLIDE}`);
  return constant(decayFactor(correctedToSec - injectionSec, 0, halfLifeSec), null);
}

/** The one place where a file's seconds become the minutes after injection that methods use. */
export function resolveTiming(
  asRead: Acquisition,
  frameCount: number,
  protocol: FrameSelection & Pick<Protocol, 'corrections'>,
): Timing {
  const acquisition = applyCorrections(asRead, protocol.corrections);
  const problems = checkAcquisition(acquisition, frameCount, protocol);
  refuseErrors(problems);
  problems.push(...correctionNotes(protocol.corrections));

  const { startSec, durationSec, halfLifeSec, unit } = acquisition;
  const injectionSec = acquisition.injectionSec!;
  const { scale, doubt } = scaleToInjection(acquisition);
  const frameIndices = keptFrames(acquisition, protocol);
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
    decayDoubt: doubt,
    storedUncorrected: acquisition.decay === 'none',
    injectionSec,
    halfLifeMin: halfLifeSec ? halfLifeSec / 60 : null,
    unit,
    problems,
  };
}

import type { Acquisition, Corrections } from '../contract/acquisition';
import { InputError, type Problem } from '../contract/problem';
import { settleDecay, withDecay } from './decay-evidence';
import { endToEnd } from './frame-scheme';
import { HALF_LIFE_SEC, parseNuclide } from './nuclides';

function correctFrames(acquisition: Acquisition, corrections: Corrections): Acquisition {
  const { frameStarts, durationsAreEndTimes } = corrections;
  const listedStarts = corrections.startSec ?? acquisition.startSec;
  const listedLengths = corrections.durationSec ?? acquisition.durationSec;
  const durationSec = durationsAreEndTimes
    ? listedLengths.map((end, i) => end - listedStarts[i])
    : listedLengths;
  const startSec = {
    'as-listed': () => listedStarts,
    'end-to-end': () => endToEnd(listedStarts[0] ?? 0, durationSec),
    'mid-times': () => listedStarts.map((mid, i) => mid - durationSec[i] / 2),
    'end-times': () => listedStarts.map((end, i) => end - durationSec[i]),
  }[frameStarts ?? 'as-listed']();
  return { ...acquisition, startSec, durationSec, ...(frameStarts && { startsConfirmed: true }) };
}

function correctNuclide(acquisition: Acquisition, { nuclide: given }: Corrections): Acquisition {
  if (given === undefined) return acquisition;
  const nuclide = parseNuclide(given);
  if (!nuclide) {
    throw new InputError(`The nuclide "${given}" is not one of ${Object.keys(HALF_LIFE_SEC).join(', ')}.`);
  }
  return { ...acquisition, nuclide, halfLifeSec: HALF_LIFE_SEC[nuclide], nuclideConflict: undefined };
}

function correctValues(acquisition: Acquisition, { unit, counts, calibration }: Corrections): Acquisition {
  const corrected = { ...acquisition };
  if (counts) {
    corrected.valuesAreTotals = counts === 'totals';
    corrected.unit = 'counts/s';
  }
  if (unit !== undefined) corrected.unit = unit;
  if (calibration && acquisition.doubtfulCalibration) {
    corrected.doubtfulCalibration = { ...acquisition.doubtfulCalibration, choice: calibration };
  }
  return corrected;
}

function correctFacts(acquisition: Acquisition, corrections: Corrections): Acquisition {
  const corrected = { ...acquisition, tracer: corrections.tracer ?? acquisition.tracer };
  for (const key of ['doseMbq', 'weightKg', 'ageYears'] as const)
    if (corrections[key] !== undefined) corrected[key] = corrections[key];
  return corrected;
}

function correctDecay(
  acquisition: Acquisition,
  given: Corrections['decay'],
  injectionMoved: boolean,
): Acquisition {
  const { decay, decayEvidence, injectionSec, startSec } = acquisition;
  if (given !== undefined) {
    const moments = { injection: injectionSec, 'scan-start': startSec[0] ?? null };
    const stated =
      given === 'none' ? given : { correctedToSec: typeof given === 'number' ? given : moments[given] };
    return { ...acquisition, decay: stated, decayConflict: undefined, decayEvidence: undefined };
  }
  if (decayEvidence) return withDecay(acquisition, decayEvidence, settleDecay(decayEvidence, acquisition));
  if (decay === 'none' || !decay?.inferredFrom || !injectionMoved) return acquisition;
  const correctedToSec = decay.inferredFrom === 'injection' ? injectionSec : null;
  return { ...acquisition, decay: { ...decay, correctedToSec } };
}

/** The acquisition with the user's word in place of the file's. Nothing is checked here: `checkAcquisition` does that. */
export function applyCorrections(asRead: Acquisition, corrections: Corrections): Acquisition {
  const injectionSec = corrections.injectionSec ?? asRead.injectionSec;
  let acquisition = correctFrames({ ...asRead, injectionSec }, corrections);
  acquisition = correctNuclide(acquisition, corrections);
  acquisition = correctValues(acquisition, corrections);
  acquisition = correctFacts(acquisition, corrections);
  return correctDecay(acquisition, corrections.decay, injectionSec !== asRead.injectionSec);
}

function decayWords(decay: NonNullable<Corrections['decay']>): string {
  if (decay === 'none') return 'no decay correction';
  return `decay-corrected to ${typeof decay === 'number' ? `${decay} s` : `the ${decay.replace('-', ' ')}`}`;
}

const FRAME_STARTS = {
  'end-to-end': 'frames laid end to end',
  'mid-times': 'starts read as mid-times',
  'end-times': 'starts read as end times',
  'as-listed': 'starts confirmed as listed',
};

/** A protocol can bring another scan's corrections along, so they are always spelled out. */
export function correctionNotes(corrections: Corrections): Problem[] {
  const { startSec, durationSec, durationsAreEndTimes, frameStarts, injectionSec, decay } = corrections;
  const { nuclide, unit, counts, calibration, secondRunStartSec, secondRunDecay } = corrections;
  const { tracer, doseMbq, weightKg, ageYears } = corrections;
  const changes = [
    (startSec || durationSec) && 'the frame times',
    durationsAreEndTimes && 'durations read as end times',
    frameStarts && FRAME_STARTS[frameStarts],
    injectionSec !== undefined && `injection at ${injectionSec} s`,
    decay !== undefined && decayWords(decay),
    nuclide && `nuclide ${nuclide}`,
    unit && `unit ${unit}`,
    tracer && `tracer ${tracer}`,
    doseMbq && `dose ${doseMbq} MBq`,
    weightKg && `weight ${weightKg} kg`,
    ageYears !== undefined && `age ${ageYears} years`,
    counts && (counts === 'totals' ? "counts divided by each frame's length" : 'counts read as rates'),
    calibration && `calibration factor ${calibration === 'apply' ? 'applied' : 'skipped'}`,
    secondRunStartSec !== undefined && `second run from ${secondRunStartSec} s after injection`,
    secondRunDecay !== undefined && `second run: ${decayWords(secondRunDecay)}`,
  ].filter(Boolean);
  const message = `Set by the user, in place of what the files say: ${changes.join('; ')}.`;
  return changes.length ? [{ severity: 'note', code: 'corrected', message }] : [];
}

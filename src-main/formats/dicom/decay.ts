import type { Problem } from '#shared/contract/problem';
import { decayToleranceSec, impliedDecayReference, type FactoredFrame } from '../decay-reference';
import type { Attributes } from './attributes';
import { DAY_SEC, parseDate, parseDateTime, parseTime } from './clock';
import { meanTimeSec } from './frame-starts';
import type { Slice } from './slices';

const CLOCK_ROUNDING_SEC = 1;

export function seriesMoment(image: Attributes): number | null {
  const timeSec = parseTime(image.code('SeriesTime'));
  return timeSec === null
    ? null
    : (parseDate(image.code('SeriesDate') || image.code('StudyDate')) ?? 0) + timeSec;
}

/** The start of the scan, whose first image is `first` and started at `firstSec`. */
export function scanStart(image: Attributes, first: Slice, firstSec: number, halfLifeSec: number | null) {
  const isGe = /^GE/i.test(image.code('Manufacturer'));
  const stated = [isGe ? parseDateTime(image.code('GeScanDateTime'), '') : null, seriesMoment(image)];
  // Reprocessing rewrites SeriesTime, which then lies after the acquisition.
  const isPlausible = (sec: number | null) =>
    sec !== null && sec <= firstSec + CLOCK_ROUNDING_SEC && sec > firstSec - DAY_SEC / 2;
  const intoFrameSec = isGe ? 0 : meanTimeSec(first.durationSec ?? 0, halfLifeSec);
  const elapsedSec = (first.referenceSec ?? 0) - intoFrameSec;
  return stated.find(isPlausible) ?? firstSec - (elapsedSec > CLOCK_ROUNDING_SEC ? elapsedSec : 0);
}

export interface DecayEvidence {
  frames: FactoredFrame[];
  scanStartSec: number;
  injectionSec: number | null;
  halfLifeSec: number | null;
}

export interface DecayState {
  /** The moment to which the values are corrected. Null where that is unknown. */
  reference: number | 'none' | null;
  /** True where more than the time of the series says so. */
  confirmed: boolean;
}

function correctedToStart(evidence: DecayEvidence, problems: Problem[]): DecayState {
  const { frames, scanStartSec, injectionSec, halfLifeSec } = evidence;
  const implied = halfLifeSec ? impliedDecayReference(frames, halfLifeSec) : 'unstated';
  if (!halfLifeSec || implied === 'unstated') return { reference: scanStartSec, confirmed: false };
  const toleranceSec = decayToleranceSec(halfLifeSec);
  if (implied === 'inconsistent' || implied > frames[0].startSec + toleranceSec) {
    const message =
      "The frames' decay factors do not fit a correction to the start of the scan, which the files declare. " +
      'Check how the series was reconstructed.';
    problems.push({ severity: 'warning', code: 'dicom-decay-factors', message });
    // Factors that leave out most of the scan's decay contradict the declaration, rather than rounding it.
    const [first, last] = [frames[0], frames[frames.length - 1]];
    const coveredSec = halfLifeSec * Math.log2((last.decayFactor ?? NaN) / (first.decayFactor ?? NaN));
    const spanSec = last.startSec - first.startSec + (last.durationSec - first.durationSec) / 2;
    const isContradicted = coveredSec < spanSec / 2;
    return { reference: isContradicted ? null : scanStartSec, confirmed: isContradicted };
  }
  const known = [scanStartSec, frames[0].startSec, injectionSec ?? NaN];
  const reference = known.find((sec) => Math.abs(sec - implied) <= toleranceSec) ?? implied;
  if (reference !== scanStartSec) {
    const message =
      'The decay factors show a correction to another moment than the time of the series. ' +
      'The moment that they show is used.';
    problems.push({ severity: 'note', code: 'dicom-decay-reference', message });
  }
  return { reference, confirmed: true };
}

export function decayStateOf(image: Attributes, evidence: DecayEvidence, problems: Problem[]): DecayState {
  const stated = (reference: DecayState['reference']) => ({ reference, confirmed: true });
  const enhanced = image.code('DecayCorrected');
  const classic = image.code('DecayCorrection');
  if (enhanced === 'NO') return stated('none');
  const enhancedSec = parseDateTime(
    image.code('DecayCorrectionDateTime'),
    image.code('TimezoneOffsetFromUTC'),
  );
  if (enhancedSec !== null) return stated(enhancedSec);

  const corrections = image.code('CorrectedImage');
  if (classic && corrections && corrections.includes('DECY') === (classic === 'NONE')) {
    const message = `DecayCorrection is ${classic}, but CorrectedImage says the opposite. State the decay correction.`;
    problems.push({ severity: 'warning', code: 'dicom-decay-conflict', message });
    return stated(null);
  }
  if (classic === 'START') return correctedToStart(evidence, problems);
  return stated(classic === 'ADMIN' ? evidence.injectionSec : classic === 'NONE' ? 'none' : null);
}

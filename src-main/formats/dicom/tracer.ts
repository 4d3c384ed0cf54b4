import type { Problem } from '#shared/contract/problem';
import { parseNuclide, settleNuclide } from '#shared/acquisition/nuclides';
import { doseInMbq } from '#shared/acquisition/units';
import type { Attributes } from './attributes';
import { DAY_SEC, onNearestDay, parseDateTime, parseTime } from './clock';
import { localMoment, localZoneSec } from './local-time';

const doseOf = (image: Attributes): Attributes | undefined =>
  image.items('RadiopharmaceuticalInformationSequence')[0];

export function tracerOf(image: Attributes) {
  const dose = doseOf(image);
  const meaning = (sequence: 'RadionuclideCodeSequence' | 'RadiopharmaceuticalCodeSequence') =>
    dose?.items(sequence)[0]?.text('CodeMeaning') ?? '';
  const stated = dose?.number('RadionuclideHalfLife') ?? 0;
  // Older Siemens systems name it twice, as `F^18^[^18^Fluorine]`.
  const named = parseNuclide(meaning('RadionuclideCodeSequence').replace(/(?<=.)\[.*/, ''));
  return {
    ...settleNuclide(named, stated >= 1 && Number.isFinite(stated) ? stated : null),
    tracer: dose?.text('Radiopharmaceutical') || meaning('RadiopharmaceuticalCodeSequence') || null,
    doseMbq: doseInMbq(dose?.number('RadionuclideTotalDose')),
  };
}

/**
 * Why the injection cannot be placed, where it is in UTC and the scan is on a clock of unknown zone. Within
 * a quarter of an hour of the scan's start, that zone can only be UTC too.
 */
export function injectionZoneDoubt(image: Attributes, scanSec: number): string | null {
  const dated = parseDateTime(doseOf(image)?.code('RadiopharmaceuticalStartDateTime') ?? '');
  if (dated?.zoneSec !== 0 || localZoneSec(image) !== null) return null;
  const apartMin = Math.abs(onNearestDay(dated.wallSec, scanSec) - scanSec) / 60;
  if (apartMin < 15) return null;
  return `The time of injection is in UTC, ${Math.round(apartMin)} min from the scan's, whose time zone (0008,0201) is not stated.`;
}

/** The moment of injection, for a scan that started at `scanSec`. */
export function injectionOf(image: Attributes, scanSec: number, problems: Problem[]): number | null {
  const dose = doseOf(image);
  if (!dose || injectionZoneDoubt(image, scanSec)) return null;
  const dated = localMoment(image, 'RadiopharmaceuticalStartDateTime', dose);
  if (dated === null) {
    const timeSec = parseTime(dose.code('RadiopharmaceuticalStartTime'));
    // The nearest day, not the last: an injection may follow the start of the scan by seconds.
    return timeSec === null ? null : onNearestDay(timeSec, scanSec);
  }
  const longestWaitSec = Math.max(DAY_SEC / 2, 10 * (tracerOf(image).halfLifeSec ?? Infinity));
  if (dated < scanSec + DAY_SEC / 2 && dated > scanSec - longestWaitSec) return dated;
  const message =
    'The date of injection does not fit the date of the scan, as happens when only some dates are ' +
    'anonymised. Its time of day is used, on the day nearest to the scan.';
  problems.push({ severity: 'warning', code: 'dicom-injection-date', message });
  return onNearestDay(dated, scanSec);
}

import type { Problem } from '#shared/contract/problem';
import { HALF_LIFE_SEC, nuclideOfHalfLife, parseNuclide } from '#shared/kinetics/nuclides';
import type { Attributes } from './attributes';
import { DAY_SEC, onNearestDay, parseDateTime, parseTime } from './clock';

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
    nuclide: named ?? nuclideOfHalfLife(stated),
    halfLifeSec: stated >= 1 && Number.isFinite(stated) ? stated : named ? HALF_LIFE_SEC[named] : null,
    tracer: dose?.text('Radiopharmaceutical') || meaning('RadiopharmaceuticalCodeSequence') || null,
  };
}

/** The moment of injection, for a scan that started at `scanSec`. */
export function injectionOf(image: Attributes, scanSec: number, problems: Problem[]): number | null {
  const dose = doseOf(image);
  if (!dose) return null;
  const dated = parseDateTime(
    dose.code('RadiopharmaceuticalStartDateTime'),
    image.code('TimezoneOffsetFromUTC'),
  );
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

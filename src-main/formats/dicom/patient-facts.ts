import type { Acquisition } from '#shared/contract/acquisition';
import type { Attributes } from './attributes';
import { DAY_SEC, parseDate } from './clock';

const YEAR_DAYS = 365.25;
const YEARS_PER_AGE_UNIT: Record<string, number> = { D: 1 / YEAR_DAYS, W: 7 / YEAR_DAYS, M: 1 / 12, Y: 1 };
const OLDEST_YEARS = 120;

/** In completed years. The stated age comes first, since anonymisers keep it and replace the dates. */
function ageOf(image: Attributes): number | undefined {
  const [, count, unit] = /^(\d{1,3})([DWMY])$/.exec(image.code('PatientAge')) ?? [];
  const [born, scanned] = (['PatientBirthDate', 'StudyDate'] as const).map(
    (date) => parseDate(image.code(date)) ?? NaN,
  );
  const years = Number(count) * YEARS_PER_AGE_UNIT[unit] || (scanned - born + DAY_SEC) / DAY_SEC / YEAR_DAYS;
  // Equal dates are an anonymiser's.
  return years > 2 / YEAR_DAYS && years <= OLDEST_YEARS ? Math.floor(years) : undefined;
}

/** What an SUV and a z-score need to know of the patient. A 0 stands for a field that was left blank. */
export function patientFactsOf(
  image: Attributes,
): Pick<Acquisition, 'weightKg' | 'heightCm' | 'sex' | 'ageYears'> {
  return {
    weightKg: image.number('PatientWeight') || undefined,
    heightCm: 100 * (image.number('PatientSize') ?? 0) || undefined,
    sex: (['M', 'F', 'O'] as const).find((sex) => sex === image.code('PatientSex')),
    ageYears: ageOf(image),
  };
}

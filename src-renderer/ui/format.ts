import type { Patient } from '#shared/contract/study';

/** To a number of significant digits, with a dash for no value. The point is never a comma, as in the files. */
export function formatNumber(value: number | null | undefined, digits = 3): string {
  if (value == null || !Number.isFinite(value)) return '–';
  return Math.abs(value) >= 10 ** digits ? value.toFixed(0) : value.toPrecision(digits);
}

export const withUnit = (text: string, unit: string | null | undefined) =>
  unit ? `${text} (${unit})` : text;

/** `Doe^Jane^Ann` reads `Doe, Jane Ann`. */
export function patientName({ name }: Patient): string {
  const [family, ...given] = (name.split('=').find(Boolean) ?? '').split('^');
  return [family, given.filter(Boolean).join(' ')].filter(Boolean).join(', ') || 'Unnamed patient';
}

/** From DICOM's `YYYYMMDD`. The order year, month, day cannot be misread. */
export const formatDate = (date: string) => date.replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3');

/** An ISO timestamp as local `YYYY-MM-DD hh:mm`. */
export const formatMoment = (timestamp: string) =>
  new Date(timestamp).toLocaleString('sv', { dateStyle: 'short', timeStyle: 'short' });

/** Takes a decimal point or comma. NaN for anything else. */
export const parseNumber = (text: string) =>
  text.trim() ? Number(text.replace(',', '.').replace('−', '-')) : NaN;

export const formatExtent = ({ size, frameCount }: { size: readonly number[]; frameCount: number }) =>
  size.join(' × ') + (frameCount > 1 ? `, ${frameCount} frames` : '');

/** A method's id as the papers write it. */
export const methodName = (id: string) => id.toUpperCase();

export const ACTIVITY_UNITS = ['Bq/mL', 'kBq/mL', 'MBq/mL', 'nCi/mL', 'uCi/mL'];

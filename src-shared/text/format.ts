/** A number for a sentence: at most `digits` significant figures, without trailing zeros. */
export const rounded = (value: number, digits = 3) =>
  Number.isFinite(value) ? String(Number(value.toPrecision(digits))) : 'n/a';

/** No measure means anything below this: it is what rounding leaves of a zero. */
const MOST_DECIMALS = 6;

/** A number for a table: three significant figures, never with an exponent, and a dash for no value. */
export function figures(value: number, digits = 3): string {
  if (!Number.isFinite(value)) return '–';
  const size = Math.abs(Number(value.toPrecision(digits)));
  if (size < 10 ** -MOST_DECIMALS) return fixed(0, digits - 1);
  const decimals = digits - 1 - Math.floor(Math.log10(size));
  return fixed(value, Math.max(0, Math.min(MOST_DECIMALS, decimals)));
}

/** With so many decimals, and no minus sign before a zero. */
export const fixed = (value: number, decimals: number) => value.toFixed(decimals).replace(/^-(?=[0.]+$)/, '');

export const percent = (fraction: number, digits = 2) => `${rounded(100 * fraction, digits)}%`;

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;

/** The first few of a list, for a message. */
export const listed = (items: readonly (string | number)[], most = 12) =>
  items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');

/** A number for a sentence: at most `digits` significant figures, without trailing zeros. */
export const rounded = (value: number, digits = 3) =>
  Number.isFinite(value) ? String(Number(value.toPrecision(digits))) : 'n/a';

/** A number for a table: three significant figures, and a dash for no value. */
export const figures = (value: number) =>
  Number.isFinite(value) ? (Math.abs(value) >= 1000 ? value.toFixed(0) : value.toPrecision(3)) : '–';

/** With so many decimals, and no minus sign before a zero. */
export const fixed = (value: number, decimals: number) => value.toFixed(decimals).replace(/^-(?=[0.]+$)/, '');

export const percent = (fraction: number, digits = 2) => `${rounded(100 * fraction, digits)}%`;

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;

/** The first few of a list, for a message. */
export const listed = (items: readonly (string | number)[], most = 12) =>
  items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');

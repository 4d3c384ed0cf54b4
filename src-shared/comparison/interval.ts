import { tQuantile } from '../numerics/distributions';
import { figures } from '../text/format';

/** An estimate with its 95% confidence interval. Each is NaN where it is not known. */
export interface Interval {
  value: number;
  low: number;
  high: number;
}

export const NO_INTERVAL: Interval = { value: NaN, low: NaN, high: NaN };

/** The probability beyond both ends of an interval, and the level of every test. */
export const ALPHA = 0.05;

/** value ± t·SE, with Student's t of so many degrees of freedom. */
export function intervalOf(value: number, standardError: number, degrees: number): Interval {
  const reach = degrees > 0 ? tQuantile(1 - ALPHA / 2, degrees) * standardError : NaN;
  return { value, low: value - reach, high: value + reach };
}

export const negated = ({ value, low, high }: Interval): Interval => ({
  value: -value,
  low: -high,
  high: -low,
});

export const excludesZero = ({ low, high }: Interval) => low > 0 || high < 0;

export const cellsOf = ({ value, low, high }: Interval) => [value, low, high];
export const headingsOf = (heading: string) => [heading, `${heading}_low`, `${heading}_high`];

/** A dash for no value, and no sign before what rounds to 0. */
export const withDecimals = (decimals: number) => (value: number) =>
  Number.isFinite(value) ? value.toFixed(decimals).replace(/^-(?=[0.]+$)/, '') : '–';

export const tenths = withDecimals(1);

/** As `60.2 (58.9 to 61.5)`. */
export function intervalText({ value, low, high }: Interval, format = figures): string {
  return Number.isFinite(low + high) ? `${format(value)} (${format(low)} to ${format(high)})` : format(value);
}

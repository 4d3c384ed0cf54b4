import type { Measure } from '../contract/results';
import { quantile, sortedFinite } from '../numerics/statistics';
import { withDecimals } from './interval';

/** A table as the window and the report both show it. The files have the same values with more digits. */
export interface ShownTable {
  title: string;
  headings: string[];
  rows: { cells: string[]; standsOut: boolean }[];
  /** What the columns mean, and why a row stands out. */
  legend: string;
}

export const quantityOf = ({ id, unit }: Measure) => (unit ? `${id} (${unit})` : id);

/** One number of decimals for a table's values, which gives the larger ones three figures. */
export function formatFor(values: readonly number[]): (value: number) => string {
  const large = quantile(sortedFinite(values.map(Math.abs)), 0.95) || 1;
  return withDecimals(Math.max(0, Math.min(6, 2 - Math.floor(Math.log10(large)))));
}

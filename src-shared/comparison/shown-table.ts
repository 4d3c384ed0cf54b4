import type { Measure } from '../contract/results';

/** A table as the window and the report both show it. The files have the same values with more digits. */
export interface ShownTable {
  title: string;
  headings: string[];
  rows: { cells: string[]; standsOut: boolean }[];
  /** What the columns mean, and why a row stands out. */
  legend: string;
}

export const quantityOf = ({ id, unit }: Measure) => (unit ? `${id} (${unit})` : id);

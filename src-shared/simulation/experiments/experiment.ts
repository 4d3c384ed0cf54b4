import type { LineChart } from '../../display/line-chart';
import type { Cell } from '../../text/tables';
import type { Random } from '../../numerics/random';

/** It is plain data. Ids serve in file names. */
export interface ExperimentResult {
  /** The first row is the headings. */
  tables: { id: string; title: string; rows: Cell[][] }[];
  figures: (LineChart & { id: string })[];
}

export interface ExperimentOutline {
  title: string;
  /** What it does, and where it departs from a paper. */
  description: string;
  /** Noisy curves per condition: in a full run, and in one that takes seconds. */
  fullCount: number;
  quickCount: number;
}

export interface Experiment extends ExperimentOutline {
  /** Yields the fraction that is done, several times a second. */
  run(count: number, random: Random): Generator<number, ExperimentResult>;
}

import type { SampledCurve } from '../acquisition/frames';

/** Ascending in time, which is seconds on the file's own clock. Empty cells are left out. */
export interface BloodSamples {
  timeSec: number[];
  values: number[];
  /** As the file spells it; null where it declares none. */
  unit: string | null;
}

export interface UnusedColumn {
  name: string;
  /** `unneeded` is understood, and plays no part in a fit. The others are told apart by their values. */
  kind: 'unneeded' | 'unknown-fraction' | 'unknown';
}

/** One blood table, as read. It is plain JSON. */
export interface BloodRecording {
  /** The file's name, for messages. */
  name: string;
  wholeBlood: BloodSamples | null;
  plasma: BloodSamples | null;
  parentFraction: BloodSamples | null;
  /** Plasma that is already corrected for metabolites. */
  inputFunction: BloodSamples | null;
  /** Null where the file does not say. */
  decayCorrected: boolean | null;
  /** Set for a BIDS recording, whose times and decay correction both count from `TimeZero`. */
  isBids?: boolean;
  dispersionCorrected?: boolean | null;
  dispersionSec?: number | null;
  /** The share of the tracer in plasma that is not bound to protein, from 0 to 1. */
  freeFraction?: number | null;
  /** Columns of numbers that were not read, by their headings. */
  unusedColumns?: UnusedColumn[];
}

/** One step of the plasma chain, ready to plot against minutes after injection. */
export interface PlasmaStep {
  title: string;
  unit: string;
  series: (SampledCurve & { label: string; style: 'points' | 'line' })[];
}

/** What the noise of some neighbouring samples does to the input: a triangle from `fromMin` to `toMin`. */
export interface PlasmaError {
  fromMin: number;
  peakMin: number;
  toMin: number;
  /** At its peak, as a share of the input. */
  relativeSd: number;
}

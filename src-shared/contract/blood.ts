import type { SampledCurve } from '../kinetics/frames';
import type { Problem } from './problem';

/** Ascending in time, which is seconds on the study's clock (BIDS `TimeZero`). Empty cells are left out. */
export interface BloodSamples {
  timeSec: number[];
  values: number[];
  /** As the file spells it; null where it declares none. */
  unit: string | null;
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
}

/** One step of the plasma chain, ready to plot against minutes after injection. */
export interface PlasmaStep {
  title: string;
  unit: string;
  series: (SampledCurve & { label: string; style: 'points' | 'line' })[];
}

/** The input function in the tissue's unit, decay-corrected to injection, shifted, and as long as the scan. */
export interface PlasmaInput {
  plasma: SampledCurve;
  /** For blood volume; null where the recordings hold none. */
  wholeBlood: SampledCurve | null;
  delaySec: number;
  steps: PlasmaStep[];
  problems: Problem[];
}

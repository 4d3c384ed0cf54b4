import type { Problem } from './problem';

export interface DecayReference {
  /** Null for an unstated time, which still serves a reference region, where a constant factor cancels. */
  correctedToSec: number | null;
  /**
   * Set where the file gives no time, so that it was taken from the injection's. If the injection then
   * proves to lie elsewhere, `injection` moves with it, and `injection-or-start` is no longer known.
   */
  inferredFrom?: 'injection' | 'injection-or-start';
}

/** All that a file says of its decay correction. Each `by` names a field, for messages. */
export interface DecayEvidence {
  flags: { by: string; corrected: boolean }[];
  moments: { by: string; at: number | 'injection' }[];
  /** A field that names the start of the scan, which is looser than a moment. */
  toStartBy: string | null;
  /** One for each frame. */
  factors: { by: string; values: (number | null)[] } | null;
  /** What holds where neither a moment nor factors are given. */
  otherwise: DecayReference;
}

/** What a file says of a scan's timing and activity. Seconds are on one clock; null means not stated. */
export interface Acquisition {
  startSec: number[];
  durationSec: number[];
  injectionSec: number | null;
  decay: 'none' | DecayReference | null;
  /** As `C11` or `F18`. */
  nuclide: string | null;
  halfLifeSec: number | null;
  /** As the file spells it, such as `Bq/mL` or `SUV`. */
  unit: string | null;
  tracer: string | null;
  /** Set where the file says that the tracer was infused, with or without a bolus. */
  isInfused?: boolean;
  /** The wall-clock moment of second 0, as `YYYY-MM-DD` and `hh:mm:ss[.fff]`. */
  timeZero: { date: string | null; time: string } | null;

  /** The activity that was injected, at the injection. */
  doseMbq?: number;
  /** Of the patient, on the day of the scan. */
  weightKg?: number;
  heightCm?: number;
  sex?: 'M' | 'F' | 'O';
  ageYears?: number;

  /** Set where second 0 is the scanner's own choice, which no other record shares. */
  scanner?: 'DICOM' | 'ECAT';
  /** Why the file does not give something, where there is more to say than that it is absent. */
  whyMissing?: { frames?: string; injection?: string; decay?: string };
  /** Both sides, where the file contradicts itself. */
  decayConflict?: string;
  nuclideConflict?: string;
  /** Kept while the user's corrections could still settle it. */
  decayEvidence?: DecayEvidence;
  /** A factor that the values were multiplied by in reading, though the file may not mean that. */
  doubtfulCalibration?: { factor: number; reason: string; choice?: 'apply' | 'skip' };
  /** The user has said that the values grow with a frame's length. */
  valuesAreTotals?: boolean;
  /** The user has said what the listed starts are. */
  startsConfirmed?: boolean;
  /** What was assumed or left out in reading, for the result to say. */
  remarks?: Problem[];
}

export { correctionsSchema, DECAY_WORDS, type Corrections } from './corrections';

import { z } from 'zod';

export interface DecayReference {
  /** Null for an unstated time, which still serves a reference region, where a constant factor cancels. */
  correctedToSec: number | null;
  /**
   * Set where the file gives no time, so that it was taken from the injection's. If the injection then
   * proves to lie elsewhere, `injection` moves with it, and `injection-or-start` is no longer known.
   */
  inferredFrom?: 'injection' | 'injection-or-start';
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
  /** The wall-clock moment of second 0, as `YYYY-MM-DD` and `hh:mm:ss[.fff]`. */
  timeZero: { date: string | null; time: string } | null;
}

/** What the user puts right in an acquisition. It is recorded with every result. */
export const correctionsSchema = z
  .strictObject({
    startSec: z.array(z.number()),
    durationSec: z.array(z.number()),
    durationsAreEndTimes: z.boolean(),
    injectionSec: z.number(),
    decay: z.enum(['none', 'injection', 'scan-start']),
    nuclide: z.string().max(40),
    unit: z.string().max(40),
  })
  .partial();

export type Corrections = z.infer<typeof correctionsSchema>;

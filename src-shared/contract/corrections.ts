import { z } from 'zod';

export const DECAY_WORDS = ['none', 'injection', 'scan-start'] as const;
/** A number is a second on the clock of the frames. */
const decaySchema = z.union([z.enum(DECAY_WORDS), z.number()]);

/** What the user puts right in an acquisition. It is recorded with every result. */
export const correctionsSchema = z
  .strictObject({
    startSec: z.array(z.number()),
    durationSec: z.array(z.number()),
    durationsAreEndTimes: z.boolean(),
    frameStarts: z.enum(['end-to-end', 'mid-times', 'end-times', 'as-listed']),
    injectionSec: z.number(),
    decay: decaySchema,
    nuclide: z.string().max(40),
    unit: z.string().max(40),
    tracer: z.string().max(80),
    doseMbq: z.number().positive(),
    weightKg: z.number().positive(),
    ageYears: z.number().min(0).max(120),
    counts: z.enum(['totals', 'rates']),
    calibration: z.enum(['apply', 'skip']),
    /** Seconds from the injection to the second run's first frame. */
    secondRunStartSec: z.number(),
    secondRunDecay: decaySchema,
    /** `as-scan` is for a reference table that was measured on the scan as it is stored. */
    referenceDecay: z.enum(['injection', 'as-scan']),
  })
  .partial();

export type Corrections = z.infer<typeof correctionsSchema>;

import { z } from 'zod';

const decay = z.union([z.enum(['none', 'injection', 'scan-start']), z.number()]);

export const storedCorrections = z
  .strictObject({
    startSec: z.array(z.number()),
    durationSec: z.array(z.number()),
    durationsAreEndTimes: z.boolean(),
    frameStarts: z.enum(['end-to-end', 'mid-times', 'end-times', 'as-listed']),
    injectionSec: z.number(),
    decay,
    nuclide: z.string().max(40),
    unit: z.string().max(40),
    tracer: z.string().max(80),
    doseMbq: z.number().positive(),
    weightKg: z.number().positive(),
    ageYears: z.number().min(0).max(120),
    counts: z.enum(['totals', 'rates']),
    calibration: z.enum(['apply', 'skip']),
    secondRunStartSec: z.number(),
    secondRunDecay: decay,
    referenceDecay: z.enum(['injection', 'as-scan']),
  })
  .partial();

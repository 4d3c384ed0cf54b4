import { z } from 'zod';
import type { Acquisition } from '../acquisition';
import { numberOrNaN, numbers, readsAs } from './document';
import { storedProblem } from './problem';

const decayReference = z.object({
  correctedToSec: z.number().nullable(),
  inferredFrom: z.enum(['injection', 'injection-or-start']).optional(),
});

const decayEvidence = z.object({
  flags: z.array(z.object({ by: z.string(), corrected: z.boolean() })),
  moments: z.array(z.object({ by: z.string(), at: z.union([numberOrNaN, z.literal('injection')]) })),
  toStartBy: z.string().nullable(),
  factors: z.object({ by: z.string(), values: z.array(z.number().nullable()) }).nullable(),
  otherwise: decayReference,
});

/** Version 2 added the optional keys, and version 4 those from the dose to the age. */
export const storedAcquisition = readsAs<Acquisition>()(
  z.object({
    startSec: numbers,
    durationSec: numbers,
    injectionSec: z.number().nullable(),
    decay: z.union([z.literal('none'), decayReference]).nullable(),
    nuclide: z.string().nullable(),
    halfLifeSec: z.number().nullable(),
    unit: z.string().nullable(),
    tracer: z.string().nullable(),
    timeZero: z.object({ date: z.string().nullable(), time: z.string() }).nullable(),
    isInfused: z.boolean().optional(),
    doseMbq: z.number().optional(),
    weightKg: z.number().optional(),
    heightCm: z.number().optional(),
    sex: z.enum(['M', 'F', 'O']).optional(),
    ageYears: z.number().optional(),
    scanner: z.enum(['DICOM', 'ECAT']).optional(),
    whyMissing: z
      .object({ frames: z.string(), injection: z.string(), decay: z.string() })
      .partial()
      .optional(),
    decayConflict: z.string().optional(),
    nuclideConflict: z.string().optional(),
    decayEvidence: decayEvidence.optional(),
    doubtfulCalibration: z
      .object({ factor: numberOrNaN, reason: z.string(), choice: z.enum(['apply', 'skip']).optional() })
      .optional(),
    valuesAreTotals: z.boolean().optional(),
    startsConfirmed: z.boolean().optional(),
    remarks: z.array(storedProblem).optional(),
  }),
);

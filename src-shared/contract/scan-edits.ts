import { z } from 'zod';
import { correctionsSchema } from './corrections';
import { glucoseSchema } from './glucose';

/** Leaves out a blood sample, or puts a value in its place. */
const sampleEditSchema = z
  .strictObject({
    /** On the blood table's own clock. */
    timeSec: z.number(),
    /** Null for every quantity of that row. */
    quantity: z.enum(['wholeBlood', 'plasma', 'parentFraction', 'inputFunction']).nullable().default(null),
    /** The table's name; null for whichever has such a sample. */
    file: z.string().nullable().default(null),
    /** In the table's unit; null leaves the sample out. */
    value: z.number().nullable().default(null),
  })
  .refine(({ quantity, value }) => value === null || quantity, 'a corrected value needs its quantity');

/** What the user says of one scan's own frames, files and blood. It never passes to another scan. */
export const scanEditsSchema = z.strictObject({
  /** Counted from 1, as the file stores them. */
  excludeFrames: z.array(z.number().int().positive()).default([]),
  corrections: correctionsSchema.default({}),
  sampleEdits: z.array(sampleEditSchema).max(1000).default([]),
  /** `auto` is what the blood's sidecar says, if anything. */
  freeFraction: z.union([z.number().positive().max(1), z.literal('auto')]).default('auto'),
  /** It adds the metabolic rate to Ki. */
  glucose: glucoseSchema.nullable().default(null),
});

export type ScanEdits = z.infer<typeof scanEditsSchema>;
export type SampleEdit = z.infer<typeof sampleEditSchema>;

export const NO_EDITS: ScanEdits = scanEditsSchema.parse({});

import { z } from 'zod';
import { InputError } from '../../contract/problem';

const triple = (each: z.ZodNumber) => z.tuple([each, each, each]);

const optionsSchema = z.strictObject({
  size: triple(z.number().int().min(1).max(2048))
    .refine(([x, y, z]) => x * y * z <= 2 ** 27, 'the limit is 134 million voxels in a frame')
    .default([128, 128, 80]),
  /** The head stays its size; the default just holds it. */
  fieldOfViewMm: triple(z.number().min(1).max(3000)).default([224, 224, 168]),
  tracer: z.enum(['fast', 'slow']).default('fast'),
  /** Seo's level, in a voxel of the frontal cortex: 0.5 is a mean CV of 50% after 5 min. */
  noise: z.number().min(0).max(5).default(0.2),
  /** The FWHM of the filter that correlates the noise; 0 for independent voxels. */
  noiseCorrelationMm: z.number().min(0).max(20).default(3.5),
  /** The scanner's resolution, as a FWHM; 0 leaves every voxel pure. */
  blurMm: z.number().min(0).max(20).default(4),
  seed: z
    .number()
    .int()
    .min(0)
    .max(2 ** 31)
    .default(1),
  /** The head lies shifted (right, forwards, up) from this frame on, counted from 1. */
  motion: z
    .strictObject({ fromFrame: z.number().int().min(1), shiftMm: triple(z.number().min(-50).max(50)) })
    .nullable()
    .default(null),
});

export type PhantomOptions = z.input<typeof optionsSchema>;

export function resolveOptions(options: PhantomOptions) {
  const parsed = optionsSchema.safeParse(options);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new InputError(`The phantom's ${String(path[0] ?? 'options')} is not valid: ${message}.`);
}

import { z } from 'zod';
import { InputError } from '../problem';
import { reader } from './document';

const text = z.string().trim().min(1).max(200);
const names = z.array(text).min(1).max(500);

/** A site's own scale:  value = slope · SUVR + intercept,  of the regions' union against the reference. */
export const storedCalibration = z.strictObject({
  version: z.literal(1).default(1),
  /** Of the scale, such as Centiloid. */
  name: text,
  tracer: text,
  reference: names,
  regions: names,
  /** The partial-volume correction that it was derived with. */
  pvc: z.enum(['none', 'gtm', 'rbv']).default('none'),
  slope: z.number().refine((slope) => slope !== 0, 'it must not be 0'),
  intercept: z.number(),
});

export type Calibration = z.infer<typeof storedCalibration>;

export const readCalibration = reader('a calibration', storedCalibration);

export function parseCalibration(value: unknown, fileName: string): Calibration {
  const parsed = storedCalibration.safeParse(value);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new InputError(
    `${fileName} is not a valid calibration${path.length ? ` at "${path.join('.')}"` : ''}: ${message}. It needs a name, tracer, reference, regions, slope and intercept.`,
  );
}

import { z } from 'zod';
import { reader } from './document';

const span = z.tuple([z.number(), z.number()]);

/** All that a normal database says in words. It names nobody, and holds no date. */
export const storedNormalsDescription = z.object({
  name: z.string(),
  controlCount: z.number().int().positive(),
  /** In whole years. Null where age is not allowed for. */
  ageYears: span.nullable(),
  /** When the controls' scans ended, after injection. Null where none says. */
  endMin: span.nullable(),
  methodId: z.string(),
  measure: z.object({ id: z.string(), title: z.string(), unit: z.string() }),
  /** What a patient's fit must share with the controls'. */
  procedure: z.record(z.string(), z.string()),
  /** The FWHM by which maps are smoothed in the template, the patient's as the controls'. */
  smoothingMm: z.number().min(0).max(30),
});

export type NormalsDescription = z.infer<typeof storedNormalsDescription>;

export const readNormalsDescription = reader('a normal database', storedNormalsDescription);

/** Each is little-endian float32, a value to each place, in base 64. */
const ageModel = z.object({
  count: z.string(),
  meanAge: z.string(),
  ageSquares: z.string(),
  mean: z.string(),
  slope: z.string(),
  sd: z.string(),
});

export const NORMALS_FORMAT = 'Voxkin normal database';

/** The JSON inside a database's gzipped file. */
export const storedNormalDatabase = z.object({
  format: z.literal(NORMALS_FORMAT),
  version: z.literal(1),
  description: storedNormalsDescription,
  regionNames: z.array(z.string()),
  regions: ageModel,
  /** The voxels of the 2 mm template, as the start and length of each run. */
  brain: z.array(z.number().int().nonnegative()),
  voxels: ageModel,
});

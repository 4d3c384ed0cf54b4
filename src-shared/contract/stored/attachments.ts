import { z } from 'zod';
import type { Attachments } from '../ipc/records';
import { storedAcquisition } from './acquisition';
import { numbers, reader, readsAs } from './document';
import { storedRegionOrigins } from './region-origins';

const bloodSamples = z.object({ timeSec: numbers, values: numbers, unit: z.string().nullable() }).nullable();

/** Version 2 added the optional keys, here and in a table of curves. */
const bloodRecording = z.object({
  name: z.string(),
  wholeBlood: bloodSamples,
  plasma: bloodSamples,
  parentFraction: bloodSamples,
  inputFunction: bloodSamples,
  decayCorrected: z.boolean().nullable(),
  isBids: z.boolean().optional(),
  dispersionCorrected: z.boolean().nullable().optional(),
  dispersionSec: z.number().nullable().optional(),
  freeFraction: z.number().nullable().optional(),
  unusedColumns: z
    .array(z.object({ name: z.string(), kind: z.enum(['unneeded', 'unknown-fraction', 'unknown']) }))
    .optional(),
});

const curveTable = z.object({
  acquisition: storedAcquisition,
  columns: z.array(z.object({ name: z.string(), values: numbers })),
  statesInjection: z.boolean().optional(),
  source: z.object({ fileName: z.string(), rows: z.array(z.number()) }).optional(),
});

const attachments = z.object({
  blood: z.array(bloodRecording),
  referenceTable: z.object({ name: z.string(), table: curveTable }).nullable(),
  mask: z.object({ name: z.string(), voxels: z.array(z.number()) }).nullable(),
  origins: storedRegionOrigins.optional(),
  normals: z.object({ id: z.string(), name: z.string() }).optional(),
});

const WHAT = "a scan's attached files";

export const readAttachments = reader(WHAT, readsAs<Attachments>()(attachments));

const readAsWritten = reader(WHAT, z.record(z.string(), z.unknown()));

/** What is not changed stays as it was written, since a digest of this text tells whether a result is out of date. */
export const changedAttachmentsText = (text: string, changes: Partial<Attachments>) =>
  JSON.stringify({ ...readAsWritten(text), ...changes });

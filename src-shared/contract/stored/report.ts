import { z } from 'zod';
import type { SignedContent } from '../reading';
import { reader, readsAs } from './document';

const documentReference = z.object({
  studyInstanceUid: z.string(),
  seriesInstanceUid: z.string(),
  sopInstanceUid: z.string(),
  seriesNumber: z.number(),
});

const signedContent = z.object({
  reader: z.string(),
  organisation: z.string(),
  signedAt: z.string(),
  version: z.number(),
  reason: z.string(),
  title: z.string(),
  resultNumber: z.number(),
  impression: z.string(),
  keyImageIds: z.array(z.string()),
  outdatedNote: z.string().nullable(),
  patient: z.object({ name: z.string(), id: z.string(), birthDate: z.string(), sex: z.string() }),
  pdf: documentReference,
  values: documentReference.nullable(),
});

export const readSignedContent = reader('a signed report', readsAs<SignedContent>()(signedContent));

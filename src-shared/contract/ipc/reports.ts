import { z } from 'zod';
import { dicomText, identitySchema, pseudonymSchema } from '../dicom';
import {
  impressionSchema,
  shownMapSchema,
  type HistoryEntry,
  type KeyImage,
  type SignedReport,
} from '../reading';
import { call, id, returns, userText } from './call';

const LARGEST_KEY_IMAGE_BYTES = 20e6;
const PNG_SIGNATURE = [0x89, 0x50, 0x4e, 0x47];

const png = z
  .instanceof(Uint8Array)
  .refine((bytes) => PNG_SIGNATURE.every((byte, at) => bytes[at] === byte), 'must be a PNG')
  .refine((bytes) => bytes.length <= LARGEST_KEY_IMAGE_BYTES, 'is too large');

export const readerSchema = z.strictObject({
  reader: dicomText(64).regex(/^[^^=]/, 'is needed'),
  organisation: dicomText(64).min(1, 'is needed'),
});

/** It holds all that the reader saw, so that nothing is signed which has changed since. */
const signingSchema = readerSchema.extend({
  analysisId: id,
  shown: shownMapSchema,
  impression: impressionSchema.trim().min(1),
  keyImageIds: z.array(id),
  /** Null for a DICOM source. */
  identity: identitySchema.nullable(),
  /** Why the result is out of date, as the reader was told and has accepted. */
  outdatedNote: z.string().nullable(),
  supersedes: z.strictObject({ reportId: id, reason: userText.trim().min(1) }).nullable(),
});
export type SigningOrder = z.infer<typeof signingSchema>;

export interface StudyHistoryEntry extends HistoryEntry {
  /** The series' description, where it is another of the study's series. */
  otherSeries: string | null;
}

export const reportCalls = {
  'reading.saveImpression': call({ seriesId: id, text: impressionSchema }),
  'reading.keyImages': call({ analysisId: id }, returns<KeyImage[]>()),
  'reading.addKeyImage': call({ analysisId: id, caption: z.string().max(1000), png }),
  'reading.removeKeyImage': call({ analysisId: id, keyImageId: id }),

  /** The latest first. */
  'reports.list': call({ seriesId: id }, returns<SignedReport[]>()),
  'reports.readers': call({}, returns<z.infer<typeof readerSchema>[]>()),
  'reports.sign': call(signingSchema.shape, returns<SignedReport>()),
  /** Saves a signed report as it was signed. Answers with the file's name, or null if the user cancels. */
  'reports.saveFile': call({ reportId: id, format: z.enum(['pdf', 'html']) }, returns<string | null>()),

  /** Of the scan's whole study, the latest first. */
  'history.list': call({ seriesId: id }, returns<StudyHistoryEntry[]>()),
};

/** With a pseudonym, only the regional values go, and they are written anew. */
const filing = { reportId: id, pseudonym: pseudonymSchema.nullable() };

export const filingCalls = {
  /** Answers with the folder, or null if the user cancels. */
  'reports.saveDicom': call(filing, returns<string | null>()),
  'reports.send': call({ ...filing, destinationId: userText }),
};

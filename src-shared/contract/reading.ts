// What a reader adds to a result: an impression, key images and a signature.
import { z } from 'zod';
import { displaySchema } from './dicom';

export const LONGEST_IMPRESSION = 4000;
export const MOST_KEY_IMAGES = 12;

export const impressionSchema = z.string().max(LONGEST_IMPRESSION);

/** The map that is on screen, and its colour scale. A report leads with it. */
export const shownMapSchema = z.strictObject({
  methodId: z.string(),
  /** Null for a method that has no map, and while its status map is shown. */
  map: displaySchema
    .pick({ colourMap: true, range: true, threshold: true })
    .extend({ measureId: z.string() })
    .nullable(),
});
export type ShownMap = z.infer<typeof shownMapSchema>;

/** The view of one result as the reader saw it, with its colour bar. */
export interface KeyImage {
  id: string;
  caption: string;
  png: Uint8Array;
}

export interface Signature {
  /** As `Family^Given`, which is DICOM's spelling. */
  reader: string;
  organisation: string;
  signedAt: string;
  /** Counts the scan's signed reports from 1. Each supersedes the one before. */
  version: number;
  /** Why it does so. Empty for the first. */
  reason: string;
}

/** One DICOM object, by all that another needs to refer to it. */
export interface DocumentReference {
  studyInstanceUid: string;
  seriesInstanceUid: string;
  sopInstanceUid: string;
  seriesNumber: number;
}

/** What was signed. It never changes. */
export interface SignedContent extends Signature {
  /** What the result is, in a physician's words. */
  title: string;
  resultNumber: number;
  impression: string;
  keyImageIds: string[];
  /** Set where the reader signed a result that was out of date. */
  outdatedNote: string | null;
  /** As the report names them. */
  patient: { name: string; id: string; birthDate: string; sex: string };
  pdf: DocumentReference;
  /** The structured report. Null for a result without regions. */
  values: DocumentReference | null;
}

export interface SignedReport extends SignedContent {
  id: string;
  seriesId: string;
  analysisId: string;
  /** When an archive last confirmed that it holds the whole report. */
  sentAt: string | null;
}

/** One thing that was done to a scan, or that left the workstation. */
export interface HistoryEntry {
  id: string;
  at: string;
  kind: 'imported' | 'changed' | 'fitted' | 'signed' | 'exported' | 'sent' | 'not-sent' | 'bin';
  text: string;
  /** The signed report that an archive has answered for. */
  reportId?: string | null;
}

import { z } from 'zod';
import { correctionsSchema } from '../acquisition';
import type { SeriesListing } from '../dicom';
import type { Patient, SeriesHeader } from '../scan';
import { call, id, returns, userText, type Grant } from './call';
import type { SeriesSummary } from './records';

/** A series that was found among the user's files. */
export interface Candidate extends Pick<
  SeriesListing,
  'description' | 'studyDate' | 'size' | 'frameCount' | 'problems'
> {
  id: string;
  modality: string | null;
  /** Null where the format names nobody. */
  patient: Patient | null;
  /** Whose it is, by the files or by their names. One person's series share the key. */
  owner: { key: string; name: string };
}

export interface Inspection {
  header: SeriesHeader;
  /** The copies of it that the library already holds. */
  known: SeriesSummary[];
  /** Label images and blood tables that are named after it, and lie beside it. */
  companions: Grant[];
}

/** What a file's name says that it is, by the habits of BIDS and FreeSurfer. */
export function companionKind(name: string): 'labels' | 'blood' | null {
  const labels = /(dseg|aseg|aparc|wmparc|gtmseg|labels?)\.(nii|hdr|mgh|mgz)(\.gz)?$/i;
  if (labels.test(name)) return 'labels';
  return /(blood|plasma|inputfunction)\.(tsv|csv|txt|dft)$|\.(bld|crv)$/i.test(name) ? 'blood' : null;
}

/** True where both identities are known and differ. */
export const namesOtherPatient = (found: Patient | null, own: Patient) =>
  !!found &&
  (['id', 'name', 'birthDate'] as const).some((key) => found[key] && own[key] && found[key] !== own[key]);

export const importCalls = {
  'import.scan': call(
    { tokens: z.array(id) },
    returns<{ candidates: Candidate[]; unreadableCount: number }>(),
  ),
  'import.inspect': call({ candidateId: id }, returns<Inspection>()),
  /** Answers with the id of a new candidate: the first with the second as a later run of the same scan. */
  'import.join': call({ firstId: id, secondId: id, corrections: correctionsSchema }, returns<string>()),
  /** These answer with the id of the series in the library. */
  'import.accept': call(
    {
      candidateId: id,
      kind: z.enum(['dynamic', 'anatomy']),
      /** Used only where the files name nobody. */
      patient: z.strictObject({ name: userText, id: userText }),
      corrections: correctionsSchema,
      besideId: id.nullable(),
      /** Where the files name nobody, a series of the same person. */
      samePatientAs: id.nullable().default(null),
      /** Label images and blood tables to store with it, for a scan that is not opened next. */
      companionTokens: z.array(id).default([]),
    },
    returns<string>(),
  ),
  'import.demo': call({}, returns<string>()),
};

import type { Outcome, Outgoing } from '#shared/contract/pacs';
import type { Keyword } from '#main/formats/dicom/tags';

/** Attributes to match on or, where empty, to return. */
export type Keys = Partial<Record<Keyword, string>>;
/** One answer to a query. An attribute that it lacks is empty. */
export type Match = (keyword: Keyword) => string;

/** What both protocols can do. A failure of the connection throws `ArchiveError`. */
export interface Archive {
  echo(): Promise<void>;
  /** Yields the outcome of each instance, in order. */
  store(instances: readonly Outgoing[]): AsyncIterable<Outcome>;
  /** At most `limit` studies, or series of the study that `keys` names. */
  find(level: 'STUDY' | 'SERIES', keys: Keys, limit: number): Promise<Match[]>;
  /** Yields each instance of a series as the bytes of a file, exactly as the archive sent them. */
  retrieve(studyUid: string, seriesUid: string): AsyncIterable<Uint8Array[]>;
}

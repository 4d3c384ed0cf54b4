import type { JobOptions } from '#shared/contract/job';
import { findSeries } from './archive';
import type { Peer } from '#main/pacs/peer';
import { retrieve } from '#main/pacs/retrieve';
import { isRetrievable } from '#shared/contract/pacs';
import { InputError } from '#shared/contract/problem';

export interface StudyRequest {
  studyUid: string;
  /** By number or UID. Without them, every PET, MR and CT series. */
  seriesNames?: string[];
  folder: string;
}

/** Copies series of one study from an archive into a folder. Gives the count of files, and notes for the user. */
export async function retrieveStudy(
  peer: Peer,
  { studyUid, seriesNames, folder }: StudyRequest,
  job: JobOptions & { overwrite?: boolean },
) {
  const { series: held, truncated } = await findSeries(peer, studyUid);
  const isListed = (wanted: string) => held.some(({ uid, number }) => wanted === uid || wanted === number);
  if (truncated && !seriesNames?.every(isListed)) {
    throw new InputError(
      `The archive lists only ${held.length} of the study's series, so the retrieval would be incomplete.`,
      { code: 'series-list-capped', remedy: { id: 'name-listed-series' } },
    );
  }
  const picked = seriesNames?.flatMap((wanted) => {
    const matching = held.filter(({ uid, number }) => wanted === uid || wanted === number);
    if (!matching.length) throw new InputError(`The study has no series ${wanted}.`);
    return matching;
  });
  const series = [...new Set(picked ?? held.filter(isRetrievable))];
  if (!series.length) throw new InputError('The archive has no PET, MR or CT series of that study.');
  return retrieve(peer, { studyUid, series, folder }, job);
}

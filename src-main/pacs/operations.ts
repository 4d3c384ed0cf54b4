import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type {
  Credentials,
  Destination,
  Outcome,
  Outgoing,
  RemoteSeries,
  RemoteStudy,
  StudyQuery,
} from '#shared/contract/pacs';
import { writeTogether, type WriteOptions } from '#main/formats/atomic-file';
import { errorMessage } from '#main/formats/error-message';
import type { JobOptions } from '#main/formats/source';
import type { Archive } from './archive';
import { ArchiveError } from './connection';
import { dimseArchive } from './dimse/client';
import { webArchive } from './web/client';

export interface Peer {
  destination: Destination;
  credentials: Credentials;
}

const MOST_STUDIES = 200;
const MOST_SERIES = 2000;

const archiveOf = ({ destination, credentials }: Peer, { signal }: JobOptions): Archive =>
  destination.protocol === 'dimse'
    ? dimseArchive(destination, credentials, signal)
    : webArchive(destination, credentials, signal);

export const echo = (peer: Peer, job: JobOptions = {}) => archiveOf(peer, job).echo();

/** An outcome for each instance. Those that the archive never answered for, also after a cancel, have failed. */
export async function send(
  peer: Peer,
  instances: readonly Outgoing[],
  job: JobOptions = {},
): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  try {
    job.onProgress?.('Sending', 0);
    for await (const outcome of archiveOf(peer, job).store(instances)) {
      outcomes.push(outcome);
      job.onProgress?.('Sending', outcomes.length / instances.length);
    }
    return outcomes;
  } catch (error) {
    const state = error instanceof ArchiveError && error.isRefusal ? 'refused' : 'failed';
    const detail = errorMessage(error).replace(/\.$/, '');
    return instances.map((_, at) => outcomes[at] ?? { state, detail });
  }
}

/** Newest first. `truncated` is set where more matched than are listed. */
export async function findStudies(peer: Peer, query: StudyQuery, job: JobOptions = {}) {
  const [from, to] = [query.from, query.to].map((date) => date.replaceAll('-', ''));
  const keys = {
    // People type "Doe, Jane" or the start of a name.
    PatientName: query.patientName && query.patientName.replace(/\s*,\s*/, '^').replace(/\**$/, '*'),
    PatientID: query.patientId,
    AccessionNumber: query.accessionNumber,
    StudyDate: from === to ? from : `${from}-${to}`,
    StudyInstanceUID: '',
    PatientBirthDate: '',
    PatientSex: '',
    StudyDescription: '',
    ModalitiesInStudy: '',
  };
  const matches = await archiveOf(peer, job).find('STUDY', keys, MOST_STUDIES + 1);
  const studies = matches.slice(0, MOST_STUDIES).map((match): RemoteStudy => ({
    uid: match('StudyInstanceUID'),
    patient: {
      name: match('PatientName'),
      id: match('PatientID'),
      birthDate: match('PatientBirthDate'),
      sex: match('PatientSex'),
    },
    date: match('StudyDate'),
    description: match('StudyDescription'),
    accessionNumber: match('AccessionNumber'),
    modalities: match('ModalitiesInStudy').split('\\').filter(Boolean),
  }));
  return {
    studies: studies.sort((a, b) => b.date.localeCompare(a.date)),
    truncated: matches.length > MOST_STUDIES,
  };
}

export async function findSeries(
  peer: Peer,
  studyUid: string,
  job: JobOptions = {},
): Promise<RemoteSeries[]> {
  const keys = {
    StudyInstanceUID: studyUid,
    SeriesInstanceUID: '',
    SeriesNumber: '',
    Modality: '',
    SeriesDescription: '',
    NumberOfSeriesRelatedInstances: '',
  };
  const matches = await archiveOf(peer, job).find('SERIES', keys, MOST_SERIES);
  return matches
    .map((match) => ({
      uid: match('SeriesInstanceUID'),
      number: match('SeriesNumber'),
      modality: match('Modality'),
      description: match('SeriesDescription'),
      instanceCount: Number(match('NumberOfSeriesRelatedInstances')) || null,
    }))
    .sort((a, b) => Number(a.number) - Number(b.number));
}

export interface Retrieval {
  studyUid: string;
  series: Pick<RemoteSeries, 'uid' | 'instanceCount'>[];
  folder: string;
}

/** Writes all of the series, or nothing. Returns the number of files. */
export function retrieve(
  peer: Peer,
  { studyUid, series, folder }: Retrieval,
  job: JobOptions & WriteOptions = {},
) {
  const expected = series.reduce((count, { instanceCount }) => count + (instanceCount ?? 0), 0);
  return writeTogether(job, async (stage) => {
    let total = 0;
    for (const { uid, instanceCount } of series) {
      let count = 0;
      for await (const bytes of archiveOf(peer, job).retrieve(studyUid, uid)) {
        // The archive's text never makes a path.
        const name = `${uid.replace(/[^\d.]|^\./g, '_')}-${String(++count).padStart(5, '0')}.dcm`;
        await writeFile(await stage(join(folder, name)), Buffer.concat(bytes), { mode: 0o600 });
        total++;
        job.onProgress?.('Retrieving', Math.min(1, total / (expected || total + 500)));
      }
      if (count < (instanceCount ?? 1)) {
        const what = count ? `only ${count} of the ${instanceCount} images` : 'no images';
        throw new ArchiveError(peer.destination, `sent ${what} of a series`);
      }
    }
    return total;
  });
}

// What both front ends ask of an archive: a test, a search, and storing.
import type { Outcome, Outgoing, RemoteSeries, RemoteStudy, StudyQuery } from '#shared/contract/pacs';
import { errorMessage } from '#main/formats/files/error-message';
import type { JobOptions } from '#shared/contract/job';
import { ArchiveError } from '#main/pacs/connection';
import { requestCommitment, type Commitment } from '#main/pacs/dimse/commitment';
import { archiveOf, type Peer } from '#main/pacs/peer';
import { describeStatus } from '#main/pacs/status';

const MOST_STUDIES = 200;
const MOST_SERIES = 2000;
/** The class is not supported, or is not the instance's. For any other reason, sending again may help. */
const LASTING_COMMITMENT_FAILURES = [0x0122, 0x0119];

const detailOf = (error: unknown) => errorMessage(error).replace(/\.$/, '');

export const echo = (peer: Peer, job: JobOptions = {}) => archiveOf(peer, job).echo();

/** Those that the archive never answered for, also after a cancel, have failed. */
async function store(peer: Peer, instances: readonly Outgoing[], job: JobOptions): Promise<Outcome[]> {
  if (!instances.length) return [];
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
    const detail = detailOf(error);
    return instances.map((_, at) => outcomes[at] ?? { state, detail });
  }
}

/** What a stored instance's outcome becomes, given the archive's report or why there is none. */
function afterCommitment(stored: Outcome, uid: string, report: Commitment | string): Outcome {
  if (typeof report !== 'string' && report.failures.has(uid)) {
    const reason = report.failures.get(uid)!;
    const state = LASTING_COMMITMENT_FAILURES.includes(reason) ? 'refused' : 'failed';
    return { state, detail: `The archive took it, but will not commit to it. ${describeStatus(reason)}` };
  }
  if (typeof report !== 'string' && report.committed.has(uid)) return { ...stored, committed: true };
  const why = typeof report === 'string' ? report : "The archive's report leaves it out";
  const detail = `Stored, but not committed. ${why}`;
  // One with a warning is sent again, since asking only for its commitment would lose the warning.
  return stored.state === 'warning'
    ? { state: 'failed', detail: `${stored.detail}. ${detail}` }
    : { state: 'uncommitted', detail };
}

/** Stores the instances and, where the destination is set up so, has them committed. An outcome for each. */
export async function send(
  peer: Peer,
  instances: readonly Outgoing[],
  job: JobOptions = {},
): Promise<Outcome[]> {
  const unsent = instances.filter(({ isStored }) => !isStored);
  const answers = await store(peer, unsent, job);
  const answerOf = new Map(unsent.map((instance, at) => [instance, answers[at]]));
  const outcomes = instances.map(
    (instance): Outcome => answerOf.get(instance) ?? { state: 'stored', detail: '' },
  );

  const { destination, credentials } = peer;
  const hasArrived = ({ state }: Outcome) => state === 'stored' || state === 'warning';
  const arrived = instances.filter((_, at) => hasArrived(outcomes[at]));
  if (destination.protocol !== 'dimse' || !destination.commitment || !arrived.length) return outcomes;
  job.onProgress?.('Waiting for the commitment', 1);
  const link = { destination, credentials, signal: job.signal };
  const report = await requestCommitment(link, arrived).catch(detailOf);
  return outcomes.map((outcome, at) =>
    hasArrived(outcome) ? afterCommitment(outcome, instances[at].sopInstanceUid, report) : outcome,
  );
}

/** Newest first. `truncated` is set where more matched than are listed. */
export async function findStudies(peer: Peer, query: StudyQuery, job: JobOptions = {}) {
  const from = query.from.replaceAll('-', '');
  const to = query.to.replaceAll('-', '');
  const keys = {
    // People type "Doe, Jane" or the start of a name.
    PatientName: query.patientName.replace(/\s*,\s*/, '^'),
    PatientID: query.patientId,
    AccessionNumber: query.accessionNumber,
    StudyDate: from === to ? from : `${from}-${to}`,
    StudyInstanceUID: '',
    PatientBirthDate: '',
    PatientSex: '',
    StudyDescription: '',
    ModalitiesInStudy: '',
  };
  const { matches, truncated } = await archiveOf(peer, job).find('STUDY', keys, MOST_STUDIES);
  const studies = matches.map((match): RemoteStudy => ({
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
    truncated,
  };
}

export async function findSeries(
  peer: Peer,
  studyUid: string,
  job: JobOptions = {},
): Promise<{ series: RemoteSeries[]; truncated: boolean }> {
  const keys = {
    StudyInstanceUID: studyUid,
    SeriesInstanceUID: '',
    SeriesNumber: '',
    Modality: '',
    SeriesDescription: '',
    NumberOfSeriesRelatedInstances: '',
  };
  const { matches, truncated } = await archiveOf(peer, job).find('SERIES', keys, MOST_SERIES);
  const series = matches
    .map((match) => ({
      uid: match('SeriesInstanceUID'),
      number: match('SeriesNumber'),
      modality: match('Modality'),
      description: match('SeriesDescription'),
      instanceCount: Number(match('NumberOfSeriesRelatedInstances')) || null,
    }))
    .sort((a, b) => Number(a.number) - Number(b.number));
  return { series, truncated };
}

import { once } from 'node:events';
import { echo, findSeries, findStudies, send } from '#main/operations/archive';
import { retrieveStudy, type StudyRequest } from '#main/operations/retrieve';
import type { Peer } from '#main/pacs/peer';
import { startReceiver } from '#main/pacs/receiver';
import { RECEIVER_NEWS } from '#shared/contract/ipc/pacs';
import type { Outgoing, Receiver, StudyQuery } from '#shared/contract/pacs';
import type { TaskJob } from './job';

export const networkTasks = {
  echo,
  sendInstances: (input: { peer: Peer; instances: Outgoing[] }, job: TaskJob) =>
    send(input.peer, input.instances, job),
  findStudies: (input: { peer: Peer; query: StudyQuery }, job: TaskJob) =>
    findStudies(input.peer, input.query, job),
  findRemoteSeries: (input: { peer: Peer; studyUid: string }, job: TaskJob) =>
    findSeries(input.peer, input.studyUid, job),
  retrieve: ({ peer, ...request }: StudyRequest & { peer: Peer }, job: TaskJob) =>
    retrieveStudy(peer, request, job),

  /** Runs until it is cancelled, and tells what happens as its progress. */
  async receive({ receiver, inbox }: { receiver: Receiver; inbox: string }, job: TaskJob): Promise<void> {
    let receivedCount = 0;
    const stop = await startReceiver(receiver, inbox, {
      onReceived() {
        receivedCount++;
        job.onProgress(RECEIVER_NEWS.received, receivedCount);
      },
      onProblem: (message) => job.onProgress(message, 0),
    });
    job.onProgress(RECEIVER_NEWS.listening, 0);
    if (!job.signal.aborted) await once(job.signal, 'abort');
    await stop();
  },
};

import { randomUUID, X509Certificate } from 'node:crypto';
import { basename } from 'node:path';
import { readText } from '#main/formats/files/text-file';
import type { pacsCalls } from '#shared/contract/ipc/pacs';
import type { Credentials } from '#shared/contract/pacs';
import { InputError } from '#shared/contract/problem';
import type { Context, Handlers } from '../context';
import { Destinations } from '../destinations';
import { SendQueue } from '../send-queue';
import { dicomExportHandlers } from './dicom-export';
import { inboxHandlers } from './inbox';
import { filingHandlers } from './report-filing';

/** Only the certificates of a file reach the page, whatever else it holds. */
async function certificatesIn(path: string): Promise<string> {
  const blocks = (await readText(path)).match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
  try {
    return (blocks ?? ['']).map((block) => new X509Certificate(block).toString()).join('');
  } catch {
    throw new InputError(`${basename(path)} holds no certificate in PEM form.`);
  }
}

export function pacsHandlers(context: Context): Handlers<typeof pacsCalls> {
  const { library, presets, files, networkWorker } = context;
  const destinations = new Destinations(library.destinations, presets.destinations);
  const queue = new SendQueue(context, destinations);
  const retrieved: string[] = [];

  const typedCredentials = async (draft: {
    secret?: string;
    clientCertificateToken?: string;
  }): Promise<Credentials> => ({
    ...(draft.secret && { secret: draft.secret }),
    ...(draft.clientCertificateToken && {
      clientCertificate: await readText(files.pathOf(draft.clientCertificateToken)),
    }),
  });

  return {
    ...dicomExportHandlers(context, queue),
    ...filingHandlers(context, queue),
    ...inboxHandlers(context),

    'destinations.list': () => destinations.list(),
    async 'destinations.save'({ destinationId, destination, ...draft }) {
      const credentials = await typedCredentials(draft);
      const id = destinationId ?? randomUUID();
      if (
        destinations.list().some((other) => other.id !== id && other.destination.name === destination.name)
      ) {
        throw new InputError('Another destination has this name.');
      }
      if (!destinationId || !destinations.get(id).preset) library.destinations.save(id, destination);
      if (Object.keys(credentials).length) await destinations.saveCredentials(id, credentials);
      return id;
    },
    async 'destinations.test'({ destinationId, destination, ...draft }, request) {
      const saved = destinationId ? await destinations.credentials(destinationId, destination) : {};
      await networkWorker.run(
        'echo',
        { destination, credentials: { ...saved, ...(await typedCredentials(draft)) } },
        request,
      );
    },
    'destinations.delete'({ destinationId }) {
      destinations.forgetCredentials(destinationId);
      library.destinations.remove(destinationId);
    },
    'destinations.forgetCredentials': ({ destinationId }) => destinations.forgetCredentials(destinationId),
    'destinations.readAuthority': ({ token }) => certificatesIn(files.pathOf(token)),

    'sends.list': () => queue.list(),
    'sends.instances': ({ sendId }) => library.sends.instances(sendId),
    'sends.retry': ({ sendId, asPet }) => queue.retry(sendId, asPet),
    'sends.stop': ({ sendId }) => queue.stop(sendId),
    'sends.remove': ({ sendId }) => queue.remove(sendId),

    'pacs.findStudies': async ({ destinationId, query }, request) =>
      networkWorker.run('findStudies', { peer: await destinations.peer(destinationId), query }, request),
    'pacs.findSeries': async ({ destinationId, studyUid }, request) =>
      networkWorker.run(
        'findRemoteSeries',
        { peer: await destinations.peer(destinationId), studyUid },
        request,
      ),
    async 'pacs.retrieve'({ destinationId, studyUid, seriesUids }, request) {
      const peer = await destinations.peer(destinationId);
      const { id, path: folder } = await library.folders.scratch();
      retrieved.push(id);
      const { notes } = await networkWorker.run(
        'retrieve',
        { peer, folder, studyUid, seriesNames: seriesUids },
        request,
      );
      return { grant: { ...files.grant(folder), name: peer.destination.name }, notes };
    },
    'pacs.discardRetrieved': () => library.folders.remove(retrieved.splice(0)),
  };
}

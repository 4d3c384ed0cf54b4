import { randomUUID, X509Certificate } from 'node:crypto';
import { basename } from 'node:path';
import { readText } from '#main/formats/text-file';
import type { pacsCalls } from '#shared/contract/ipc/pacs';
import type { Credentials } from '#shared/contract/pacs';
import { InputError } from '#shared/contract/problem';
import type { Context, Handlers } from '../context';
import { Destinations } from '../destinations';
import { SendQueue } from '../send-queue';
import { dicomExportHandlers } from './dicom-export';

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
  const { library, presets, files, jobWorker } = context;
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
      if (Object.keys(credentials).length) destinations.saveCredentials(id, credentials);
      return id;
    },
    async 'destinations.test'({ destinationId, destination, ...draft }, request) {
      const saved = destinationId ? destinations.credentials(destinationId, destination) : {};
      await jobWorker.run(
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

    'pacs.findStudies': ({ destinationId, query }, request) =>
      jobWorker.run('findStudies', { peer: destinations.peer(destinationId), query }, request),
    'pacs.findSeries': ({ destinationId, studyUid }, request) =>
      jobWorker.run('findRemoteSeries', { peer: destinations.peer(destinationId), studyUid }, request),
    async 'pacs.retrieve'({ destinationId, ...wanted }, request) {
      const peer = destinations.peer(destinationId);
      const { id, path: folder } = await library.folders.scratch();
      retrieved.push(id);
      await jobWorker.run('retrieve', { peer, folder, ...wanted }, request);
      return { ...files.grant(folder), name: peer.destination.name };
    },
    'pacs.discardRetrieved': () => library.folders.remove(retrieved.splice(0)),
  };
}

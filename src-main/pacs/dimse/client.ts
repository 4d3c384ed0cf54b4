import { readFile } from 'node:fs/promises';
import type { Credentials, DimseDestination, Outcome, Outgoing } from '#shared/contract/pacs';
import { counted } from '#shared/format';
import { Attributes } from '#main/formats/dicom/attributes';
import { encodeFileStart } from '#main/formats/dicom/encode';
import { damaged, parseElements, readDicomFile } from '#main/formats/dicom/part10';
import { STORAGE, SYNTAX } from '#main/formats/dicom/uids';
import type { Archive, Keys, Match } from '../archive';
import { ArchiveError } from '../connection';
import { describeStatus, outcomeOfStatus } from '../status';
import { Association, MAX_CONTEXTS, type Context } from './association';
import { COMMAND, encodeKeys, parseImplicit, RESPONSE, withoutVrs } from './elements';

const SERVICES = {
  echo: { sopClassUid: '1.2.840.10008.1.1', title: 'C-ECHO' },
  find: { sopClassUid: '1.2.840.10008.5.1.4.1.2.2.1', title: 'C-FIND' },
  get: { sopClassUid: '1.2.840.10008.5.1.4.1.2.2.3', title: 'C-GET' },
};
const MEDIUM_PRIORITY = 0;
const NO_STATUS = 0xc000;

const isPending = (status: number) => status === 0xff00 || status === 0xff01;

/** Every kind of object that Voxkin reads, in every syntax, so that the archive can send what it holds. */
const INCOMING = Object.values(STORAGE).flatMap((sopClassUid) =>
  [...new Set([SYNTAX.explicit, ...Object.values(SYNTAX)])].map((syntax) => ({
    sopClassUid,
    syntax,
    incoming: true,
  })),
);

function contextsFor(instances: readonly Outgoing[]): Context[] {
  // Some archives drop, without a reason, a connection in which they accept nothing.
  const contexts = new Map<string, Context>([['', { ...SERVICES.echo, syntax: SYNTAX.implicit }]]);
  for (const { sopClassUid, syntax: own } of instances) {
    for (const syntax of own === SYNTAX.explicit ? [own, SYNTAX.implicit] : [own]) {
      contexts.set(`${sopClassUid} ${syntax}`, { sopClassUid, syntax });
    }
  }
  return [...contexts.values()].slice(0, MAX_CONTEXTS);
}

async function storeOne(association: Association, instance: Outgoing): Promise<Outcome> {
  const { path, sopClassUid, sopInstanceUid, syntax } = instance;
  const asItIs = association.accepted(sopClassUid, syntax);
  const contextId =
    asItIs ?? (syntax === SYNTAX.explicit && association.accepted(sopClassUid, SYNTAX.implicit));
  if (!contextId) {
    // Implicit little endian is never refused for a class that is supported.
    const classRejected = association.rejectsClass(sopClassUid) || syntax === SYNTAX.explicit;
    const what = classRejected ? 'this kind of object' : `the transfer syntax ${syntax}`;
    return { state: 'refused', detail: `The archive does not take ${what}`, classRejected };
  }
  const file = readDicomFile(path);
  if (!file) throw damaged(path);
  const bytes = await readFile(path);
  const data = asItIs
    ? bytes.subarray(file.dataSetOffset)
    : withoutVrs(parseElements(bytes, file.dataSetOffset, syntax).set);
  // A deflated data set may have an odd length, which the network does not allow.
  const even = data.length % 2 ? Buffer.concat([data, Buffer.of(0)]) : data;
  await association.request(
    contextId,
    { field: COMMAND.store, priority: MEDIUM_PRIORITY, sopClassUid, sopInstanceUid },
    even,
  );
  const { status = NO_STATUS, comment } = await association.receive();
  return outcomeOfStatus(status, comment);
}

export function dimseArchive(
  destination: DimseDestination,
  credentials: Credentials,
  signal?: AbortSignal,
): Archive {
  /** Makes one request, and yields what the archive sends before its final answer. */
  async function* converse(service: keyof typeof SERVICES, keys: Keys | null, incoming: Context[] = []) {
    const { sopClassUid, title } = SERVICES[service];
    const contexts = [{ sopClassUid, syntax: SYNTAX.implicit }, ...incoming];
    const association = await Association.open(destination, credentials, contexts, signal);
    try {
      const contextId = association.accepted(sopClassUid, SYNTAX.implicit);
      if (!contextId) throw new ArchiveError(destination, `does not offer ${title} to this computer`, true);
      const request = { field: COMMAND[service], sopClassUid, ...(keys && { priority: MEDIUM_PRIORITY }) };
      await association.request(contextId, request, keys && encodeKeys(keys));
      for (;;) {
        const message = await association.receive();
        const { status = NO_STATUS, comment, failedCount } = message;
        if (message.field === COMMAND.store || isPending(status)) {
          yield { association, message };
        } else if (status !== 0 || failedCount) {
          const what = failedCount
            ? `could not send ${counted(failedCount, 'image')}`
            : `refused the ${title}`;
          throw new ArchiveError(destination, `${what}. ${describeStatus(status, comment)}`, true);
        } else return await association.release();
      }
    } finally {
      association.abort();
    }
  }

  return {
    async echo() {
      for await (const { association } of converse('echo', null)) association.abort();
    },

    async *store(instances) {
      const association = await Association.open(destination, credentials, contextsFor(instances), signal);
      try {
        for (const instance of instances) yield await storeOne(association, instance);
        await association.release();
      } finally {
        association.abort();
      }
    },

    async find(level, keys, limit) {
      const matches: Match[] = [];
      for await (const { message } of converse('find', { ...keys, QueryRetrieveLevel: level })) {
        const attributes = new Attributes([parseImplicit(Buffer.concat(message.data ?? []))]);
        if (matches.push((keyword) => attributes.text(keyword)) === limit) break;
      }
      return matches;
    },

    async *retrieve(StudyInstanceUID, SeriesInstanceUID) {
      const keys = { QueryRetrieveLevel: 'SERIES', StudyInstanceUID, SeriesInstanceUID };
      for await (const { association, message } of converse('get', keys, INCOMING)) {
        if (message.field !== COMMAND.store) continue;
        const { contextId, data, messageId: respondsTo, sopClassUid = '', sopInstanceUid = '' } = message;
        yield [
          encodeFileStart(sopClassUid, sopInstanceUid, association.syntaxOf(contextId)),
          ...(data ?? []),
        ];
        const response = {
          field: COMMAND.store | RESPONSE,
          respondsTo,
          status: 0,
          sopClassUid,
          sopInstanceUid,
        };
        await association.send(contextId, response);
      }
    },
  };
}

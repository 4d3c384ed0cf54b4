import { Attributes } from '#main/formats/dicom/attributes';
import { TAGS } from '#main/formats/dicom/tags';
import {
  announcesData,
  COMMAND,
  decodeCommand,
  encodeCommand,
  encodeKeys,
  parseImplicit,
  RESPONSE,
} from '#main/pacs/dimse/elements';
import {
  associateItems,
  associatePdu,
  item,
  ITEM,
  itemsOf,
  messagePdus,
  pdu,
  PDU,
  readTraffic,
} from '#main/pacs/dimse/pdu';

function negotiate(archive, request, contexts) {
  if (request.body.toString('latin1', 4, 20).trim() !== archive.aeTitle) return pdu(PDU.reject, [0, 1, 1, 7]);
  const proposals = associateItems(request).filter(({ type }) => type === ITEM.proposedContext);
  const answers = proposals.map(({ body }) => {
    const [sopClassUid, syntax] = [...itemsOf(body.subarray(4))].map((entry) => String(entry.body));
    const result = archive.rejectedClasses.includes(sopClassUid)
      ? 3
      : archive.syntaxes.includes(syntax)
        ? 0
        : 4;
    if (!result) contexts.set(body[0], { sopClassUid, syntax });
    return item(ITEM.answeredContext, [body[0], 0, result, 0], item(ITEM.transferSyntax, syntax));
  });
  return associatePdu(PDU.accept, archive.aeTitle, '', answers, []);
}

function queryOf(data) {
  const set = parseImplicit(Buffer.concat(data));
  const named = Object.keys(TAGS).filter(
    (keyword) => set.elements[TAGS[keyword]] && keyword !== 'SpecificCharacterSet',
  );
  const { QueryRetrieveLevel: level, ...keys } = Object.fromEntries(
    named.map((keyword) => [keyword, new Attributes([set]).text(keyword)]),
  );
  return { level, keys };
}

export async function serveDimse(archive, socket) {
  const contexts = new Map();
  const traffic = readTraffic(socket, announcesData, Infinity);
  const send = (contextId, command, data) => {
    const message = { contextId, command: encodeCommand(command, Boolean(data)), data: data ? [data] : null };
    for (const bytes of messagePdus(message, 16384)) socket.write(bytes);
  };

  async function answer({ contextId, command, data }) {
    const { field, messageId: respondsTo } = decodeCommand(command);
    const respond = (status, keys) => send(contextId, { field: field | RESPONSE, respondsTo, status }, keys);
    if (field === COMMAND.store) {
      const { status } = archive.offer(Buffer.concat(data), contexts.get(contextId).syntax);
      return status === 'hang-up' ? socket.destroy() : respond(status);
    }
    const { level, keys } = queryOf(data ?? []);
    if (field === COMMAND.find)
      archive.answers(level, keys).forEach((match) => respond(0xff00, encodeKeys(match)));
    for (const { attributes, data, syntax } of field === COMMAND.get ? archive.matching(keys) : []) {
      const [sopClassUid, sopInstanceUid] = [
        attributes.code('SOPClassUID'),
        attributes.code('SOPInstanceUID'),
      ];
      const [id] = [...contexts].find(
        ([, context]) => context.sopClassUid === sopClassUid && context.syntax === syntax,
      );
      if (archive.statusOf({ attributes }) === 'hang-up') return socket.destroy();
      send(id, { field: COMMAND.store, messageId: 1, sopClassUid, sopInstanceUid }, data);
      await traffic.next();
    }
    respond(0);
  }

  try {
    for await (const received of traffic) {
      if (received.type === PDU.request) socket.write(negotiate(archive, received, contexts));
      else if (received.type === PDU.release) socket.write(pdu(PDU.released, [0, 0, 0, 0]));
      else if (!received.type) await answer(received);
    }
  } catch (error) {
    // A caller may hang up at any time.
    if (!error.code) throw error;
  }
}

import { createInterface } from 'node:readline/promises';
import type { Command } from 'commander';
import { addressOf, isEncrypted } from '#shared/contract/pacs';
import { InputError } from '#shared/contract/problem';
import { counted } from '#shared/format';
import { formatTable } from '#shared/tables';
import { STORAGE } from '#main/formats/dicom/uids';
import { send } from '#main/pacs/operations';
import { listOutgoing } from '#main/pacs/outgoing';
import { addPeerOptions, ADDRESS_HELP, peerOf, type PeerFlags } from '../pacs-options';
import { printable, progressReporter, tell } from '../terminal';

async function confirm(): Promise<void> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question('Send? [y/N] ').finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new InputError('Nothing was sent.');
}

async function sendFiles(paths: string[], flags: PeerFlags & { to: string; yes?: boolean }): Promise<void> {
  const peer = await peerOf(flags.to, flags);
  const { instances, patients } = await listOutgoing(paths);
  const whose = patients.map(({ name, id }) => `${name} (ID ${id})`).join(' and ');
  const where = `${addressOf(peer.destination)}, ${isEncrypted(peer.destination) ? 'over TLS' : 'not encrypted'}`;
  tell(`${counted(instances.length, 'instance')} of ${whose} to ${where}.`);
  if (!flags.yes && process.stdin.isTTY) await confirm();
  else if (!flags.yes && patients.length > 1) {
    throw new InputError('These files belong to several patients. Add --yes to send them all.');
  }

  const outcomes = await send(peer, instances, { onProgress: progressReporter() });
  const rows = outcomes.map(({ state, detail }, at) => [instances[at].path, state, detail]);
  process.stdout.write(printable(formatTable([['file', 'status', 'detail'], ...rows])));
  const faults = outcomes.filter(({ state }) => state !== 'stored');
  if (!faults.length) return tell(`The archive stored ${counted(outcomes.length, 'instance')}.`);

  const warned = faults.filter(({ state }) => state === 'warning').length;
  const offersPet = outcomes.some(
    (outcome, at) => outcome.classRejected && instances[at].sopClassUid === STORAGE.parametricMap,
  );
  const sentences = [
    faults.length > warned ? `${faults.length - warned} of ${outcomes.length} instances were not stored` : [],
    warned ? `${warned} of ${outcomes.length} instances came back with a warning` : [],
    [...new Set(faults.map(({ detail }) => detail))].slice(0, 3),
    offersPet ? 'Export the map with --as pet, which any archive that holds PET takes' : [],
  ];
  throw new InputError(printable(`${sentences.flat().join('. ')}.`));
}

export function define(command: Command): void {
  command
    .description("send DICOM files to an archive, and list each one's status")
    .argument('<paths...>', 'folders or files')
    .requiredOption('--to <archive>', ADDRESS_HELP)
    .option('--yes', 'do not ask first');
  addPeerOptions(command).action(sendFiles);
}

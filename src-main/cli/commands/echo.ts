import type { Command } from 'commander';
import { addressOf } from '#shared/contract/pacs';
import { echo } from '#main/operations/archive';
import { addPeerOptions, ADDRESS_HELP, peerOf, type PeerFlags } from '../pacs-options';

export function define(command: Command): void {
  command.description('test the connection to an archive').argument('<archive>', ADDRESS_HELP);
  addPeerOptions(command).action(async (address: string, flags: PeerFlags) => {
    const peer = await peerOf(address, flags);
    await echo(peer);
    console.log(`${addressOf(peer.destination)} answers.`);
  });
}

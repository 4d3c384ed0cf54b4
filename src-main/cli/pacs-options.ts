import type { Command } from 'commander';
import { destinationSchema, isEncrypted } from '#shared/contract/pacs';
import { InputError } from '#shared/contract/problem';
import { readText } from '#main/formats/text-file';
import type { Peer } from '#main/pacs/operations';

export interface PeerFlags {
  aet?: string;
  tls?: boolean;
  ca?: string;
  clientCert?: string;
  user?: string;
}

export const ADDRESS_HELP = 'AET@HOST:PORT, or the address of a DICOMweb service';

export const addPeerOptions = (command: Command) =>
  command
    .optionsGroup('The connection:')
    .option('--aet <title>', "this computer's AE title (default: VOXKIN)")
    .option('--tls', "encrypt, and verify the archive's certificate")
    .option('--ca <file>', "the authority of the archive's certificate, as PEM; implies --tls")
    .option('--client-cert <file>', 'a certificate and its key, as PEM; implies --tls')
    .option('--user <name>', 'for DICOMweb; the password, or a token, is read from VOXKIN_PACS_SECRET');

export async function peerOf(address: string, flags: PeerFlags): Promise<Peer> {
  const common = { name: 'archive', caCertificate: flags.ca && (await readText(flags.ca)) };
  const tls = Boolean(flags.tls || flags.ca || flags.clientCert);
  const [, aeTitle, host, port] = /^(.+)@\[?(.+?)\]?:(\d+)$/.exec(address) ?? [];
  const isWeb = address.includes('://');
  if (!isWeb && !port) throw new InputError(`The archive must be given as ${ADDRESS_HELP}.`);
  const parsed = destinationSchema.safeParse(
    isWeb
      ? { ...common, protocol: 'dicomweb', url: address, user: flags.user }
      : { ...common, protocol: 'dimse', aeTitle, host, port: Number(port), ownAeTitle: flags.aet, tls },
  );
  if (!parsed.success) throw new InputError(parsed.error.issues[0].message);
  if (tls && !isEncrypted(parsed.data))
    throw new InputError('TLS needs an address that starts with https://.');
  // An argument would show in the list of processes, and in the shell's history.
  const secret = process.env.VOXKIN_PACS_SECRET;
  const clientCertificate = flags.clientCert && (await readText(flags.clientCert));
  return { destination: parsed.data, credentials: { secret, clientCertificate } };
}

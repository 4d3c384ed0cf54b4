import type { Credentials, Destination } from '#shared/contract/pacs';
import type { JobOptions } from '#shared/contract/job';
import type { Archive } from './archive';
import { dimseArchive } from './dimse/client';
import { webArchive } from './web/client';

export interface Peer {
  destination: Destination;
  credentials: Credentials;
}

export const archiveOf = ({ destination, credentials }: Peer, { signal }: JobOptions): Archive =>
  destination.protocol === 'dimse'
    ? dimseArchive(destination, credentials, signal)
    : webArchive(destination, credentials, signal);

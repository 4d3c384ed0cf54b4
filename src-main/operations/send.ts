import { STORAGE } from '#main/formats/dicom/uids';
import type { JobOptions } from '#shared/contract/job';
import { send } from './archive';
import { listOutgoing } from '#main/pacs/outgoing';
import type { Peer } from '#main/pacs/peer';
import type { Outgoing } from '#shared/contract/pacs';
import type { Problem } from '#shared/contract/problem';

export type Shipment = Awaited<ReturnType<typeof listOutgoing>>;
type Outcomes = Awaited<ReturnType<typeof send>>;

/** Null where the archive stored every instance as it is. */
function shortfallOf(instances: readonly Outgoing[], outcomes: Outcomes): Problem | null {
  const faults = outcomes.filter(({ state }) => state !== 'stored');
  if (!faults.length) return null;
  const warned = faults.filter(({ state }) => state === 'warning').length;
  const uncommitted = faults.filter(({ state }) => state === 'uncommitted').length;
  const unsent = faults.length - warned - uncommitted;
  const offersPet = outcomes.some(
    (outcome, at) => outcome.classRejected && instances[at].sopClassUid === STORAGE.parametricMap,
  );
  const sentences = [
    unsent ? `${unsent} of ${outcomes.length} instances were not stored` : [],
    uncommitted ? `${uncommitted} of ${outcomes.length} instances were not committed` : [],
    warned ? `${warned} of ${outcomes.length} instances came back with a warning` : [],
    [...new Set(faults.map(({ detail }) => detail))].slice(0, 3),
  ];
  const remedy = offersPet ? { id: 'export-as-pet' as const } : undefined;
  return { severity: 'error', code: 'send-incomplete', message: `${sentences.flat().join('. ')}.`, remedy };
}

/** Sends the DICOM files under `paths`, unless `approve` throws. Gives each instance's outcome, and what fell short. */
export async function sendFiles(
  peer: Peer,
  paths: readonly string[],
  approve: (shipment: Shipment) => Promise<void>,
  job: JobOptions,
) {
  const shipment = await listOutgoing(paths);
  await approve(shipment);
  const { instances } = shipment;
  const outcomes = await send(peer, instances, job);
  return { instances, outcomes, shortfall: shortfallOf(instances, outcomes) };
}

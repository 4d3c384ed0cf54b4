// Regions that come to a scan from the atlas, a file or another scan, with the record of how they came.
import { randomUUID } from 'node:crypto';
import { keyOf } from '#main/analysis/prepare/voxel-reader';
import type { Library } from '#main/library/library';
import { regionColour, type RegionBatch } from '#shared/contract/ipc/records';
import { presentRegistrationsOf, type BroughtRegions } from '#shared/contract/ipc/registration';
import type { JobOptions } from '#shared/contract/job';
import { InputError } from '#shared/contract/problem';
import type { Region } from '#shared/contract/scan';
import type { Transform } from '#shared/imaging/space';
import { freeRegionName, selectRegions } from '#shared/kinetics/regional/region-names';
import {
  asLaidAmong,
  atlasRegionsAmong,
  drawnRecords,
  hasOwnLabels,
  regionBatches,
  registeredAnatomies,
  scanInput,
} from './scan-inputs';
import type { WorkerProcess } from './worker-process';

export const withNewId = ({ name, label, voxels }: Region) => ({ id: randomUUID(), name, label, voxels });

export const transformOf = ({ from, to, affine }: Transform): Transform => ({ from, to, affine });

/** The origin is stored before the regions are, so that no fit can use them without it. */
export function bring(
  library: Library,
  seriesId: string,
  regions: BroughtRegions['regions'],
  batch: Omit<RegionBatch, 'regionIds'>,
): BroughtRegions {
  const earlier = library.series.attachments(seriesId).origins;
  const added = { ...batch, regionIds: regions.map(({ id }) => id) };
  const origins = { batches: [...(earlier?.batches ?? []), added] };
  library.series.attach(seriesId, { origins });
  return { regions, origins };
}

/** `only` names the one group that is wanted, where that is not the whole atlas. `start` is the user's own placing. */
export async function bringAtlas(
  library: Library,
  worker: WorkerProcess,
  { seriesId, only, start }: { seriesId: string; only: string | null; start?: Transform },
  job: JobOptions,
): Promise<BroughtRegions> {
  const order = {
    scan: scanInput(library, seriesId),
    anatomies: registeredAnatomies(library, seriesId),
    start,
  };
  const { regions, groups, ...placed } = await worker.run('layAtlas', order, job);
  job.signal?.throwIfAborted();
  // Where regions overlap, the read-out names the later one, which should be the finer.
  const wanted = only ? selectRegions(groups, [only]) : [...groups, ...regions];
  return bring(library, seriesId, wanted.map(withNewId), {
    source: 'atlas',
    ...placed,
    needsCheck: false,
    group: only ?? undefined,
    laidDigests: wanted.map(({ voxels }) => keyOf(voxels)),
  });
}

/** The regions of the scan `otherId`. What is known of them there comes with them: a doubt, and that the atlas drew them. */
export async function bringFromScan(
  library: Library,
  worker: WorkerProcess,
  { seriesId, otherId, start }: { seriesId: string; otherId: string; start?: Transform },
  job: JobOptions,
): Promise<BroughtRegions> {
  const records = drawnRecords(library, otherId);
  if (!records.length) throw new InputError('That scan has no regions. Give it some first.');
  const batches = regionBatches(library, otherId);
  const inherited = presentRegistrationsOf(batches, library.series.transforms(otherId)).filter(
    ({ kind, verdict }) => verdict !== 'good' || kind === 'atlas-on-anatomy' || kind === 'atlas-on-scan',
  );
  const order = { scan: scanInput(library, seriesId), other: scanInput(library, otherId), start };
  const { regions: found, transform, record } = await worker.run('carryRegions', order, job);
  const regions = found.map(withNewId);
  const carriedOf = (some: readonly Region[]) =>
    regions.filter(({ name }) => some.some((region) => region.name === name));
  return bring(library, seriesId, regions, {
    source: 'scan',
    registrations: [...inherited, record],
    needsCheck: batches.some(({ needsCheck }) => needsCheck),
    via: transform,
    atlasIds: carriedOf(atlasRegionsAmong(records, batches)).map(({ id }) => id),
    hadNoOwnLabels: !hasOwnLabels(records, batches),
    laidDigests: carriedOf(asLaidAmong(records, batches)).map(({ voxels }) => keyOf(voxels)),
  });
}

/** Only for a scan that is not open: an open one's list is the page's, which would save over them. */
export function appendRegions(
  library: Library,
  seriesId: string,
  added: BroughtRegions['regions'],
  isOutlined: (region: Region) => boolean,
): void {
  const list = library.regions.list(seriesId);
  const keptCount = list.length;
  for (const region of added) {
    const name = freeRegionName(region.name, list);
    list.push({ ...region, name, colour: regionColour(list.length), hidden: !isOutlined(region) });
  }
  library.regions.save(
    seriesId,
    list.map(({ id }) => id),
    list.slice(keptCount),
  );
}

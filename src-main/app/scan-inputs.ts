// What the library holds of a scan, in the form that the workers take.
import { keyOf } from '#main/analysis/prepare/voxel-reader';
import type { Library } from '#main/library/library';
import {
  atlasIdsOf,
  batchesInUse,
  batchesReliedOn,
  isRegistered,
  presentRegistrationsOf,
  structuresFirst,
  templateBatch,
  warpOfBatch,
  warpOfResult,
} from '#shared/contract/ipc/registration';
import type { AnalysisRecord, RegionBatch, RegionRecord } from '#shared/contract/ipc/records';
import type { ScanProtocol } from '#shared/contract/protocol';
import type { Region } from '#shared/contract/scan';
import type { FitInput, NormalsInput } from './tasks/analysis';
import type { RegisteredAnatomy, ScanInput } from './tasks/registration';

/** A region that is still empty takes no part. */
export const drawnRecords = (library: Library, seriesId: string) =>
  library.regions.list(seriesId).filter(({ voxels }) => voxels.length);

const bare = ({ name, label, voxels }: Region): Region => ({ name, label, voxels });

export const drawnRegions = (library: Library, seriesId: string) => drawnRecords(library, seriesId).map(bare);

export const regionBatches = (library: Library, seriesId: string) =>
  structuresFirst(library.series.attachments(seriesId).origins, drawnRecords(library, seriesId));

/** With the batch that gives the template's place, though it gave no regions. */
export const reliedOnBatches = (library: Library, seriesId: string) =>
  batchesReliedOn(library.series.attachments(seriesId).origins, drawnRecords(library, seriesId));

const cameByRegistration = (batches: readonly RegionBatch[]) =>
  batches.some(({ registrations }) => registrations.length);

/** From the template to a result's scan, if the atlas was in place when it was fitted. */
export const warpOf = (library: Library, { seriesId, plan }: AnalysisRecord) =>
  warpOfResult(library.series.attachments(seriesId).origins, plan);

/** The latest first, without those in the bin. */
export function registeredAnatomies(library: Library, seriesId: string): RegisteredAnatomy[] {
  return library.series
    .transforms(seriesId)
    .filter(isRegistered)
    .filter(({ from }) => library.series.has(from.id))
    .map((alignment) => ({ alignment, series: library.series.stored(alignment.from.id) }))
    .reverse();
}

export const scanInput = (library: Library, seriesId: string): ScanInput => ({
  seriesId,
  series: library.series.stored(seriesId),
  protocol: library.series.protocol(seriesId),
  regions: drawnRegions(library, seriesId),
  needsRestingPose: cameByRegistration(regionBatches(library, seriesId)),
});

/** The regions that are still as the atlas laid them. It takes a checksum of each. */
export const asLaidAmong = (records: readonly RegionRecord[], batches: readonly RegionBatch[]) =>
  records.filter(({ id, voxels }) =>
    batches.some(
      ({ regionIds, laidDigests }) => regionIds.includes(id) && laidDigests?.includes(keyOf(voxels)),
    ),
  );

export function atlasRegionsAmong(records: readonly RegionRecord[], batches: readonly RegionBatch[]) {
  const ids = batches.flatMap(atlasIdsOf);
  return records.filter(({ id }) => ids.includes(id));
}

/** Regions that were all drawn by hand have no batch. */
export const hasOwnLabels = (records: readonly RegionRecord[], batches: readonly RegionBatch[]) =>
  batches.length
    ? batches.some(({ source, hadNoOwnLabels }) => source !== 'atlas' && !hadNoOwnLabels)
    : records.length > 0;

export function fitInput(
  library: Library,
  seriesId: string,
  protocol: ScanProtocol,
  records = drawnRecords(library, seriesId),
): FitInput {
  const { origins, ...attachments } = library.series.attachments(seriesId);
  const batches = batchesInUse(origins, records);
  const namesIn = ({ regionIds }: RegionBatch) =>
    records.filter(({ id }) => regionIds.includes(id)).map(({ name }) => name);
  const labelSets = batches
    .filter(({ source, needsCheck }) => source === 'file' || needsCheck)
    .map((batch) => ({ names: namesIn(batch), isVouchedFor: !batch.needsCheck }));
  // Only a correction asks which are the atlas's, so other refits are spared their checksums.
  const fromAtlas = protocol.pvc === 'none' ? [] : atlasRegionsAmong(records, batches);
  const registrations = presentRegistrationsOf(
    batchesReliedOn(origins, records),
    library.series.transforms(seriesId),
  );
  // An image that is only shown has its score and its picture in the report too.
  if (!registrations.some(({ kind }) => kind === 'anatomy')) {
    const shown = registeredAnatomies(library, seriesId).at(0);
    if (shown) registrations.unshift(shown.alignment.record);
  }
  return {
    series: library.series.stored(seriesId),
    regions: records.map(bare),
    labelSets,
    hasOwnLabels: hasOwnLabels(records, batches),
    atlasNames: fromAtlas.map(({ name }) => name),
    asLaidNames: asLaidAmong(fromAtlas, batches).map(({ name }) => name),
    needsRestingPose: cameByRegistration(batches),
    registrations,
    attachments,
    protocol,
  };
}

/** Undefined for a scan that is not set against a normal database. */
export function normalsInput(library: Library, seriesId: string): NormalsInput | undefined {
  const { normals, origins } = library.series.attachments(seriesId);
  if (!normals) return undefined;
  const batch = templateBatch(origins, drawnRecords(library, seriesId));
  return { content: library.normals.content(normals), warp: (batch && warpOfBatch(batch)) ?? null };
}

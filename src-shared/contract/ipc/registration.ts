import { z } from 'zod';
import isEqual from 'fast-deep-equal';
import type { Aspect, Surface } from '../../display/cortex-surface';
import { compose, type Affine } from '../../imaging/grid';
import { sameSpace, type Transform } from '../../imaging/space';
import { chainWarp, type Warp } from '../../registration/warp';
import type { Motion } from '../motion';
import type { RegistrationRecord } from '../registration';
import { scanProtocolSchema } from '../protocol';
import type { Plan } from '../results';
import type { Region } from '../scan';
import { call, id, returns, userText, type Parcel } from './call';
import { transformSchema, type Alignment, type RegionBatch, type RegionOrigins } from './records';

/** Regions for the page to add under these ids, by which the library knows where they came from. */
export interface BroughtRegions {
  regions: (Region & { id: string })[];
  origins: RegionOrigins;
}

export interface FollowedRegions extends BroughtRegions {
  replacedIds: string[];
  /** Set where the library's copy of a label image has gone, so that its regions could only be moved as they were. */
  lacksLabels: boolean;
}

/** Where the atlas or another scan lies before any registration, and its regions there. */
export interface StartingPlace {
  placing: Transform;
  regions: Region[];
}

/** The batches of which a region is left. */
export const batchesInUse = (origins: RegionOrigins | undefined, regions: readonly { id: string }[]) =>
  (origins?.batches ?? []).filter(({ regionIds }) => regions.some(({ id }) => regionIds.includes(id)));

/** The regions of a batch that the atlas outlined, on this scan or on one that they were carried from. */
export const atlasIdsOf = ({ source, regionIds, atlasIds = [] }: RegionBatch) =>
  source === 'atlas' ? regionIds : atlasIds;

/** Each registration once, though several batches may have come through it. */
export function registrationsOf(batches: readonly RegionBatch[]): RegistrationRecord[] {
  const records = batches.flatMap(({ registrations }) => registrations);
  return [...new Map(records.map((record) => [JSON.stringify(record), record])).values()];
}

/** From the template to the scan, for a batch that the atlas gave. */
export const warpOfBatch = ({ warp, via }: RegionBatch) => (warp && via ? chainWarp(warp, via) : warp);

/** The batch whose warp the scan has: that of its atlas regions, or else the latest that was laid. */
export const templateBatch = (origins: RegionOrigins | undefined, regions: readonly { id: string }[]) =>
  batchesInUse(origins, regions).findLast(({ warp }) => warp) ??
  origins?.batches.findLast(({ warp }) => warp);

/** The batches in use, led by the one that holds the atlas's structures, as `atlasRouteOf` needs. */
export function structuresFirst(origins: RegionOrigins | undefined, regions: readonly { id: string }[]) {
  const holdsStructures = (batch: RegionBatch) =>
    !batch.group && regions.some(({ id }) => atlasIdsOf(batch).includes(id));
  return batchesInUse(origins, regions).sort(
    (a, b) => Number(holdsStructures(b)) - Number(holdsStructures(a)),
  );
}

/** All that a result or a view may rest on: the batches in use, and the one that gives the warp. */
export function batchesReliedOn(origins: RegionOrigins | undefined, regions: readonly { id: string }[]) {
  const inUse = structuresFirst(origins, regions);
  const ofTemplate = templateBatch(origins, regions);
  return ofTemplate && !inUse.includes(ofTemplate) ? [...inUse, ofTemplate] : inUse;
}

/** Whether the anatomy that a batch came by way of has been moved or registered again without it. */
export const isLeftBehind = ({ via }: RegionBatch, alignments: readonly Alignment[]) =>
  via?.from.kind === 'anatomy' &&
  alignments.some(({ from, affine }) => sameSpace(from, via.from) && !isEqual(affine, via.affine));

const LEFT_BEHIND = 'The image has been moved since, and what came by way of it has not followed.';

/** Half of a score is never a good one, and still tells one registration from another. */
function asLeftBehind(record: RegistrationRecord): RegistrationRecord {
  if (record.kind !== 'anatomy') return record;
  return { ...record, verdict: 'doubtful', score: record.score / 2, faults: [LEFT_BEHIND, ...record.faults] };
}

/** The batches' registrations, as they stand against the anatomies' present alignments. */
export const presentRegistrationsOf = (batches: readonly RegionBatch[], alignments: readonly Alignment[]) =>
  registrationsOf(
    batches.map((batch) =>
      isLeftBehind(batch, alignments)
        ? { ...batch, registrations: batch.registrations.map(asLeftBehind) }
        : batch,
    ),
  );

/** The window registers everything to the resting pose. This takes it on to the pose of a fit. */
export function inPoseOf<Placing extends { affine: Affine }>(
  motion: Motion | undefined,
  placing: Placing,
): Placing {
  return motion?.fromResting ? { ...placing, affine: compose(motion.fromResting, placing.affine) } : placing;
}

/** The warp whose verdict a result records, in the result's pose. Null if it records none. */
export function warpOfResult(
  origins: RegionOrigins | undefined,
  { registrations = [], motion }: Pick<Plan, 'registrations' | 'motion'>,
): Warp | null {
  const isRecorded = (record: RegistrationRecord) =>
    registrations.some((used) => isEqual(used, record) || isEqual(used, asLeftBehind(record)));
  const own = origins?.batches.findLast((batch) => batch.warp && batch.registrations.every(isRecorded));
  const warp = own && warpOfBatch(own);
  return warp ? inPoseOf(motion, warp) : null;
}

/** The placing that a user can nudge: of the template, or of the other scan. */
export function placingOf(batch: RegionBatch): Transform | undefined {
  if (batch.source === 'scan') return batch.via;
  const warp = warpOfBatch(batch);
  return warp && { from: warp.from, to: warp.to, affine: warp.affine };
}

/** One that failed, or was moved by hand since, carries no regions. */
export const isRegistered = (alignment: Alignment): alignment is Required<Alignment> =>
  !!alignment.record && alignment.record.verdict !== 'failed';

export const registrationCalls = {
  /** `start` is how the image lies now. With `isNudged`, the search begins there. */
  'anatomy.register': call(
    { seriesId: id, start: transformSchema, isNudged: z.boolean() },
    returns<Required<Alignment>>(),
  ),
  /** Null where the scan shows no head whose motion can be measured. */
  'series.motion': call({ seriesId: id, protocol: scanProtocolSchema }, returns<Motion | null>()),
  /** Brings the regions that came by way of an anatomical image up to date with its registration. */
  'regions.follow': call({ seriesId: id, anatomyId: id }, returns<FollowedRegions | null>()),
  /** `only` names the one group that is wanted. `start` is the user's own placing. */
  'regions.fromAtlas': call(
    { seriesId: id, only: userText.nullable(), start: transformSchema.optional() },
    returns<BroughtRegions>(),
  ),
  /** The template's cortex, which is the same for every scan. */
  'atlas.cortex': call({}, returns<Parcel<Record<Aspect, Surface>>>()),
  'regions.fromScan': call(
    { seriesId: id, otherId: id, start: transformSchema.optional() },
    returns<BroughtRegions>(),
  ),
  /** Of the scan `otherId`, or else of the atlas. Nothing is stored. */
  'regions.startingPlace': call({ seriesId: id, otherId: id.nullable() }, returns<StartingPlace>()),
  /** The labels lie over the scan, or over `anatomyId`. A fit checks them against the head unless they are vouched for. */
  'regions.readFile': call(
    {
      seriesId: id,
      token: id,
      anatomyId: id.nullable().default(null),
      isVouchedFor: z.boolean().default(false),
    },
    returns<BroughtRegions>(),
  ),
};

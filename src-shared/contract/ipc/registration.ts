import { z } from 'zod';
import isEqual from 'fast-deep-equal';
import type { Aspect, Surface } from '../../display/cortex-surface';
import type { Transform } from '../../imaging/space';
import { chainWarp, type Warp } from '../../registration/warp';
import type { Motion } from '../motion';
import type { RegistrationRecord } from '../registration';
import { scanProtocolSchema } from '../protocol';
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
}

/** The batches of which a region is left. */
export const batchesInUse = (origins: RegionOrigins | undefined, regions: readonly { id: string }[]) =>
  (origins?.batches ?? []).filter(({ regionIds }) => regions.some(({ id }) => regionIds.includes(id)));

/** Each registration once, though several batches may have come through it. */
export function registrationsOf(batches: readonly RegionBatch[]): RegistrationRecord[] {
  const records = batches.flatMap(({ registrations }) => registrations);
  return [...new Map(records.map((record) => [JSON.stringify(record), record])).values()];
}

/** From the template to the scan, for a batch that the atlas gave. */
export const warpOfBatch = ({ warp, via }: RegionBatch) => (warp && via ? chainWarp(warp, via) : warp);

/** The warp that a result's regions came by. A result without the atlas's regions takes the scan's latest. */
export function warpOfResult(
  origins: RegionOrigins | undefined,
  registrations: readonly RegistrationRecord[] = [],
): Warp | null {
  const own = origins?.batches.findLast(
    (batch) =>
      batch.warp &&
      batch.registrations.every((record) => registrations.some((used) => isEqual(used, record))),
  );
  return (own && warpOfBatch(own)) ?? origins?.warp ?? null;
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

// Lays a patient's anatomy, and the atlas, over their scan. Both front ends come through here.
import { atlasRegions, type AtlasRegions } from '#shared/atlas/regions';
import type { RegistrationRecord } from '#shared/contract/registration';
import type { Grid } from '#shared/imaging/grid';
import type { Transform } from '#shared/imaging/space';
import { isCt } from '#shared/registration/anatomy-image';
import { fitAtlas } from '#shared/registration/fit-atlas';
import type { Anatomy, ScanImages } from '#shared/registration/inputs';
import { hasBetterVerdict } from '#shared/registration/quality';
import { registerAnatomy } from '#shared/registration/register';
import { chainWarp, type Warp } from '#shared/registration/warp';
import { recordOf, refuseFailure } from '#shared/trust/registration-findings';
import { loadAtlas } from '#main/formats/atlas-files';
import type { JobOptions } from '#shared/contract/job';

export interface PlacedAnatomy extends Anatomy {
  /** From the anatomy to the scan. */
  transform: Transform;
  record: RegistrationRecord;
}

export interface PlacedAtlas extends AtlasRegions {
  /** From the template to the scan. */
  warp: Warp;
  record: RegistrationRecord;
}

/** A failure is in the record, so that the window can show it for the user to nudge. `start` is such a nudge. */
export async function placeAnatomy(
  scan: ScanImages,
  anatomy: Anatomy,
  options: JobOptions & { start?: Transform },
): Promise<PlacedAnatomy> {
  const { transform, quality } = await registerAnatomy(scan, anatomy, options);
  return { ...anatomy, transform, record: recordOf('anatomy', quality) };
}

/**
 * The atlas's regions on a scan's grid: by way of the anatomy where that is a T1 image, and otherwise
 * from the scan alone. It refuses a fit that failed, and anatomy that is not registered.
 */
export async function placeAtlas(
  scan: ScanImages,
  anatomy: PlacedAnatomy | null,
  grid: Grid,
  { signal, onProgress }: JobOptions,
): Promise<PlacedAtlas> {
  const job = { signal, onProgress };
  if (anatomy) refuseFailure(anatomy.record);
  const atlas = await loadAtlas();
  const byAnatomy = anatomy && !isCt(anatomy.image) ? await fitAtlas(atlas, anatomy, job) : null;
  // An MR image of another contrast fits the template badly, and the scan may do better.
  const byScan = byAnatomy?.quality.verdict === 'good' ? null : await fitAtlas(atlas, scan, job);
  const isByScan = byScan && (!byAnatomy || hasBetterVerdict(byScan.quality, byAnatomy.quality));

  if (anatomy && byAnatomy && !isByScan) {
    const record = recordOf('atlas-on-anatomy', byAnatomy.quality);
    refuseFailure(record);
    const { transform, image } = anatomy;
    const regions = await atlasRegions(atlas, byAnatomy.warp, grid, { ...job, toGrid: transform, t1: image });
    return { ...regions, warp: chainWarp(byAnatomy.warp, transform), record };
  }
  const { warp, quality } = byScan!;
  const record = recordOf('atlas-on-scan', quality);
  refuseFailure(record);
  return { ...(await atlasRegions(atlas, warp, grid, job)), warp, record };
}

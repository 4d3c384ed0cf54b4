// Lays a patient's anatomy, another of their scans, and the atlas over a scan. Both front ends come through here.
import type { Atlas } from '#shared/atlas/atlas';
import { mayGuideAtlas } from '#shared/atlas/guide';
import { atlasRegions, type AtlasRegions } from '#shared/atlas/regions';
import type { JobOptions } from '#shared/contract/job';
import type { RegistrationRecord } from '#shared/contract/registration';
import type { SeriesHeader } from '#shared/contract/scan';
import type { Grid } from '#shared/imaging/grid';
import { chain, inverseOf, type Transform } from '#shared/imaging/space';
import { isCt } from '#shared/registration/anatomy-image';
import { fitAtlas } from '#shared/registration/fit-atlas';
import type { Anatomy, ScanImages } from '#shared/registration/inputs';
import { hasBetterVerdict } from '#shared/registration/quality';
import { registerAnatomy, registerScans } from '#shared/registration/register';
import { chainWarp, type Warp } from '#shared/registration/warp';
import { recordOf, refuseFailure } from '#shared/trust/registration-findings';
import { loadAtlas } from '#main/formats/atlas-files';
import { TransformStore } from './transform-store';

export interface PlacementOptions extends JobOptions {
  /** The user's own placing, with the same ends as the result. The search begins there. */
  start?: Transform;
  transforms?: TransformStore;
}

export interface PlacedImage {
  /** From the image to the scan. */
  transform: Transform;
  record: RegistrationRecord;
}

export type PlacedAnatomy = Anatomy & PlacedImage;

export interface PlacedAtlas extends AtlasRegions {
  /** From the template to the scan. */
  warp: Warp;
  /** As it was fitted: it ends in the T1 image's space if that guided it. */
  fitted: Warp;
  record: RegistrationRecord;
}

/** A NIfTI file names no modality, so a CT image is also known by its values. */
export const guidesAtlas = (header: Pick<SeriesHeader, 'modality'>, image: Anatomy['image']) =>
  mayGuideAtlas(header) && !isCt(image);

async function placeRigidly(
  scan: ScanImages,
  other: Anatomy | ScanImages,
  { transforms = new TransformStore(), ...options }: PlacementOptions,
): Promise<PlacedImage> {
  const { affine, record } = await transforms.recall('rigid', [scan, other, options.start], async () => {
    const isAnatomy = 'image' in other;
    const { transform, quality } = isAnatomy
      ? await registerAnatomy(scan, other, options)
      : await registerScans(other, scan, options);
    return { affine: transform.affine, record: recordOf(isAnatomy ? 'anatomy' : 'other-scan', quality) };
  });
  return { transform: { from: other.space, to: scan.space, affine }, record };
}

/** A failure is in the record, so that the window can show it for the user to nudge. */
export async function placeAnatomy(
  scan: ScanImages,
  anatomy: Anatomy,
  options: PlacementOptions,
): Promise<PlacedAnatomy> {
  return { ...anatomy, ...(await placeRigidly(scan, anatomy, options)) };
}

/** Another scan of the same patient. It refuses a registration that failed. */
export async function placeOtherScan(
  scan: ScanImages,
  other: ScanImages,
  options: PlacementOptions,
): Promise<PlacedImage> {
  const placed = await placeRigidly(scan, other, options);
  refuseFailure(placed.record);
  return placed;
}

/** The warp leads to the T1 image if that guided it, and otherwise to the scan. */
async function fitBestGuide(
  atlas: Atlas,
  scan: ScanImages,
  t1: PlacedAnatomy | null,
  { start, ...job }: Omit<PlacementOptions, 'transforms'>,
) {
  const startOnT1 = t1 && start ? chain(start, inverseOf(t1.transform)) : undefined;
  const byT1 = t1 && (await fitAtlas(atlas, t1, { ...job, start: startOnT1 }));
  // An MR image of another contrast fits the template badly, and the scan may do better. A lesion is in both.
  const isSound = byT1?.quality.faults.every(
    ({ code, verdict }) => code === 'lesion' && verdict !== 'failed',
  );
  const byScan = isSound ? null : await fitAtlas(atlas, scan, { ...job, start });
  if (byT1 && !(byScan && hasBetterVerdict(byScan.quality, byT1.quality)))
    return { warp: byT1.warp, record: recordOf('atlas-on-anatomy', byT1.quality) };
  return { warp: byScan!.warp, record: recordOf('atlas-on-scan', byScan!.quality) };
}

/**
 * The atlas's regions on a scan's grid: by way of an image that `guidesAtlas`, and otherwise
 * from the scan alone. It refuses a fit that failed, and anatomy that is not registered.
 */
export async function placeAtlas(
  scan: ScanImages,
  t1: PlacedAnatomy | null,
  grid: Grid,
  { signal, onProgress, start, transforms = new TransformStore() }: PlacementOptions,
): Promise<PlacedAtlas> {
  const job = { signal, onProgress };
  if (t1) refuseFailure(t1.record);
  const atlas = await loadAtlas();
  const { warp, record } = await transforms.recall('atlas', [atlas, scan, t1, start], () =>
    fitBestGuide(atlas, scan, t1, { ...job, start }),
  );
  refuseFailure(record);
  if (!t1 || record.kind === 'atlas-on-scan')
    return { ...(await atlasRegions(atlas, warp, grid, job)), warp, fitted: warp, record };
  const regions = await atlasRegions(atlas, warp, grid, { ...job, toGrid: t1.transform, t1: t1.image });
  return { ...regions, warp: chainWarp(warp, t1.transform), fitted: warp, record };
}

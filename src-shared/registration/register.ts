import { invert, type Affine, type Volume } from '../imaging/grid';
import { IDENTITY, type Space, type Transform } from '../imaging/space';
import { anatomyImage } from './anatomy-image';
import { unitImage } from './information';
import { affineBetween, imagesOf, type Anatomy, type ScanImages } from './inputs';
import type { JobOptions } from '../contract/job';
import { checkpointsOf, partOf } from './job';
import { blankQuality, hasBetterVerdict } from './quality';
import { classedByValue, pointsInHead, searchPose, startingPoses, type RigidLevel } from './rigid-fit';
import { judgePose, type RigidQuality } from './rigid-quality';
import { coarsened } from './smoothing';
import { headCentre, workingImage, workingImages } from './working-image';

/** It is plain JSON. */
export interface Registration {
  transform: Transform;
  quality: RigidQuality;
}

export interface RegistrationOptions extends JobOptions {
  /** The user's own alignment, with the same ends as the result. */
  start?: Transform;
}

const LEVELS = [
  { blurMm: 12, pointCount: 2000, binCount: 14, reachMm: 4 },
  { blurMm: 7, pointCount: 12_000, binCount: 16, reachMm: 2, byOctants: true },
  { blurMm: 4, pointCount: 60_000, binCount: 32, reachMm: 1, byOctants: true },
];

/**
 * Of the tissue's level, at the outermost points. A scalp that takes up very little tracer lies outside the usual
 * ones, and the brain's edge is then drawn to the other image's scalp.
 */
const OUTER_SHARE = { usual: 0.12, ofFaintScalp: 0.03 };

interface Moving {
  space: Space;
  image: Volume | null;
  /** How a message starts. */
  name: string;
}

async function levelsOf(images: Volume[], moving: Volume, outerShare: number, pause: () => Promise<void>) {
  const points = pointsInHead(images[0], LEVELS.at(-1)!.pointCount, outerShare);
  const levels: RigidLevel[] = [];
  for (const { blurMm, pointCount, ...settings } of LEVELS) {
    await pause();
    const blurred = images.map((each) => coarsened(each, blurMm));
    const fixed = classedByValue(points.subarray(0, 3 * pointCount), blurred, settings.binCount);
    levels.push({ fixed, moving: unitImage(coarsened(moving, blurMm)), ...settings });
  }
  return levels;
}

/** With `start`, other poses are tried only if that one ends badly. */
async function registerRigidly(
  scan: ScanImages,
  { space, image, name }: Moving,
  { start, ...job }: RegistrationOptions,
  stage: string,
): Promise<Registration> {
  const checkpoint = checkpointsOf(job, stage);
  const ends = { from: space, to: scan.space };
  const given = start && affineBetween(space, scan.space, start);
  await checkpoint(0.05);
  const images = workingImages(imagesOf(scan));
  if (!image || !images.length) {
    return {
      transform: { ...ends, affine: given ?? IDENTITY },
      quality: blankQuality(image ? 'The scan' : name),
    };
  }

  const fixedHead = { grid: images[0].grid, centre: headCentre(images[0]) };
  const movingHead = { grid: image.grid, centre: headCentre(image) };
  const levelsOutTo = (share: number) => levelsOf(images, image, share, () => checkpoint(0.15));
  const levels = await levelsOutTo(OUTER_SHARE.usual);

  // The poses lead from the scan to the other image, since that is the way in which it is read.
  async function registerFrom(starts: Affine[], searched = levels): Promise<Registration> {
    const pose = await searchPose(searched, starts, partOf(checkpoint, 0.25, 0.85));
    await checkpoint(0.85);
    return {
      transform: { ...ends, affine: invert(pose) },
      quality: judgePose(levels.at(-1)!, pose, fixedHead, movingHead),
    };
  }
  const everyStart = [IDENTITY, ...startingPoses(fixedHead.centre, movingHead.centre)];

  let registration = await registerFrom(given ? [invert(given)] : everyStart);
  function keepIfBetter(other: Registration): void {
    if (hasBetterVerdict(other.quality, registration.quality)) registration = other;
  }
  if (given && registration.quality.verdict !== 'good') keepIfBetter(await registerFrom(everyStart));
  if (registration.quality.verdict === 'failed')
    keepIfBetter(await registerFrom(everyStart, await levelsOutTo(OUTER_SHARE.ofFaintScalp)));
  await checkpoint(1);
  return registration;
}

/** The rigid transform from a patient's MR or CT image to their scan. A failure is a verdict, not an exception. */
export async function registerAnatomy(
  scan: ScanImages,
  anatomy: Anatomy,
  options: RegistrationOptions = {},
): Promise<Registration> {
  const image = anatomyImage(anatomy.image);
  const moving = { space: anatomy.space, image, name: 'The anatomical image' };
  return registerRigidly(scan, moving, options, 'Registering the anatomy');
}

/** The rigid transform from one scan of a patient to another, of the same tracer or not. */
export async function registerScans(
  from: ScanImages,
  to: ScanImages,
  options: RegistrationOptions = {},
): Promise<Registration> {
  // Early images are alike whatever the tracer, and whatever a drug has blocked.
  const image = workingImage(from.early && to.early ? from.early : from.late);
  return registerRigidly(
    to,
    { space: from.space, image, name: 'The other scan' },
    options,
    'Registering the scans',
  );
}

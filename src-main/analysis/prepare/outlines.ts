import type { JobOptions } from '#shared/contract/job';
import { widthsOf, type Psf } from '#shared/contract/partial-volume';
import type { ScanProtocol } from '#shared/contract/protocol';
import { atlasRouteOf, type RegistrationRecord } from '#shared/contract/registration';
import type { Region } from '#shared/contract/scan';
import type { Volume } from '#shared/imaging/grid';
import { unionOfSets, type VoxelSet } from '#shared/imaging/voxel-set';
import { checkpointsOf } from '#shared/registration/job';
import { fitOutlines } from '#shared/restoration/outlines/fit-outlines';
import { afterMoves, movesClearOf } from '#shared/restoration/outlines/moves';
import { releaseIfLarge, threadsToCorrect } from '../threads/memory';
import { readSeenMean, type AtlasOrigin } from './partial-volume';
import { earlyAndOtherFrames } from './scan-images';
import type { Survey } from './survey';
import { keyOf } from './voxel-reader';

const STAGE = 'Fitting the outlines';

interface GivenRegions extends AtlasOrigin {
  regions: readonly Region[];
  registrations?: readonly RegistrationRecord[];
}

interface Outlining {
  /** The atlas's regions and groups that are as it laid them. */
  asLaid: readonly Region[];
  /** The others. They count as the tissues that they are, but keep the outlines that the user gave them. */
  edited: readonly Region[];
  psf: Psf;
  hasAnatomy: boolean;
}

const structuresAmong = (regions: readonly Region[]) => regions.filter(({ label }) => label !== null);

/** The voxels of each region of `asLaid`, or null where too little of the atlas is there to fit it. */
async function fittedSets(survey: Survey, { asLaid, edited, psf, hasAnatomy }: Outlining, job: JobOptions) {
  const { grid } = survey.stack;
  await releaseIfLarge(survey.pool, grid);
  const reading = { ...job, stage: STAGE, mostThreads: threadsToCorrect(grid) };
  // Blood flow sets grey matter off from white in the early frames, whatever the tracer binds to later.
  const means: Volume[] = [];
  for (const frames of earlyAndOtherFrames(survey.timing.frames))
    means.push(await readSeenMean(survey, frames, reading));
  const moves = await fitOutlines(
    structuresAmong([...asLaid, ...edited]),
    { means, psfMm: widthsOf(psf), hasAnatomy },
    checkpointsOf(job, STAGE),
  );
  if (!moves) return null;
  const fixed = unionOfSets(
    structuresAmong(edited).map(({ voxels }) => voxels),
    grid,
  );
  return afterMoves(
    asLaid.map(({ voxels }) => voxels),
    movesClearOf(fixed, moves, grid),
    grid,
  );
}

/** The last fit of each survey, so that a refit with other settings, or with a region drawn, does not repeat it. */
const latest = new WeakMap<Survey, { key: string; sets: VoxelSet[] | null }>();

/** The regions. With partial-volume correction, the atlas's also get the outlines that fit the scan. */
export async function withFittedOutlines(
  survey: Survey,
  { regions, fromAtlas = [], editedFromAtlas: edited = [], registrations }: GivenRegions,
  { pvc, psfMm }: ScanProtocol,
  job: JobOptions,
): Promise<readonly Region[]> {
  const asLaid = fromAtlas.filter((region) => !edited.includes(region));
  if (pvc === 'none' || !structuresAmong(asLaid).length) return regions;

  const hasAnatomy = atlasRouteOf(registrations) === 'atlas-on-anatomy';
  const keysOf = (own: readonly Region[]) => own.map(({ label, voxels }) => [label, keyOf(voxels)]);
  const key = JSON.stringify([psfMm, hasAnatomy, keysOf(asLaid), keysOf(edited)]);
  if (latest.get(survey)?.key !== key)
    latest.set(survey, {
      key,
      sets: await fittedSets(survey, { asLaid, edited, psf: psfMm!, hasAnatomy }, job),
    });
  const { sets } = latest.get(survey)!;
  if (!sets) return regions;
  return regions.map((region) => {
    const fittedVoxels = edited.includes(region) ? region.voxels : sets[asLaid.indexOf(region)];
    return fittedVoxels ? { ...region, fittedVoxels } : region;
  });
}

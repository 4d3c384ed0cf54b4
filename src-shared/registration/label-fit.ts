import type { Region } from '../contract/scan';
import { invert, voxelCount, voxelVolumeMl, type Grid, type Volume } from '../imaging/grid';
import { IDENTITY } from '../imaging/space';
import { paintSet, unionOfSets } from '../imaging/voxel-set';
import { Random } from '../numerics/random';
import { pickClassed, unitImage, type ClassedPoints } from './information';
import { imagesOf, type ScanImages } from './inputs';
import { interpolate } from './interpolation';
import type { JobOptions } from '../contract/job';
import { checkpointsOf } from './job';
import { indicesInView, meanDistanceMm, movePoints, pickPoints, pointCount } from './points';
import { percent } from '../text/format';
import { blankQuality, judge, type Check, type Quality } from './quality';
import { refinePose } from './rigid-fit';
import { DISAGREEMENT_MM, registerByParts, scoreOfDistance } from './rigid-quality';
import { blockGrid, blockOf, blur, coarsened } from './smoothing';
import { positionsWhere, workingImage, workingImages } from './working-image';

export interface LabelMeasures {
  /** The share of the labelled volume that lies on the head. */
  onHead: number;
  /** How far the labels move when they are registered to the scan; null where they are too few to tell. */
  displacementMm: number | null;
  /** As for two images; null unless the labels cover most of the brain. */
  disagreementMm: number | null;
}

export type LabelQuality = Quality<LabelMeasures>;

const POINT_COUNT = 50_000;
const CLASS_COUNT = 256;
/** A few small regions can slide about inside a uniform tissue, and fit as well anywhere. */
export const FEWEST_ML = 60;
const WHOLE_BRAIN_ML = 700;
export const DISPLACEMENT_MM = { doubtful: 2, failed: 4 };

const CELL_MM = 4;

/** The share of each cell that the regions fill, from their runs, which are few beside the grid's voxels. */
function coverOf(regions: readonly Region[], grid: Grid): Volume {
  const block = blockOf(grid, CELL_MM);
  const cells = blockGrid(grid, block);
  const values = new Float32Array(voxelCount(cells));
  const share = 1 / (block[0] * block[1] * block[2]);
  const runs = unionOfSets(
    regions.map(({ voxels }) => voxels),
    grid,
  );
  for (let run = 0; run < runs.length; run += 2) {
    const first = runs[run] % grid.size[0];
    const row = (runs[run] - first) / grid.size[0];
    const j = Math.floor((row % grid.size[1]) / block[1]);
    const k = Math.floor(row / grid.size[1] / block[2]);
    if (j >= cells.size[1] || k >= cells.size[2]) continue;
    const end = Math.min(first + runs[run + 1], cells.size[0] * block[0]);
    const start = cells.size[0] * (j + cells.size[1] * k);
    for (let i = first; i < end; i++) values[start + ((i / block[0]) | 0)] += share;
  }
  return { grid: cells, values };
}

/** Scattered points in the regions, a class to each, and in the few mm around them, which are class 0. */
export function pointsOfRegions(regions: readonly Region[], grid: Grid, count: number): ClassedPoints {
  const { values } = classesOf(regions, grid);
  const halo = blur(coverOf(regions, grid), 10);
  const cells = movePoints(
    invert(halo.grid.voxelToRas),
    positionsWhere(halo.grid, (cell) => halo.values[cell] > 0.1),
  );
  const random = new Random(1);
  const picks = Array.from({ length: count }, () => Math.floor(random.uniform() * pointCount(cells)));
  const scattered = pickPoints(cells, picks).map((index) => index + random.uniform() - 0.5);
  const points = movePoints(halo.grid.voxelToRas, scattered);

  const voxels = movePoints(invert(grid.voxelToRas), points).map(Math.round);
  const classes = Uint8Array.from(picks, (_, point) => {
    const row = voxels[3 * point + 1] + grid.size[1] * voxels[3 * point + 2];
    return values[voxels[3 * point] + grid.size[0] * row];
  });
  return pickClassed({ points, classes: [classes], classCount: CLASS_COUNT }, indicesInView(points, grid));
}

/** The share of the labelled voxels in which the scan shows more than background. */
function shareOnHead({ grid, values }: Volume<Uint8Array>, image: Volume): number {
  const labelled = positionsWhere(grid, (voxel) => values[voxel] > 0);
  const seen = interpolate(image, labelled).values;
  return indicesInView(labelled, image.grid).filter((point) => seen[point] > 0.1).length / (seen.length || 1);
}

function classesOf(regions: readonly Region[], grid: Grid): Volume<Uint8Array> {
  const values = new Uint8Array(voxelCount(grid));
  regions.forEach(({ voxels }, index) => paintSet(voxels, values, 1 + (index % (CLASS_COUNT - 1))));
  return { grid, values };
}

const SCREEN_POINT_COUNT = 8000;

/** A quick look, on a sum of frames in coarse blocks: how far the regions move when they are registered to it. */
export function roughDisplacementMm(coarseSum: Volume, regions: readonly Region[], grid: Grid): number {
  const image = workingImage(coarseSum);
  if (!image) return Infinity;
  const fixed = pointsOfRegions(regions, grid, SCREEN_POINT_COUNT);
  const { affine, information } = refinePose(
    { fixed, moving: unitImage(image), binCount: 16, reachMm: 2 },
    IDENTITY,
  );
  return information > 0 ? meanDistanceMm(IDENTITY, affine, fixed.points) : Infinity;
}

/**
 * Whether regions on a scan's grid belong to the head in that scan, as it lay: the regions are registered
 * to the scan, and should not need to move. Too few regions to tell are `doubtful`, with the code `unverifiable`.
 */
export async function judgeLabels(
  scan: ScanImages,
  regions: Region[],
  grid: Grid,
  job: JobOptions = {},
): Promise<LabelQuality> {
  const checkpoint = checkpointsOf(job, 'Checking the regions');
  await checkpoint(0);
  // The early image, where there is one, has edges all over the brain.
  const image = workingImages(imagesOf(scan)).at(-1);
  if (!image) return blankQuality('The scan');
  const classes = classesOf(regions, grid);
  const labelledMl =
    classes.values.reduce((count, value) => count + Math.sign(value), 0) * voxelVolumeMl(grid);

  const broad = coarsened(image, 10);
  const onHead = shareOnHead(classes, broad);
  const measures: LabelMeasures = { onHead, displacementMm: null, disagreementMm: null };
  const checks: Check[] = [
    {
      code: 'displaced',
      value: onHead,
      doubtful: 0.85,
      failed: 0.6,
      message: `Only ${percent(onHead)} of the regions' volume lies on the head.`,
    },
    {
      code: 'unverifiable',
      value: labelledMl,
      doubtful: FEWEST_ML,
      failed: 0,
      message: 'The regions are too small to be checked against the scan. Look at their outlines.',
    },
  ];
  if (labelledMl < FEWEST_ML) return judge(onHead, measures, checks);

  await checkpoint(0.3);
  const fixed = pointsOfRegions(regions, grid, POINT_COUNT);
  const rough = refinePose({ fixed, moving: unitImage(broad), binCount: 16, reachMm: 2 }, IDENTITY);
  await checkpoint(0.6);
  const level = { fixed, moving: unitImage(coarsened(image, 4)), binCount: 24, reachMm: 1 };
  const pose = refinePose(level, rough.affine).affine;
  const displacementMm = meanDistanceMm(IDENTITY, pose, fixed.points);
  measures.displacementMm = displacementMm;
  const isWholeBrain = labelledMl >= WHOLE_BRAIN_ML;
  // Regions that were drawn by hand need not follow the image's edges, so they are never refused for this.
  const limits = isWholeBrain ? DISPLACEMENT_MM : { doubtful: 3, failed: Infinity };
  checks.push({
    code: 'displaced',
    value: displacementMm,
    ...limits,
    message: `The regions lie about ${displacementMm.toFixed(1)} mm from where they fit the scan best.`,
  });
  if (isWholeBrain) {
    await checkpoint(0.8);
    measures.disagreementMm = registerByParts(level, pose).disagreementMm;
    checks.push({
      code: 'different-head',
      value: measures.disagreementMm,
      ...DISAGREEMENT_MM,
      message: `The regions do not have this head's shape: their parts disagree by ${measures.disagreementMm.toFixed(1)} mm.`,
    });
  }
  await checkpoint(1);
  const worstMm = Math.max(displacementMm, measures.disagreementMm ?? 0);
  return judge(scoreOfDistance(worstMm, limits.doubtful), measures, checks);
}

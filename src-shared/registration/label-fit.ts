import type { Region } from '../contract/scan';
import { invert, voxelCount, type Grid, type Volume } from '../imaging/grid';
import { IDENTITY } from '../imaging/space';
import { paintSet, unionOfSets, volumeOfUnionMl } from '../imaging/voxel-set';
import { Random } from '../numerics/random';
import { informationCost, pickClassed, unitImage, type ClassedPoints } from './information';
import type { ScanImages } from './inputs';
import { interpolate } from './interpolation';
import type { JobOptions } from '../contract/job';
import { checkpointsOf } from './job';
import { indicesInView, meanDistanceMm, movePoints, pickPoints, pointCount } from './points';
import { percent } from '../text/format';
import { blankQuality, judge, type Check, type Quality } from './quality';
import { refinePose, type RigidLevel } from './rigid-fit';
import { DISAGREEMENT_MM, registerByParts, scoreOfDistance } from './rigid-quality';
import { blockGrid, blockOf, blur, coarsened } from './smoothing';
import { positionsWhere, workingImage } from './working-image';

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
const FEWEST_ML = 60;
const WHOLE_BRAIN_ML = 700;
const DISPLACEMENT_MM = { doubtful: 2, failed: 4 };
const FEWEST_IN_A_SEGMENTATION = 10;
const OTHER_HEAD_MM = 4;

const CELL_MM = 4;

/** The share of each cell that the regions fill, from their runs, which are few beside the grid's voxels. */
function coverOf(regions: readonly Region[], grid: Grid): Volume {
  const block = blockOf(grid, CELL_MM);
  const cells = blockGrid(grid, block);
  const values = new Float32Array(voxelCount(cells));
  const share = 1 / (block[0] * block[1] * block[2]);
  const runs = unionOfSets(voxelsOf(regions), grid);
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
function pointsOfRegions(regions: readonly Region[], grid: Grid, count: number): ClassedPoints {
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
  const classCount = Math.min(CLASS_COUNT, 1 + regions.length);
  return pickClassed({ points, classes: [classes], classCount }, indicesInView(points, grid));
}

/** The share of the labelled voxels in which the scan shows more than background. */
function shareOnHead({ grid, values }: Volume<Uint8Array>, image: Volume): number {
  const labelled = positionsWhere(grid, (voxel) => values[voxel] > 0);
  const seen = interpolate(image, labelled);
  return indicesInView(labelled, image.grid).filter((point) => seen[point] > 0.1).length / (seen.length || 1);
}

function classesOf(regions: readonly Region[], grid: Grid): Volume<Uint8Array> {
  const values = new Uint8Array(voxelCount(grid));
  regions.forEach(({ voxels }, index) => paintSet(voxels, values, 1 + (index % (CLASS_COUNT - 1))));
  return { grid, values };
}

const voxelsOf = (regions: readonly Region[]) => regions.map(({ voxels }) => voxels);

/** On blocks of 8 mm, the eighths of a head's own labels disagree by 2 to 4 mm, and those of another's by over 5. */
const SCREEN = { pointCount: 8000, displacementMm: 1.5, disagreementMm: 4.5 };

/** A quick look, on a sum of frames in coarse blocks. Regions that pass it are not worth `judgeLabels`. */
export function arePlainlyInPlace(coarseSum: Volume, regions: readonly Region[], grid: Grid): boolean {
  const labelledMl = volumeOfUnionMl(voxelsOf(regions), grid);
  const image = workingImage(coarseSum);
  if (!image || labelledMl < FEWEST_ML) return false;
  const fixed = pointsOfRegions(regions, grid, SCREEN.pointCount);
  const level = { fixed, moving: unitImage(image), binCount: 16, reachMm: 2 };
  const { affine, information } = refinePose(level, IDENTITY);
  if (!(information > 0 && meanDistanceMm(IDENTITY, affine, fixed.points) < SCREEN.displacementMm))
    return false;
  return labelledMl < WHOLE_BRAIN_ML || registerByParts(level, affine).disagreementMm < SCREEN.disagreementMm;
}

/**
 * Small regions may slide far when they are registered, wherever they start. But those that follow the head's
 * structures, and lie in place, already have this share of the best fit; 6 mm away they have about half.
 */
const IN_PLACE_SHARE = 0.85;

function smallRegionsCheck(level: RigidLevel, bestInformation: number): Check {
  const { fixed, moving, binCount } = level;
  const asTheyLie = -informationCost(
    fixed,
    moving,
    binCount,
  )(fixed.points, new Float32Array(fixed.points.length));
  return {
    code: 'unverifiable',
    value: asTheyLie / bestInformation || 0,
    doubtful: IN_PLACE_SHARE,
    failed: -Infinity,
    message:
      'The regions do not follow the edges in the scan, and are too small to show whether they lie in place.',
  };
}

/**
 * Whether regions on a scan's grid belong to the head in that scan, as it lay: the regions are registered to the scan,
 * and should not need to move. Only a whole brain's labels can fail, since regions that were drawn by hand need not
 * follow the image's edges, and may lie around the head.
 */
export async function judgeLabels(
  scan: Omit<ScanImages, 'space'>,
  regions: readonly Region[],
  grid: Grid,
  job: JobOptions = {},
): Promise<LabelQuality> {
  const checkpoint = checkpointsOf(job, 'Checking the regions');
  await checkpoint(0);
  // The early image, where there is one, has edges all over the brain.
  const image = (scan.early && workingImage(scan.early)) ?? workingImage(scan.late);
  if (!image) return { ...blankQuality('The scan'), verdict: 'doubtful' };
  const labelledMl = volumeOfUnionMl(voxelsOf(regions), grid);
  const isSmall = labelledMl < FEWEST_ML;

  const broad = coarsened(image, 10);
  const onHead = shareOnHead(classesOf(regions, grid), broad);
  const measures: LabelMeasures = { onHead, displacementMm: null, disagreementMm: null };
  const checks: Check[] = [
    {
      code: 'displaced',
      value: onHead,
      doubtful: 0.85,
      failed: -Infinity,
      message: `Only ${percent(onHead)} of the regions' volume lies on the head.`,
    },
  ];

  await checkpoint(0.3);
  const fixed = pointsOfRegions(regions, grid, isSmall ? SCREEN.pointCount : POINT_COUNT);
  // On a blurred image, small regions run away.
  const start = isSmall
    ? IDENTITY
    : refinePose({ fixed, moving: unitImage(broad), binCount: 16, reachMm: 2 }, IDENTITY).affine;
  await checkpoint(0.6);
  const level = { fixed, moving: unitImage(coarsened(image, 4)), binCount: 24, reachMm: 1 };
  const { affine: pose, information } = refinePose(level, start);
  if (isSmall) return judge(onHead, measures, [...checks, smallRegionsCheck(level, information)]);

  const displacementMm = meanDistanceMm(IDENTITY, pose, fixed.points);
  measures.displacementMm = displacementMm;
  const isWholeBrain = labelledMl >= WHOLE_BRAIN_ML;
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
      doubtful: DISAGREEMENT_MM.doubtful,
      // A few large masks say little of a head's shape.
      failed: regions.length >= FEWEST_IN_A_SEGMENTATION ? OTHER_HEAD_MM : Infinity,
      message: `The regions do not have this head's shape: their parts disagree by ${measures.disagreementMm.toFixed(1)} mm.`,
    });
  }
  await checkpoint(1);
  const worstMm = Math.max(displacementMm, measures.disagreementMm ?? 0);
  return judge(scoreOfDistance(worstMm, limits.doubtful), measures, checks);
}

import { AXES, type Affine, type Vec3, type Volume } from '../imaging/grid';
import { Random } from '../numerics/random';
import { scoped } from '../numerics/simd/workspace';
import { informationCost, pickClassed, unitImage, type ClassedPoints, type UnitImage } from './information';
import { interpolate, residentImage } from './interpolation';
import type { Checkpoint } from './job';
import { about, rotationBy } from '../imaging/pose';
import { bestMove, RIGID_MOVES, type LinearProblem, type PlacementCost } from './linear-moves';
import { centroid, indicesInView, movePoints, pickPoints, pointCount, type Points } from './points';
import { coarsened } from './smoothing';
import { tissueLevel } from './working-image';

/** Points of the scan, and the image that is to be laid over them, at one resolution. */
export interface RigidLevel {
  fixed: ClassedPoints;
  moving: UnitImage;
  binCount: number;
  /** The size of a first step; the fit ends at steps a fiftieth of it. */
  reachMm: number;
  /** Gives each eighth of the head its own histogram, so that a coil's bias cannot pull the pose its way. */
  byOctants?: boolean;
}

/**
 * Up to `count` points, in no order, in the head and the air just around it. They are scattered, since
 * points on a grid favour the poses in which two grids coincide. They reach out to where the blurred image falls to
 * `share` of its tissue's level.
 */
export function pointsInHead(image: Volume, count: number, share: number): Points {
  const outline = coarsened(image, 16);
  const threshold = share * tissueLevel(outline.values);
  const random = new Random(1);
  const voxels = new Float32Array(9 * count);
  for (let at = 0; at < voxels.length; at++) voxels[at] = random.uniform() * (image.grid.size[at % 3] - 1);
  const candidates = movePoints(image.grid.voxelToRas, voxels);
  const values = interpolate(outline, candidates);
  const inside: number[] = [];
  for (let point = 0; point < values.length && inside.length < count; point++)
    if (values[point] > threshold) inside.push(point);
  return pickPoints(candidates, inside);
}

/** Sorts points into equal ranges of each image's values. */
export function classedByValue(points: Points, images: Volume[], classCount: number): ClassedPoints {
  const classes = images.map((image) =>
    Uint8Array.from(interpolate(unitImage(image), points), (value) => Math.round(value * (classCount - 1))),
  );
  return { points, classes, classCount };
}

/** The points that the moving image sees in this pose. */
export const sharedPoints = ({ fixed, moving }: RigidLevel, pose: Affine) =>
  pickClassed(fixed, indicesInView(movePoints(pose, fixed.points), moving.grid));

/** The points, cut into eight through their centre. */
export function octantsOf(whole: ClassedPoints): ClassedPoints[] {
  const centre = centroid(whole.points);
  const members = Array.from({ length: 8 }, (): number[] => []);
  for (let point = 0; point < pointCount(whole.points); point++) {
    let octant = 0;
    for (const axis of AXES) octant = 2 * octant + Number(whole.points[3 * point + axis] > centre[axis]);
    members[octant].push(point);
  }
  return members.map((indices) => pickClassed(whole, indices));
}

/** The points of all parts in turn, and the mean of the parts' own costs. */
function problemOf(parts: ClassedPoints[], { moving, binCount }: RigidLevel): LinearProblem {
  const points = new Float32Array(parts.reduce((length, part) => length + part.points.length, 0));
  const terms: { first: number; end: number; cost: PlacementCost }[] = [];
  for (const part of parts) {
    const first = terms.at(-1)?.end ?? 0;
    points.set(part.points, first);
    terms.push({
      first,
      end: first + part.points.length,
      cost: informationCost(part, moving, binCount, 1 / parts.length),
    });
  }
  const meanCost: PlacementCost = (positions, slopes) => {
    let sum = 0;
    for (const { first, end, cost } of terms)
      sum += cost(positions.subarray(first, end), slopes.subarray(first, end));
    return sum;
  };
  return { points, cost: meanCost, moves: RIGID_MOVES };
}

/**
 * The pose near `start`, from the fixed points' space to the image's, with the most mutual information.
 * Only the points that the image sees take part, and a pose counts for less the fewer they are.
 */
export function refinePose(level: RigidLevel, start: Affine) {
  const { fixed, reachMm, byOctants } = level;
  const shared = sharedPoints(level, start);
  if (pointCount(shared.points) < 100) return { affine: start, information: 0 };
  const limits = { iterations: 20, longestStep: 4 * reachMm, tolerance: reachMm / 50 };
  const parts = byOctants ? octantsOf(shared) : [shared];
  const { affine, cost } = scoped(() =>
    bestMove(problemOf(parts, { ...level, moving: residentImage(level.moving) }), start, limits),
  );
  return { affine, information: -cost * Math.sqrt(pointCount(shared.points) / pointCount(fixed.points)) };
}

const TILTS: Vec3[] = [
  [0, 0, 0],
  [25, 0, 0],
  [-25, 0, 0],
  [50, 0, 0],
  [-50, 0, 0],
  [0, 25, 0],
  [0, -25, 0],
  [0, 0, 25],
  [0, 0, -25],
];

/** Poses that put one head's centre near the other's. Either image may lack the top of the head. */
export function startingPoses(fixedCentre: Vec3, movingCentre: Vec3): Affine[] {
  const [x, y, z] = movingCentre;
  return [0, -20, 20].flatMap((rise) =>
    TILTS.map((tilt) => about(fixedCentre, rotationBy(tilt), [x, y, z + rise])),
  );
}

const FINALISTS = 3;

/** Tries every start on the coarsest level and the best few on the next, and refines the winner on the rest. */
export async function searchPose(
  levels: RigidLevel[],
  starts: Affine[],
  checkpoint: Checkpoint,
): Promise<Affine> {
  let poses = starts;
  for (const [index, level] of levels.entries()) {
    const tried = [];
    for (const pose of poses) {
      await checkpoint((index + tried.length / poses.length) / levels.length);
      tried.push(refinePose(level, pose));
    }
    tried.sort((a, b) => b.information - a.information);
    poses = tried.slice(0, index === 0 ? FINALISTS : 1).map(({ affine }) => affine);
  }
  return poses[0];
}

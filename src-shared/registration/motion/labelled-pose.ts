import { compose, invert, type Affine, type Volume } from '../../imaging/grid';
import { linearSampler } from '../../imaging/resample';
import { IDENTITY } from '../../imaging/space';
import { countVoxels, type VoxelSet } from '../../imaging/voxel-set';
import { sum } from '../../numerics/vectors';
import type { MeasuredMotion } from './estimate';
import { distanceMm } from './rigid';

/** Labels may have been made in any pose that the head held for this share of the scan. */
const LEAST_SHARE_HELD = 0.05;
const SAME_POSE_MM = 2;
/** By this share, the labels must explain the image better in another pose than in the longest. */
const LEAST_GAIN = 0.003;
const STRIDE = 3;

/** For each frame, how long the head lay in its pose in all. */
const minutesHeld = ({ poses, probes }: MeasuredMotion, durationMin: readonly number[]) =>
  poses.map(({ pose }) =>
    sum(durationMin.filter((_, other) => distanceMm(pose, poses[other].pose, probes) < SAME_POSE_MM)),
  );

/** The pose that the head held longest; null where that is the one that the poses are measured against. */
export function longestOtherPose(measured: MeasuredMotion, durationMin: readonly number[]): Affine | null {
  const heldMin = minutesHeld(measured, durationMin);
  const longestMin = Math.max(...heldMin);
  const longest = measured.poses.filter((_, frame) => heldMin[frame] === longestMin);
  if (longest.some(({ displacementMm }) => displacementMm < SAME_POSE_MM)) return null;
  return longest.toSorted((a, b) => a.errorMm - b.errorMm)[0].pose;
}

/** One frame for each other pose that the head held for a while. */
export function heldPoses(measured: MeasuredMotion, durationMin: readonly number[]): number[] {
  const { poses, probes } = measured;
  const isNear = (a: Affine, b: Affine) => distanceMm(a, b, probes) < SAME_POSE_MM;
  const heldMin = minutesHeld(measured, durationMin);
  const byPrecision = [...poses.keys()].sort((a, b) => poses[a].errorMm - poses[b].errorMm);
  const found: number[] = [];
  for (const frame of byPrecision.filter((own) => heldMin[own] > LEAST_SHARE_HELD * sum(durationMin))) {
    const known = [IDENTITY, ...found.map((other) => poses[other].pose)];
    if (!known.some((pose) => isNear(pose, poses[frame].pose))) found.push(frame);
  }
  return found;
}

/** The sum of squares that the regions' means explain, where they lie over the head as it was in `pose`. */
function explained(resting: Volume, regions: readonly VoxelSet[], pose: Affine): number {
  const { size, voxelToRas } = resting.grid;
  const [toX, toY, toZ] = compose(invert(voxelToRas), compose(invert(pose), voxelToRas));
  const valueAt = linearSampler(resting);
  const squares = regions.map((runs) => {
    let total = 0;
    let count = 0;
    for (let run = 0; run < runs.length; run += 2) {
      for (let at = Math.ceil(runs[run] / STRIDE) * STRIDE; at < runs[run] + runs[run + 1]; at += STRIDE) {
        const i = at % size[0];
        const j = Math.floor(at / size[0]) % size[1];
        const k = Math.floor(at / (size[0] * size[1]));
        const along = (row: number[]) => row[0] * i + row[1] * j + row[2] * k + row[3];
        total += valueAt(along(toX), along(toY), along(toZ)) || 0;
        count++;
      }
    }
    return count ? countVoxels(runs) * (total / count) ** 2 : 0;
  });
  return sum(squares);
}

/** Of `candidates`, the pose that a brain's labels were made in; null where that is the resting one. */
export function labelledPose(
  resting: Volume,
  regions: readonly VoxelSet[],
  candidates: readonly Affine[],
): Affine | null {
  const scores = candidates.map((pose) => explained(resting, regions, pose));
  const best = Math.max(...scores);
  return best > (1 + LEAST_GAIN) * explained(resting, regions, IDENTITY)
    ? candidates[scores.indexOf(best)]
    : null;
}

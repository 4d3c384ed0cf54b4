import {
  affineFromColumns,
  cross,
  dot,
  eachAxis,
  transform,
  type Affine,
  type Vec3,
} from '../../imaging/grid';
import { about } from '../../imaging/pose';
import type { HeadImages } from './head-images';

/** A shift in mm, and then a rotation vector in radians, about the head's centre. */
export type PoseParameters = [number, number, number, number, number, number];

/** Rodrigues' formula. */
function rotation(vector: Vec3): Affine {
  const angle = Math.hypot(...vector);
  const axis = eachAxis((i) => vector[i] / angle || 0);
  const turned = eachAxis((i) => {
    const unit = eachAxis((j) => Number(i === j));
    const across = cross(axis, unit);
    return eachAxis(
      (j) =>
        Math.cos(angle) * unit[j] +
        Math.sin(angle) * across[j] +
        (1 - Math.cos(angle)) * dot(axis, unit) * axis[j],
    );
  });
  return affineFromColumns(...turned, [0, 0, 0]);
}

export function affineOfParameters([x, y, z, ...turn]: PoseParameters, centreMm: Vec3): Affine {
  return about(centreMm, rotation(turn), [centreMm[0] + x, centreMm[1] + y, centreMm[2] + z]);
}

/** The inverse of `affineOfParameters`, for turns of under half a circle. */
export function parametersOf(pose: Affine, centreMm: Vec3): PoseParameters {
  const moved = transform(pose, centreMm);
  const skew = eachAxis((i) => (pose[(i + 2) % 3][(i + 1) % 3] - pose[(i + 1) % 3][(i + 2) % 3]) / 2);
  const sine = Math.hypot(...skew);
  const angle = Math.atan2(sine, (pose[0][0] + pose[1][1] + pose[2][2] - 1) / 2);
  return [
    ...eachAxis((axis) => moved[axis] - centreMm[axis]),
    ...eachAxis((axis) => (sine ? (skew[axis] * angle) / sine : 0)),
  ];
}

const MOST_PROBES = 300;

/** Places spread through the head, over which a movement is averaged. */
export function probesOf({ positionsMm, centreMm }: HeadImages): Vec3[] {
  const count = positionsMm.length / 3;
  return Array.from({ length: MOST_PROBES }, (_, probe) => {
    const point = Math.floor(((probe + 0.5) * count) / MOST_PROBES);
    return eachAxis((axis) => positionsMm[3 * point + axis] + centreMm[axis]);
  });
}

/** How far apart two poses put a point of the head, on average. */
export function distanceMm(a: Affine, b: Affine, probes: readonly Vec3[]): number {
  let total = 0;
  const apart = eachAxis((row) => a[row].map((entry, at) => entry - b[row][at])) as Affine;
  for (const probe of probes) {
    const gap = transform(apart, probe);
    total += Math.sqrt(dot(gap, gap));
  }
  return total / probes.length;
}

import { ATLAS_GRID, type Atlas } from '#shared/atlas/atlas';
import { labelAt } from '#shared/atlas/labels';
import { isCortex } from '#shared/atlas/structures';
import {
  affineFromColumns,
  AXES,
  compose,
  eachAxis,
  invert,
  planeLength,
  voxelCount,
  type Affine,
  type Grid,
  type Samples,
  type Vec3,
  type Volume,
} from '#shared/imaging/grid';
import { resample } from '#shared/imaging/resample';
import type { Space } from '#shared/imaging/space';
import { meanDistanceMm, movePoints, pointAt, type Points } from '#shared/registration/points';
import { blur } from '#shared/registration/smoothing';
import { slicePositions } from '#shared/registration/warp';
import { positionsWhere } from '#shared/registration/working-image';
import { Random } from '#shared/numerics/random';

export const SCAN: Space = { kind: 'scan', id: 'today' };
export const ANATOMY: Space = { kind: 'anatomy', id: 't1' };

/** A T1 image and its true regions, under FreeSurfer's numbers, on one grid. */
export interface Head {
  t1: Volume<Samples>;
  labels: Volume<Samples>;
}

export const SCALP = 250;

export function templateHead(atlas: Atlas): Head {
  const labels = new Uint16Array(atlas.labels.length);
  for (let voxel = 0; voxel < labels.length; voxel++) {
    labels[voxel] = atlas.brain[voxel] ? labelAt(atlas, voxel) : SCALP * Number(atlas.t1[voxel] > 50);
  }
  return { t1: { grid: ATLAS_GRID, values: atlas.t1 }, labels: { grid: ATLAS_GRID, values: labels } };
}

export function centredGrid(size: Vec3, mm: number, centre: Vec3 = [0, 0, 0]): Grid {
  const origin = eachAxis((axis) => centre[axis] - (mm * (size[axis] - 1)) / 2);
  return { size, voxelToRas: affineFromColumns([mm, 0, 0], [0, mm, 0], [0, 0, mm], origin) };
}

/** Moves positions in place, from a new head to the one that it is made from. */
export type Bend = (points: Points) => void;

/** Waves about 10 cm long. */
export function waves(seed: number, amplitudeMm: number): Bend {
  const random = new Random(seed);
  const phases = Array.from({ length: 6 }, () => 2 * Math.PI * random.uniform());
  return (points) => {
    for (let at = 0; at < points.length; at += 3) {
      for (const axis of AXES) {
        const along = Math.sin(points[at + axis] / 19 + phases[axis]);
        const across = Math.sin(points[at + ((axis + 1) % 3)] / 15 + phases[3 + axis]);
        points[at + axis] += amplitudeMm * along * across;
      }
    }
  };
}

/** Widens and heightens what lies about `centre`, pushing its neighbours aside. Ventricles about double. */
export function swelling(centre: Vec3): Bend {
  return (points) => {
    for (let at = 0; at < points.length; at += 3) {
      const x = points[at] - centre[0];
      const y = points[at + 1] - centre[1];
      const z = points[at + 2] - centre[2];
      const pull = 0.4 * Math.exp(-((x / 36) ** 2) - (y / 55) ** 2 - (z / 26) ** 2);
      points[at] -= pull * x;
      points[at + 2] -= pull * z;
    }
  };
}

/** The head bent, then put in place by `pose`, on `grid`. */
export function reshaped(head: Head, grid: Grid, pose: Affine, bends: Bend[] = []): Head {
  const [width, height, depth] = head.t1.grid.size;
  const t1 = new Float32Array(voxelCount(grid));
  const labels = new Uint16Array(voxelCount(grid));
  for (let slice = 0; slice < grid.size[2]; slice++) {
    const points = movePoints(invert(pose), slicePositions(grid, slice));
    for (const bend of bends) bend(points);
    const voxels = movePoints(invert(head.t1.grid.voxelToRas), points);
    for (let at = 0; at < voxels.length / 3; at++) {
      const i = Math.round(voxels[3 * at]);
      const j = Math.round(voxels[3 * at + 1]);
      const k = Math.round(voxels[3 * at + 2]);
      if (i < 0 || j < 0 || k < 0 || i >= width || j >= height || k >= depth) continue;
      const target = at + (slice * voxels.length) / 3;
      t1[target] = head.t1.values[i + width * (j + height * k)];
      labels[target] = head.labels.values[i + width * (j + height * k)];
    }
  }
  return { t1: { grid, values: t1 }, labels: { grid, values: labels } };
}

export function drawn(grid: Grid, valueAt: (position: Vec3, voxel: number) => number): Volume {
  const values = new Float32Array(voxelCount(grid));
  const length = planeLength(grid);
  for (let k = 0; k < grid.size[2]; k++) {
    const points = slicePositions(grid, k);
    for (let at = 0; at < length; at++)
      values[k * length + at] = valueAt(pointAt(points, at), k * length + at);
  }
  return { grid, values };
}

/** A ball of dead tissue: dark in the T1 image, and with no uptake. */
export function withLesion({ t1, labels }: Head, [x, y, z]: Vec3, radiusMm: number): Head {
  const ball = drawn(t1.grid, (at) => Number(Math.hypot(at[0] - x, at[1] - y, at[2] - z) < radiusMm)).values;
  const isDead = (voxel: number) => ball[voxel] && labels.values[voxel] !== SCALP;
  return {
    t1: { grid: t1.grid, values: ball.map((_, voxel) => t1.values[voxel] * (isDead(voxel) ? 0.3 : 1)) },
    labels: { grid: t1.grid, values: ball.map((_, voxel) => (isDead(voxel) ? 0 : labels.values[voxel])) },
  };
}

/** A coil's bias, which doubles the signal from one corner of the brain to the other. */
export const withBias = (image: Volume<Samples>) =>
  drawn(image.grid, ([x, y, z], voxel) => image.values[voxel] * Math.exp((x - y + z) / 350));

/** Cerebellar cortex, cortex, white matter, putamen, caudate, pallidum, thalamus, hippocampus, brainstem, scalp. */
const TISSUE_LABELS = [
  [8, 47],
  [3, 42],
  [2, 41, 7, 46, 77, 85, 251, 252, 253, 254, 255],
  [12, 51],
  [11, 50, 26, 58],
  [13, 52],
  [10, 49],
  [17, 53, 18, 54],
  [16, 28, 60],
  [SCALP],
];

/** Uptake in the order of `TISSUE_LABELS`. */
export const UPTAKE = {
  flow: [1, 1, 0.4, 1.1, 0.95, 0.7, 1.1, 0.8, 0.8, 0.15],
  raclopride: [1, 1.15, 1.1, 4.2, 3.6, 2.4, 1.4, 1.15, 1.1, 0.5],
  amyloidNegative: [1, 1.1, 2, 1.3, 1.1, 1.7, 1.5, 1.2, 2.1, 0.5],
  flumazenil: [1, 2, 0.5, 1.2, 1, 0.7, 1.1, 1.4, 0.4, 0.12],
  fluorodopa: [1, 1, 0.9, 3, 2.8, 1.5, 1.1, 1.2, 1.2, 0.9],
  transporter: [1, 1.1, 1, 22, 19, 5, 1.8, 1.2, 1.5, 0.5],
  tau: [1, 1.2, 1.1, 1.5, 1.2, 1.7, 1.3, 1.5, 1, 1.1],
};

/** An image blurred to `fwhmMm`, with noise of 20% of the cerebellum's uptake in each voxel. */
export function simulatedScan({ labels }: Head, uptake: number[], { seed = 1, fwhmMm = 5 } = {}): Volume {
  const byLabel = new Float32Array(3000).fill(uptake[1], 1000);
  TISSUE_LABELS.forEach((numbers, tissue) => numbers.forEach((label) => (byLabel[label] = uptake[tissue])));
  const sharp = new Float32Array(labels.values).map((label) => byLabel[label]);
  return withNoise(blur({ grid: labels.grid, values: sharp }, fwhmMm), seed);
}

export function withNoise({ grid, values }: Volume, seed = 1): Volume {
  const noise = new Float32Array(values.length);
  new Random(seed).fillNormal(noise);
  return { grid, values: values.map((value, at) => value + 0.2 * Math.sqrt(value + 0.02) * noise[at]) };
}

/** The slices from `first` up to `end`. */
export function slicesOf<T extends Samples>(
  { grid, values }: Volume<T>,
  first: number,
  end: number,
): Volume<T> {
  const shift = affineFromColumns([1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, first]);
  return {
    grid: { size: [grid.size[0], grid.size[1], end - first], voxelToRas: compose(grid.voxelToRas, shift) },
    values: values.slice(first * planeLength(grid), end * planeLength(grid)) as T,
  };
}

/** The same image stored in sagittal slices, with its left-right and front-back axes reversed. */
export function storedSagittally<T extends Samples>(image: Volume<T>): Volume<T> {
  const [width, height, depth] = image.grid.size;
  const toOld = affineFromColumns([0, -1, 0], [0, 0, 1], [-1, 0, 0], [width - 1, height - 1, 0]);
  return resample(
    image,
    {
      size: [height, depth, width],
      voxelToRas: compose(image.grid.voxelToRas, toOld),
    },
    { interpolation: 'labels' },
  );
}

export function dice(a: Samples, b: Samples, isMember: (label: number) => boolean): number {
  let both = 0;
  let either = 0;
  for (let at = 0; at < a.length; at++) {
    const count = Number(isMember(a[at])) + Number(isMember(b[at]));
    either += count;
    both += count >> 1;
  }
  return (2 * both) / either;
}

/** Over caudate, putamen, thalamus, hippocampus and cerebellar cortex, each side by itself. */
export function meanDice(a: Samples, b: Samples): number {
  const labels = [11, 50, 12, 51, 10, 49, 17, 53, 8, 47];
  return labels.reduce((sum, wanted) => sum + dice(a, b, (label) => label === wanted), 0) / labels.length;
}

/** FreeSurfer's `aseg` has one label for each side's cortex. */
export const cortexDice = (a: Samples, b: Samples) =>
  dice(a, b, (label) => isCortex(label) || label === 3 || label === 42);

/** The mean error over the brain of a transform into the space of `labels`. */
export function errorMm(found: Affine, truth: Affine, { grid, values }: Volume<Samples>): number {
  const brain = positionsWhere(
    grid,
    (voxel) => voxel % 11 === 0 && values[voxel] > 0 && values[voxel] !== SCALP,
  );
  return meanDistanceMm(invert(found), invert(truth), brain);
}

/** Things that are not a head, about the origin of `grid`. */
export const NOT_HEADS: Record<string, (grid: Grid) => Volume> = {
  'a cylinder with hot spheres': (grid) =>
    scanOf(grid, ([x, y, z]) => {
      if (Math.hypot(Math.abs(x) - 25, y - 15, z) < 12) return 4;
      return Number(Math.hypot(x, y) < 80 && Math.abs(z) < 70);
    }),
  'a ball of the size of a brain': (grid) =>
    scanOf(grid, ([x, y, z]) => Number(Math.hypot(x / 68, y / 85, z / 62) < 1)),
  'a uniform cylinder': (grid) =>
    scanOf(grid, ([x, y, z]) => Number(Math.hypot(x, y) < 100 && Math.abs(z) < 85)),
  'a pelvis': (grid) =>
    scanOf(grid, ([x, y, z]) => {
      if (Math.hypot(x / 45, (y - 20) / 40, z / 35) < 1) return 12;
      return Math.hypot(Math.abs(x) - 85, y) < 22 ? 2 : Number(Math.hypot(x / 165, y / 100) < 1);
    }),
  'a chest': (grid) =>
    scanOf(grid, ([x, y, z]) => {
      if (Math.hypot(x / 160, y / 105) > 1) return 0;
      const fromHeart = Math.hypot(x + 25, y - 25, z);
      if (fromHeart < 42) return fromHeart > 30 ? 6 : 1.5;
      if (Math.hypot((x - 50) / 90, y / 75, (z + 80) / 55) < 1) return 3;
      return Math.hypot((Math.abs(x) - 75) / 55, y / 70, (z - 40) / 90) < 1 ? 0.3 : 1;
    }),
};

const scanOf = (grid: Grid, uptakeAt: (position: Vec3) => number) =>
  withNoise(blur(drawn(grid, uptakeAt), 5));

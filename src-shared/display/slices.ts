import {
  column,
  compose,
  invert,
  planeLength,
  sameGrid,
  spacingMm,
  transform,
  voxelIndex,
  type Grid,
  type Vec3,
  type Volume,
} from '../imaging/grid';
import { linearSampler, nearestSampler } from '../imaging/resample';
import type { VoxelSet } from '../imaging/voxel-set';
import { PLANES, type Plane } from './planes';

const MAX_SAMPLES_PER_VOXEL = 3;

/** One plane of the scan's grid, in the grid's own order. */
export interface Slice {
  width: number;
  height: number;
  /** Above 1 for an image that is finer than the scan. */
  samplesPerVoxel: number;
  values: Float32Array;
}

function copySlice({ grid, values: source }: Volume, plane: Plane, index: number): Slice {
  const { across, down, through } = PLANES[plane];
  const strides = [1, grid.size[0], planeLength(grid)];
  const width = grid.size[across];
  const height = grid.size[down];
  const stride = strides[across];
  const values = new Float32Array(width * height);
  for (let v = 0; v < height; v++) {
    const row = index * strides[through] + v * strides[down];
    for (let u = 0; u < width; u++) values[u + width * v] = source[row + u * stride];
  }
  return { width, height, samplesPerVoxel: 1, values };
}

/** `nearest` gives only the voxels' own values, as a map of codes needs. */
export type Sampling = 'linear' | 'nearest';

/**
 * Gives a volume's value at a position in its voxel indices, and NaN outside it. Beside a voxel without an
 * estimate, a voxel keeps its own value.
 */
export function samplerOf(volume: Volume, sampling: Sampling): (x: number, y: number, z: number) => number {
  const [nx, ny, nz] = volume.grid.size;
  const nearest = nearestSampler(volume);
  const linear = linearSampler(volume);
  const within = (position: number, length: number) => position >= -0.5 && position < length - 0.5;
  return (x, y, z) => {
    if (!(within(x, nx) && within(y, ny) && within(z, nz))) return NaN;
    const blend = sampling === 'linear' ? linear(x, y, z) : NaN;
    return Number.isNaN(blend) ? nearest(x, y, z) : blend;
  };
}

function resampleSlice(volume: Volume, grid: Grid, plane: Plane, index: number, sampling: Sampling): Slice {
  const { across, down, through } = PLANES[plane];
  const finer = Math.max(...spacingMm(grid)) / Math.min(...spacingMm(volume.grid));
  const samplesPerVoxel = Math.max(1, Math.min(MAX_SAMPLES_PER_VOXEL, Math.round(finer)));
  const width = grid.size[across] * samplesPerVoxel;
  const height = grid.size[down] * samplesPerVoxel;
  const toSource = compose(invert(volume.grid.voxelToRas), grid.voxelToRas);
  const [dx, dy, dz] = column(toSource, across).map((step) => step / samplesPerVoxel);
  const values = new Float32Array(width * height);
  const sample = samplerOf(volume, sampling);
  const start: Vec3 = [0, 0, 0];
  start[through] = index;
  start[across] = 0.5 / samplesPerVoxel - 0.5;
  for (let v = 0; v < height; v++) {
    start[down] = (v + 0.5) / samplesPerVoxel - 0.5;
    const [x, y, z] = transform(toSource, start);
    for (let u = 0; u < width; u++) values[u + width * v] = sample(x + u * dx, y + u * dy, z + u * dz);
  }
  return { width, height, samplesPerVoxel, values };
}

/** A plane of `grid`, filled from a volume on any grid through world space. */
export const sliceOf = (
  volume: Volume,
  grid: Grid,
  plane: Plane,
  index: number,
  sampling: Sampling = 'linear',
): Slice =>
  sameGrid(volume.grid, grid)
    ? copySlice(volume, plane, index)
    : resampleSlice(volume, grid, plane, index, sampling);

/** The value of a volume on any grid at a voxel of `grid`. */
export const valueAt = (volume: Volume, grid: Grid, voxel: Vec3) =>
  sameGrid(volume.grid, grid)
    ? volume.values[voxelIndex(grid, voxel)]
    : samplerOf(
        volume,
        'linear',
      )(...transform(compose(invert(volume.grid.voxelToRas), grid.voxelToRas), voxel));

/** The voxels of a set that lie in a plane, as indices into that plane's slice. */
export function cutSet(set: VoxelSet, grid: Grid, plane: Plane, index: number): number[] {
  const [nx, ny] = grid.size;
  const inside: number[] = [];
  for (let run = 0; run < set.length; run += 2) {
    const row = (set[run] / nx) | 0;
    const first = set[run] - row * nx;
    const end = first + set[run + 1];
    const k = (row / ny) | 0;
    const j = row - k * ny;
    if (plane === 'sagittal') {
      if (first <= index && index < end) inside.push(row);
    } else if ((plane === 'axial' ? k : j) === index) {
      for (let i = first; i < end; i++) inside.push(i + nx * (plane === 'axial' ? j : k));
    }
  }
  return inside;
}

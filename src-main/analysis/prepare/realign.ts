import { CUBIC_REACH } from '#shared/imaging/cubic';
import {
  AXES,
  compose,
  invert,
  planeLength,
  voxelCount,
  type Affine,
  type Grid,
  type Volume,
} from '#shared/imaging/grid';
import { resample } from '#shared/imaging/resample';
import type { Slab } from './slab';

/** For each frame of the file, where a point of the resting head lies in it; null for a frame that stays as it is. */
export type Poses = (Affine | null)[];

/** How many slices a pose can carry a voxel of the grid, which is furthest at a corner. */
function sliceReach({ size, voxelToRas }: Grid, pose: Affine): number {
  const toSlice = compose(invert(voxelToRas), compose(pose, voxelToRas))[2];
  const changes = AXES.map((axis) => (toSlice[axis] - Number(axis === 2)) * (size[axis] - 1));
  const extreme = (pick: typeof Math.max) =>
    changes.reduce((total, change) => total + pick(change, 0), toSlice[3]);
  return Math.max(extreme(Math.max), -extreme(Math.min));
}

export function realignStep(grid: Grid, poses: Poses) {
  const reach = Math.max(...poses.map((pose) => (pose ? sliceReach(grid, pose) : 0)));
  return {
    kind: 'realign',
    stage: 'Realigning frames',
    haloSlices: Math.ceil(reach) + CUBIC_REACH,
    settings: poses,
  } as const;
}

/** The slices of `withHalo` that make up `own`. */
function withoutHalo(withHalo: Volume, own: Grid): Float32Array {
  const firstSlice = Math.round(compose(invert(withHalo.grid.voxelToRas), own.voxelToRas)[2][3]);
  const first = firstSlice * planeLength(own);
  return withHalo.values.subarray(first, first + voxelCount(own));
}

/** Interpolates each moved frame once. A voxel that the scanner did not see has no value, and is not a zero. */
export function realign(slab: Slab, poses: Poses): void {
  poses.forEach((pose, frame) => {
    const image = slab.read(frame);
    const moved =
      pose && resample(image, slab.grid, { interpolation: 'cubic', outside: NaN, targetToSource: pose });
    slab.write(frame, moved?.values ?? withoutHalo(image, slab.grid));
  });
}

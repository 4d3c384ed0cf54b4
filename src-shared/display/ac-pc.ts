// The frame of the commissures: its origin is the anterior one, y runs to it from the posterior one, and x = 0 is the midline.
import {
  affineFromColumns,
  column,
  compose,
  cross,
  eachAxis,
  invert,
  spacingMm,
  transform,
  type Affine,
  type Grid,
  type Vec3,
} from '../imaging/grid';
import type { Bounds } from './mosaic';

/** Their centres in the template's T1 image. The line between them is 6° off the template's own axial plane. */
export const ANTERIOR_COMMISSURE: Vec3 = [0, 3, -5];
export const POSTERIOR_COMMISSURE: Vec3 = [0, -25, -2];

/** In mm from the anterior commissure. */
const HEAD_BOX = { low: [-96, -132, -96], high: [96, 96, 108] };

/** Around the template's brain, in its own coordinates. */
const BRAIN = { centre: [0, -17, 8] as Vec3, reachMm: [72, 90, 75] };

const unit = (vector: Vec3) => eachAxis((axis) => vector[axis] / Math.hypot(...vector));

/**
 * Takes the affine from the template to a head, and gives the one from the head's AC-PC frame to it.
 * That only turns and shifts: the head keeps its size and shape, and can never be mirrored.
 */
export function acPcFrame(templateToHead: Affine): Affine {
  const anterior = transform(templateToHead, ANTERIOR_COMMISSURE);
  const posterior = transform(templateToHead, POSTERIOR_COMMISSURE);
  const forward = unit(eachAxis((axis) => anterior[axis] - posterior[axis]));
  const right = unit(cross(forward, column(templateToHead, 2)));
  return affineFromColumns(right, forward, cross(right, forward), anterior);
}

/** Cubic voxels over the head, about as fine as the scan's, of which one is centred on the anterior commissure. */
export function acPcGrid(scanGrid: Grid): Grid {
  const step = [1, 1.5].find((mm) => Math.min(...spacingMm(scanGrid)) < mm + 0.25) ?? 2;
  const { low, high } = HEAD_BOX;
  return {
    size: eachAxis((axis) => (high[axis] - low[axis]) / step + 1),
    voxelToRas: affineFromColumns([step, 0, 0], [0, step, 0], [0, 0, step], low as Vec3),
  };
}

/** The box around this head's brain, in the voxels of its AC-PC grid. */
export function brainBounds(templateToHead: Affine, grid: Grid): Bounds {
  const toVoxel = compose(invert(compose(acPcFrame(templateToHead), grid.voxelToRas)), templateToHead);
  const centre = transform(toVoxel, BRAIN.centre);
  const end = (side: number) =>
    eachAxis((axis) => centre[axis] + side * BRAIN.reachMm[axis] * toVoxel[axis][axis]);
  return { low: end(-1), high: end(1) };
}

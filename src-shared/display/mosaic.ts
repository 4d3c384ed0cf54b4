import { eachAxis, type Vec3 } from '../imaging/grid';
import { PLANES, type Framing, type Plane, type ViewSpace } from './planes';

/** A box of a grid, in voxels. */
export interface Bounds {
  low: Vec3;
  high: Vec3;
}

/** How much larger than the head a tile is. */
const MARGIN = 1.08;

/** On screen, the patient's left and back come last, and the top first. */
const SCREEN_DIRECTIONS = [1, 1, -1];

/** The slices of a box, the step that leaves at most `count` of them, and the most that it can leave. */
export function mosaicSpacing(box: Bounds, plane: Plane, count: number) {
  const { through } = PLANES[plane];
  const first = Math.ceil(box.low[through]);
  const length = Math.floor(box.high[through]) - first + 1;
  const step = Math.ceil(length / count);
  return { all: Array.from({ length }, (_, at) => first + at), step, most: Math.ceil(length / step) };
}

/**
 * At most `count` evenly spaced slices through a box, in the order of reading: from the top, the front or the right.
 * They keep step with the slice of the crosshairs, so that stepping it shows what lay between them.
 */
export function mosaicSlices(space: ViewSpace, box: Bounds, plane: Plane, cursor: Vec3, count: number) {
  const { through } = PLANES[plane];
  const { all, step } = mosaicSpacing(box, plane, count);
  const slices = all.filter((index) => (index - cursor[through]) % step === 0);
  return space.stepMm[through] * SCREEN_DIRECTIONS[through] > 0 ? slices : slices.reverse();
}

/** The number of columns with which tiles of this shape are largest. */
export function bestColumns(count: number, widthOverHeight: number, width: number, height: number): number {
  const tileHeight = (columns: number) =>
    Math.min(width / columns / widthOverHeight, height / Math.ceil(count / columns));
  const choices = Array.from({ length: count }, (_, at) => at + 1);
  return choices.reduce((best, columns) => (tileHeight(columns) > tileHeight(best) ? columns : best), 1);
}

export const sizeMmOf = ({ low, high }: Bounds, { stepMm }: ViewSpace) =>
  eachAxis((axis) => (high[axis] - low[axis] + 1) * Math.abs(stepMm[axis]));

/** Fits a box into a tile, the way round that the planes show it. */
export function framingAround(
  space: ViewSpace,
  box: Bounds,
  plane: Plane,
  width: number,
  height: number,
): Framing {
  const { across, down } = PLANES[plane];
  const sizeMm = sizeMmOf(box, space);
  const mmPerPixel = MARGIN * Math.max(sizeMm[across] / width, sizeMm[down] / height);
  const corner = (side: number) =>
    eachAxis((axis) => {
      const reachMm = (mmPerPixel * (axis === across ? width : height)) / 2;
      const centre = (box.low[axis] + box.high[axis]) / 2;
      return centre + (side * SCREEN_DIRECTIONS[axis] * reachMm) / space.stepMm[axis];
    });
  return { width, height, from: corner(-1), to: corner(1) };
}

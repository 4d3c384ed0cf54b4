// What the scanner makes of each compartment: its indicator, blurred by a Gaussian point-spread function.
import { filterRuns, gaussianTaps } from '../../imaging/gaussian';
import { eachAxis, planeLength, spacingMm, type Grid, type Vec3 } from '../../imaging/grid';
import { REST, type Compartments } from './compartments';

/** A cut-off kernel is narrower than it should be: at this reach, by under 0.3%. */
export const PSF_REACH_SDS = 3.5;

export interface BlurModel {
  grid: Grid;
  /** Full widths at half maximum, along the grid's axes. */
  psfMm: Vec3;
  compartments: Compartments;
}

/** Of a slice. The last column and row are not among its own. */
interface Rectangle {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

/** By compartment, the rectangle that holds its voxels in any of the planes. */
function boundsIn(planes: Uint16Array[], [width, height]: Vec3): Map<number, Rectangle> {
  const bounds = new Map<number, Rectangle>();
  for (const plane of planes) {
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width;) {
        const compartment = plane[y * width + x];
        const left = x;
        while (x < width && plane[y * width + x] === compartment) x++;
        if (compartment === REST) continue;
        const own = bounds.get(compartment) ?? { left, right: x, top: y, bottom: y + 1 };
        own.left = Math.min(own.left, left);
        own.right = Math.max(own.right, x);
        own.top = Math.min(own.top, y);
        own.bottom = Math.max(own.bottom, y + 1);
        bounds.set(compartment, own);
      }
    }
  }
  return bounds;
}

/**
 * Calls `visit` for one compartment after another, and each pixel of a slice that it reaches, with the share of the
 * pixel's value that comes from there. What the shares leave of 1 comes from the rest.
 * Beyond the grid, each face continues.
 */
export function forEachSpread(
  { grid, psfMm, compartments }: BlurModel,
  slice: number,
  visit: (pixel: number, compartment: number, share: number) => void,
): void {
  const [width, height, depth] = grid.size;
  const taps = eachAxis((axis) => gaussianTaps(psfMm[axis] / spacingMm(grid)[axis], PSF_REACH_SDS));
  const [reachX, reachY, reachZ] = taps.map(({ length }) => length - 1);
  const planes = Array.from({ length: 2 * reachZ + 1 }, (_, at) => {
    const start = Math.max(0, Math.min(depth - 1, slice + at - reachZ)) * planeLength(grid);
    return compartments.values.subarray(start, start + planeLength(grid));
  });

  for (const [compartment, own] of boundsIn(planes, grid.size)) {
    const left = Math.max(0, own.left - reachX);
    const top = Math.max(0, own.top - reachY);
    const columns = Math.min(width, own.right + reachX) - left;
    const rows = Math.min(height, own.bottom + reachY) - top;
    const shares = new Float32Array(columns * rows);
    planes.forEach((plane, at) => {
      const tap = taps[2][Math.abs(at - reachZ)];
      for (let y = own.top; y < own.bottom; y++)
        for (let x = own.left; x < own.right; x++)
          if (plane[y * width + x] === compartment) shares[(y - top) * columns + x - left] += tap;
    });
    filterRuns(shares, taps[0], columns, 1);
    filterRuns(shares, taps[1], rows, columns);
    for (let y = 0; y < rows; y++) {
      for (let x = 0; x < columns; x++) {
        const share = shares[y * columns + x];
        if (share) visit((top + y) * width + left + x, compartment, share);
      }
    }
  }
}

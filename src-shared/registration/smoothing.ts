import {
  affineFromColumns,
  AXES,
  compose,
  eachAxis,
  spacingMm,
  voxelCount,
  type Grid,
  type Samples,
  type Vec3,
  type Volume,
} from '../imaging/grid';
import { allocate, kernels, place, scoped } from '../numerics/simd/workspace';
import { shares } from '../numerics/vectors';

const FWHM_PER_SD = 2.3548;

const reachOf = (sdVoxels: number) => Math.ceil(2.5 * sdVoxels);

/** The taps of a Gaussian about one position of a line. It is cut at the ends and scaled back to a sum of 1. */
function tapsAt(position: number, length: number, sdVoxels: number) {
  const reach = reachOf(sdVoxels);
  const first = Math.max(0, position - reach);
  const count = Math.min(length - 1, position + reach) - first + 1;
  const weights = Array.from({ length: count }, (_, tap) =>
    Math.exp(-0.5 * ((first + tap - position) / sdVoxels) ** 2),
  );
  return { first, weights: place(Float32Array, shares(weights)) };
}

/** Gaussian smoothing along one axis. Outputs are written in order, since the kernel may write past each stretch. */
function blurAxis(values: Float32Array, size: Vec3, axis: number, sdVoxels: number): Float32Array {
  const length = size[axis];
  const stride = [1, size[0], size[0] * size[1]][axis];
  return scoped(() => {
    const source = place(Float32Array, values);
    const blurred = allocate(Float32Array, values.length);
    const taps = Array.from({ length }, (_, position) => tapsAt(position, length, sdVoxels));
    const reach = reachOf(sdVoxels);
    const { filterTaps } = kernels();
    for (let block = 0; block < values.length; block += stride * length) {
      for (let position = 0; position < length;) {
        // The positions that are clear of both ends share their weights, and go in one stretch.
        const run = position === reach ? Math.max(1, length - 2 * reach) : 1;
        const { first, weights } = taps[position];
        const from = source.byteOffset + 4 * (block + first * stride);
        const to = blurred.byteOffset + 4 * (block + position * stride);
        filterTaps(from, stride, weights.byteOffset, weights.length, run * stride, to);
        position += run;
      }
    }
    return blurred.slice();
  });
}

export function blur({ grid, values }: Volume, fwhmMm: number): Volume {
  const spacing = spacingMm(grid);
  let blurred = values;
  for (const axis of AXES) {
    const sdVoxels = fwhmMm / FWHM_PER_SD / spacing[axis];
    if (sdVoxels > 0.3) blurred = blurAxis(blurred, grid.size, axis, sdVoxels);
  }
  return { grid, values: blurred };
}

/** The grid whose voxels are whole blocks of this one's. What is left over at the far ends is dropped. */
export function blockGrid({ size, voxelToRas }: Grid, block: Vec3): Grid {
  const firstCentre = eachAxis((axis) => (block[axis] - 1) / 2);
  const toVoxel = affineFromColumns([block[0], 0, 0], [0, block[1], 0], [0, 0, block[2]], firstCentre);
  return {
    size: eachAxis((axis) => Math.floor(size[axis] / block[axis])),
    voxelToRas: compose(voxelToRas, toVoxel),
  };
}

/** The block of voxels that is nearest to a cube of this side. */
export function blockOf(grid: Grid, sideMm: number): Vec3 {
  const spacing = spacingMm(grid);
  return eachAxis((axis) =>
    Math.min(grid.size[axis], Math.max(1, Math.round(sideMm / spacing[axis] - 0.01))),
  );
}

/** Means over blocks of about `sideMm`. */
export function blockMeans(source: Volume<Samples>, sideMm: number): Volume {
  const block = blockOf(source.grid, sideMm);
  const grid = blockGrid(source.grid, block);
  const values = new Float32Array(voxelCount(grid));
  const share = 1 / (block[0] * block[1] * block[2]);
  const width = grid.size[0];
  const blockWidth = block[0];
  const fine = source.values;
  for (let k = 0; k < grid.size[2] * block[2]; k++) {
    for (let j = 0; j < grid.size[1] * block[1]; j++) {
      const from = source.grid.size[0] * (j + source.grid.size[1] * k);
      const to = width * (Math.floor(j / block[1]) + grid.size[1] * Math.floor(k / block[2]));
      for (let i = 0; i < width; i++) {
        let sum = 0;
        for (let within = 0; within < blockWidth; within++) sum += fine[from + i * blockWidth + within];
        values[to + i] += share * sum;
      }
    }
  }
  return { grid, values };
}

/** The image blurred by `fwhmMm`, on voxels no finer than that needs. */
export const coarsened = (image: Volume, fwhmMm: number) => blur(blockMeans(image, fwhmMm / 2), fwhmMm);

import type { Curves } from '../../kinetics/kernels/curves';
import { allocate, kernels } from '../../numerics/simd/workspace';
import type { Box } from './box';

const BLOCK_MM = 14;

/** The block of each voxel along an axis. Their number is odd, so that a mirrored scan has the mirrored blocks. */
export function blocksAlong({ size, spacingMm }: Box, axis: number): number[] {
  const wanted = Math.min(size[axis], (size[axis] * spacingMm[axis]) / BLOCK_MM);
  const count = Math.max(1, 2 * Math.floor((wanted + 1) / 2 + 1e-4) - 1);
  return Array.from({ length: size[axis] }, (_, voxel) => Math.floor(((voxel + 0.5) * count) / size[axis]));
}

/** One slice of the box, summed over its blocks, frame by frame. */
export function blockSums(box: Box, curves: Curves): Float64Array[] {
  const [width] = box.size;
  const columns = blocksAlong(box, 0);
  const rows = blocksAlong(box, 1);
  const across = columns.at(-1)! + 1;
  const strip = allocate(Float32Array, width).fill(0);
  return Array.from({ length: curves.frameCount }, (_, frame) => {
    const sums = new Float64Array(across * (rows.at(-1)! + 1));
    const { byteOffset } = curves.frame(frame);
    for (let y = 0; y < rows.length; y++) {
      kernels().addScaled(strip.byteOffset, byteOffset + 4 * y * width, width, 1);
      if (rows[y + 1] === rows[y]) continue;
      for (let x = 0; x < width; x++) sums[rows[y] * across + columns[x]] += strip[x];
      strip.fill(0);
    }
    return sums;
  });
}

import { boxVoxelCount, type Box, type Slices } from '#shared/restoration/denoising/box';
import type { SlicePool } from '../threads/pool';

/** A thread holds some twenty images of its slab at a time. */
const MOST_VOXELS_IN_SLAB = 600_000;
/** A thinner slab would be mostly halo. */
const LEAST_SLAB_SLICES = 12;

export const slicesOf = ({ size }: Box) => [...Array(size[2]).keys()];

/** As few slabs as keep the threads equally busy. No value depends on where they meet. */
export function slabsOf(box: Box, pool: SlicePool): Slices[] {
  const depth = box.size[2];
  const turns = Math.ceil(boxVoxelCount(box) / (MOST_VOXELS_IN_SLAB * pool.size));
  const count = Math.max(1, Math.min(turns * pool.size, Math.floor(depth / LEAST_SLAB_SLICES)));
  const edge = (at: number) => Math.round((at * depth) / count);
  return Array.from({ length: count }, (_, at) => ({ from: edge(at), to: edge(at + 1) }));
}

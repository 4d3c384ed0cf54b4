// The means of two registered maps in one region, and how far their change can be trusted.
import { AXES, planeLength, spacingMm, type Grid, type Volume } from '../imaging/grid';
import { countVoxels, type VoxelSet } from '../imaging/voxel-set';

/** Three times a scanner's resolution, so that the noise of one block says little of the next one's. */
const BLOCK_MM = 15;
/**
 * Even so, neighbours share some noise across their faces, which the scatter among blocks does not show. At a
 * resolution of 5 mm that is 16% of the variance along each axis, and this much is left.
 */
const SHARE_SEEN = 0.6;
/** The error of a good registration, along each axis. */
const SHIFT_MM = 0.3;

interface Block {
  count: number;
  before: number;
  after: number;
}

export interface PairedMeans {
  before: number;
  after: number;
  /** Of `after − ratio·before`, from the scatter among blocks of the region. */
  noiseVariance(ratio: number): number;
  degrees: number;
  /** Of `after`, from the registration's error. */
  shiftVariance: number;
}

const voxelOf = ({ size }: Grid, index: number) => [
  index % size[0],
  Math.floor(index / size[0]) % size[1],
  Math.floor(index / (size[0] * size[1])),
];

function indicesOf(voxels: VoxelSet): number[] {
  const indices: number[] = [];
  for (let run = 0; run < voxels.length; run += 2)
    for (let at = 0; at < voxels[run + 1]; at++) indices.push(voxels[run] + at);
  return indices;
}

function blocksOf(indices: readonly number[], before: Volume, after: Volume): Block[] {
  const spacing = spacingMm(before.grid);
  const blocks = new Map<number, Block>();
  for (const index of indices) {
    const [x, y, z] = voxelOf(before.grid, index).map((at, axis) =>
      Math.floor((at * spacing[axis]) / BLOCK_MM),
    );
    const key = x + 1024 * (y + 1024 * z);
    const block = blocks.get(key) ?? { count: 0, before: 0, after: 0 };
    block.count++;
    block.before += before.values[index];
    block.after += after.values[index];
    blocks.set(key, block);
  }
  return [...blocks.values()];
}

/** A small shift changes a region's mean by the shift times the map's mean gradient there. */
function shiftVarianceOf(indices: readonly number[], { grid, values }: Volume): number {
  const strides = [1, grid.size[0], planeLength(grid)];
  const spacing = spacingMm(grid);
  let variance = 0;
  for (const axis of AXES) {
    let rise = 0;
    for (const index of indices) rise += values[index + strides[axis]] - values[index - strides[axis]] || 0;
    variance += ((SHIFT_MM * rise) / (2 * spacing[axis] * indices.length)) ** 2;
  }
  return variance;
}

/**
 * Over the voxels that have an estimate in both maps. Null where that is under half of the region.
 *
 * Neighbouring voxels share their noise, so whole blocks count as the observations. With e the sum of a block's
 * residuals and w its share of the N voxels (Bell and McCaffrey, Surv Methodol 2002):
 *
 *     variance = Σ e² / (1 − w) / N²,    degrees of freedom = 1 / Σ w² − 1
 */
export function pairedMeans(voxels: VoxelSet, before: Volume, after: Volume): PairedMeans | null {
  const indices = indicesOf(voxels).filter((index) =>
    Number.isFinite(before.values[index] + after.values[index]),
  );
  const total = indices.length;
  if (!total || total < countVoxels(voxels) / 2) return null;
  const blocks = blocksOf(indices, before, after);
  const sumOf = (term: (block: Block) => number) => blocks.reduce((sum, block) => sum + term(block), 0);
  const means = {
    before: sumOf((block) => block.before) / total,
    after: sumOf((block) => block.after) / total,
  };

  function noiseVariance(ratio: number): number {
    if (blocks.length < 2) return NaN;
    const offset = means.after - ratio * means.before;
    const residual = (block: Block) => block.after - ratio * block.before - block.count * offset;
    return sumOf((block) => residual(block) ** 2 / (1 - block.count / total)) / total ** 2 / SHARE_SEEN;
  }
  return {
    ...means,
    noiseVariance,
    degrees: Math.max(1, 1 / sumOf(({ count }) => (count / total) ** 2) - 1),
    shiftVariance: shiftVarianceOf(indices, after),
  };
}

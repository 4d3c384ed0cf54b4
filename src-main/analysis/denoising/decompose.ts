import type { Frames } from '#shared/acquisition/frames';
import type { JobOptions } from '#shared/contract/job';
import { sampleSlices } from '#shared/imaging/sample-slices';
import type { VoxelSet } from '#shared/imaging/voxel-set';
import { sum } from '#shared/numerics/vectors';
import { blocksAlong } from '#shared/restoration/denoising/blocks';
import { boxVoxelCount, newField, newFields, type Field } from '#shared/restoration/denoising/box';
import {
  noiseSdsFrom,
  projectorOf,
  temporalBasis,
  type TemporalBasis,
} from '#shared/restoration/denoising/temporal-basis';
import type { BoxOfScan } from '../threads/denoising-tasks';
import type { SlicePool } from '../threads/pool';
import { passOptions, slabsOf, slicesOf } from './slabs';

const NOISE_SLICES = 10;
/** A voxel's own residuals give its noise only roughly. */
const VARIANCE_SD_MM = 3;

/** How strong the noise is in each voxel, and what share of it each filter lets through. */
export interface NoiseModel {
  variance: Field;
  bandShares: number[][];
  detailShares: number[];
}

/** A scan as a few components, still noisy. */
export interface Decomposition extends BoxOfScan {
  basis: TemporalBasis;
  noisy: Field[];
  missing: Uint8Array;
  noise: NoiseModel;
}

async function measureNoiseSds(pool: SlicePool, { stack }: BoxOfScan, head: VoxelSet, job: JobOptions) {
  const slices = sampleSlices(head, stack.grid, NOISE_SLICES);
  const parts = await pool.collect('frameProducts', { stack, set: head }, slices, job);
  const count = Math.max(1, sum(parts.map((part) => part.count)));
  const means = parts[0].sums.map((matrix, group) =>
    matrix.map((row, i) => row.map((_, j) => sum(parts.map(({ sums }) => sums[group][i][j])) / count)),
  );
  return noiseSdsFrom(means, stack.frameIndices.length);
}

async function sumBlocks(pool: SlicePool, part: BoxOfScan, job: JobOptions): Promise<Float64Array[]> {
  const layers = blocksAlong(part.box, 2);
  let blocks: Float64Array[] | undefined;
  let slice = 0;
  for await (const frames of pool.map('boxBlocks', part, slicesOf(part.box), job)) {
    const { length } = frames[0];
    blocks ??= frames.map(() => new Float64Array(length * (layers.at(-1)! + 1)));
    const start = layers[slice] * length;
    blocks.forEach((total, frame) => {
      for (let at = 0; at < length; at++) total[start + at] += frames[frame][at];
    });
    slice++;
  }
  return blocks!;
}

/** Finds the scan's temporal basis, projects every curve on it, and measures the noise in what is left. */
export async function decompose(
  pool: SlicePool,
  part: BoxOfScan,
  { head, frames }: { head: VoxelSet; frames: Frames },
  job: JobOptions,
): Promise<Decomposition> {
  const { box } = part;
  const quietly = { signal: job.signal };
  const [noiseSds, blocks] = await Promise.all([
    measureNoiseSds(pool, part, head, quietly),
    sumBlocks(pool, part, quietly),
  ]);
  const basis = temporalBasis(blocks, noiseSds, frames);

  const noisy = newFields(box, basis.shapes.length);
  const [noise, ownVariance] = newFields(box, 2);
  const missing = new Uint8Array(new SharedArrayBuffer(boxVoxelCount(box)));
  const projection = {
    ...part,
    vectors: [...basis.shapes, basis.noiseShape].map((shape) => projectorOf(basis, shape)),
    fields: [...noisy, noise],
    rest: { noiseSds, count: noisy.length, variance: ownVariance, missing },
  };
  await pool.collect('projectBox', projection, slicesOf(box), { ...job, stage: 'Measuring noise' });

  const variance = newField(box);
  const ofPass = passOptions(box, pool, job);
  const pure = [{ box, noise }];
  const [[bandShares], [detailShares]] = await Promise.all([
    pool.collect('bandShares', undefined, pure, ofPass),
    pool.collect('detailShares', undefined, pure, ofPass),
    pool.collect(
      'smoothField',
      { box, from: ownVariance, sdMm: VARIANCE_SD_MM, to: variance },
      slabsOf(box, pool),
      ofPass,
    ),
  ]);
  return { ...part, basis, noisy, missing, noise: { variance, bandShares, detailShares } };
}

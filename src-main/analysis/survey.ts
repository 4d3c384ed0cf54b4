import { createHash } from 'node:crypto';
import { CoarseSeries } from '#shared/imaging/coarse-series';
import { planeLength } from '#shared/imaging/grid';
import { MASK, quantileOfPlanes, thresholdAndFill } from '#shared/imaging/mask';
import { scatter, setFromMask, sliceOfSet, stackSlices, type VoxelSet } from '#shared/imaging/voxel-set';
import { refuseBlankFrames } from '#shared/kinetics/frame-checks';
import { lateWeights } from '#shared/kinetics/methods/uptake';
import type { Timing } from '#shared/kinetics/timing';
import { plusScaled, product, scaled, shares } from '#shared/kinetics/vectors';
import type { JobOptions } from '#main/formats/source';
import type { SlicePool } from './pool';
import type { Study } from './study';
import type { FrameStack } from './threads/slice-reader';
import type { SetTotals } from './threads/survey-tasks';

export const HIGH_BINDING_SHARE = 0.1;
/** Drawing a region makes a new set at every stroke. */
const MOST_REMEMBERED_CURVES = 4096;

/** The mean of a set's finite voxels; NaN where it has none. */
export interface MeanCurve {
  voxelCount: number;
  values: number[];
}

interface Overview {
  /** The voxels that stand out from the background. */
  head: VoxelSet;
  /** For each frame; null where it cannot be measured. */
  displacementMm: number[] | null;
  /** The shape of the curve where uptake is highest, on no particular scale. */
  hottestShape: number[];
}

const keyOf = (set: VoxelSet) => createHash('sha256').update(set).digest('base64');

/** What is measured on a study for one choice of frames. Each thing is measured once. */
export class Survey {
  readonly stack: FrameStack;
  readonly slices: number[];
  private readonly known = new Map<string, MeanCurve>();
  private wholeStudy?: Overview;
  private hottest?: { maskKey: string; voxels: VoxelSet };

  constructor(
    private readonly pool: SlicePool,
    { grid, voxels }: Study,
    private readonly timing: Timing,
  ) {
    this.stack = { grid, voxels, frameIndices: timing.frameIndices, decayScale: timing.decayScale };
    this.slices = [...Array(grid.size[2]).keys()];
  }

  private itemsFor(sets: readonly VoxelSet[]) {
    return this.slices.map((slice) => {
      const parts = sets.map((set) => sliceOfSet(set, this.stack.grid, slice));
      const present = [...parts.keys()].filter((at) => parts[at].length);
      return { slice, present, sets: present.map((at) => parts[at]) };
    });
  }

  /** Adds up the slices' totals, in slice order whatever the number of threads. */
  private remember(
    sets: readonly VoxelSet[],
    items: { present: number[] }[],
    bySlice: SetTotals[][],
  ): MeanCurve[] {
    const totals = sets.map((): SetTotals => ({ count: 0, sums: this.stack.frameIndices.map(() => 0) }));
    items.forEach(({ present }, item) =>
      present.forEach((set, at) => {
        const { count, sums } = bySlice[item][at];
        totals[set] = { count: totals[set].count + count, sums: plusScaled(totals[set].sums, 1, sums) };
      }),
    );
    if (this.known.size > MOST_REMEMBERED_CURVES) this.known.clear();
    return totals.map(({ count, sums }, at) => {
      const curve = { voxelCount: count, values: scaled(sums, 1 / count) };
      this.known.set(keyOf(sets[at]), curve);
      return curve;
    });
  }

  async curves(sets: readonly VoxelSet[], job: JobOptions = {}): Promise<MeanCurve[]> {
    const found = sets.map((set) => this.known.get(keyOf(set)));
    const missing = sets.filter((_, at) => !found[at]);
    const items = this.itemsFor(missing).filter(({ present }) => present.length);
    const bySlice = await this.pool.collect('totals', this.stack, items, {
      ...job,
      stage: 'Measuring regions',
    });
    const measured = this.remember(missing, items, bySlice).reverse();
    return found.map((curve) => curve ?? measured.pop()!);
  }

  /** Reads every voxel once. The curves of `sets` are measured on the way. */
  async overview(sets: readonly VoxelSet[], job: JobOptions = {}): Promise<Overview> {
    if (this.wholeStudy) return this.wholeStudy;
    const { stack } = this;
    const coarse = new CoarseSeries(stack.grid, stack.frameIndices.length);
    const context = { stack, weights: shares(this.timing.frames.durationMin), blockSide: coarse.blockSide };
    const items = this.itemsFor(sets);
    const [means, bySlice]: [Float32Array[], SetTotals[][]] = [[], []];
    for await (const { totals, mean, blocks } of this.pool.map('survey', context, items, {
      ...job,
      stage: 'Finding the head',
    })) {
      coarse.addSlice(means.length, blocks);
      means.push(mean);
      bySlice.push(totals);
    }
    this.remember(sets, items, bySlice);
    refuseBlankFrames(coarse.totals(), stack.frameIndices);
    const { frames } = this.timing;
    const motion = this.pool.collect('motion', { grid: coarse.grid, frames }, [coarse.frames]);
    const level = Math.max(0, MASK.fraction * quantileOfPlanes(means, MASK.percentile));
    const head = stackSlices(
      means.map((mean) => thresholdAndFill(mean, stack.grid.size[0], level)),
      stack.grid,
    );
    const hottestShape = product(
      coarse.hottestCurve(product(frames.durationMin, stack.decayScale)),
      stack.decayScale,
    );
    return (this.wholeStudy = { head, hottestShape, displacementMm: (await motion)[0] });
  }

  /** A weighted sum of frames, smoothed within a mask. Each slice's values are in the order of its runs. */
  smoothUptake(
    mask: VoxelSet,
    weights: number[],
    slices: number[],
    job: JobOptions,
  ): Promise<Float32Array[]> {
    const used = (values: number[]) => values.filter((_, frame) => weights[frame]);
    const stack = {
      ...this.stack,
      frameIndices: used(this.stack.frameIndices),
      decayScale: used(this.stack.decayScale),
    };
    return this.pool.collect('smoothBlend', { stack, weights: used(weights), mask }, slices, {
      ...job,
      stage: 'Measuring uptake',
    });
  }

  /** The share of a mask with the highest smoothed late uptake. */
  async highestLateUptake(mask: VoxelSet, job: JobOptions = {}): Promise<VoxelSet> {
    const maskKey = keyOf(mask);
    if (this.hottest?.maskKey === maskKey) return this.hottest.voxels;
    const { grid } = this.stack;
    const uptake = await this.smoothUptake(mask, lateWeights(this.timing.frames), this.slices, job);
    const level = quantileOfPlanes(uptake, 1 - HIGH_BINDING_SHARE);
    const parts = uptake.map((packed, slice) => {
      const [above, plane] = [
        new Uint8Array(packed.length),
        new Uint8Array(packed.length && planeLength(grid)),
      ];
      for (let at = 0; at < packed.length; at++) above[at] = Number(packed[at] >= level);
      scatter(sliceOfSet(mask, grid, slice), above, plane);
      return setFromMask(plane, grid.size[0]);
    });
    this.hottest = { maskKey, voxels: stackSlices(parts, grid) };
    return this.hottest.voxels;
  }
}

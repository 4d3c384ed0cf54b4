import { createHash } from 'node:crypto';
import { CoarseSeries } from '#shared/imaging/coarse-series';
import { planeLength } from '#shared/imaging/grid';
import { MASK, quantileOfPlanes } from '#shared/imaging/mask';
import { scatter, setFromMask, sliceOfSet, stackSlices, type VoxelSet } from '#shared/imaging/voxel-set';
import { lateWeights } from '#shared/kinetics/methods/uptake';
import type { Timing } from '#shared/kinetics/timing';
import { plusScaled, product, scaled, shares } from '#shared/kinetics/vectors';
import type { JobOptions } from '#main/formats/source';
import type { SlicePool } from './pool';
import type { Study } from './study';
import type { FrameStack } from './threads/slice-reader';
import type { SetTotals } from './threads/survey-tasks';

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
  /** The shape of the curve where late uptake is highest, on no particular scale. */
  hottestShape: number[];
}

const keyOf = (set: VoxelSet) => createHash('sha256').update(set).digest('base64');

/** What is measured on a study for one choice of frames. Each thing is measured once. */
export class Survey {
  readonly stack: FrameStack;
  readonly slices: number[];
  private readonly known = new Map<string, MeanCurve>();
  private wholeStudy?: Overview;
  private byUptake?: { key: string; sets: VoxelSet[] };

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
    const { frames } = this.timing;
    const findHead = () => {
      const level = Math.max(0, MASK.fraction * quantileOfPlanes(means, MASK.percentile));
      return this.pool.collect('threshold', { width: stack.grid.size[0], level }, means, {
        signal: job.signal,
      });
    };
    const [[displacementMm], parts] = await Promise.all([
      this.pool.collect('motion', { grid: coarse.grid, frames }, [coarse.frames]),
      findHead(),
    ]);
    const hottestShape = product(
      coarse.hottestCurve(product(lateWeights(frames), stack.decayScale)),
      stack.decayScale,
    );
    return (this.wholeStudy = { head: stackSlices(parts, stack.grid), displacementMm, hottestShape });
  }

  /** The voxels of a mask whose smoothed late uptake is at least each of some quantiles of it. */
  async aboveLateUptake(
    mask: VoxelSet,
    quantiles: readonly number[],
    job: JobOptions = {},
  ): Promise<VoxelSet[]> {
    const key = `${keyOf(mask)} ${quantiles.join()}`;
    if (this.byUptake?.key === key) return this.byUptake.sets;
    const { grid, frameIndices, decayScale } = this.stack;
    const weights = lateWeights(this.timing.frames);
    const late = (values: number[]) => values.filter((_, frame) => weights[frame]);
    const stack = { ...this.stack, frameIndices: late(frameIndices), decayScale: late(decayScale) };
    const context = { stack, weights: late(weights), mask };
    const uptake = await this.pool.collect('smoothBlend', context, this.slices, {
      ...job,
      stage: 'Finding high binding',
    });

    const above = (level: number) =>
      uptake.map((packed, slice) => {
        const [chosen, plane] = [
          new Uint8Array(packed.length),
          new Uint8Array(packed.length && planeLength(grid)),
        ];
        for (let at = 0; at < packed.length; at++) chosen[at] = Number(packed[at] >= level);
        scatter(sliceOfSet(mask, grid, slice), chosen, plane);
        return setFromMask(plane, grid.size[0]);
      });
    this.byUptake = {
      key,
      sets: quantiles.map((share) => stackSlices(above(quantileOfPlanes(uptake, share)), grid)),
    };
    return this.byUptake.sets;
  }
}

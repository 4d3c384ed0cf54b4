// The early and the late mean of a scan's fitted frames, by which other images are registered to it.
import type { Frames } from '#shared/acquisition/frames';
import type { Plan } from '#shared/contract/results';
import type { JobOptions } from '#shared/contract/job';
import { addTo } from '#shared/imaging/coarse-series';
import { voxelCount, type Grid, type Volume } from '#shared/imaging/grid';
import { sum } from '#shared/numerics/vectors';
import type { ScanImages } from '#shared/registration/inputs';
import { blockGrid, blockOf } from '#shared/registration/smoothing';
import type { FrameGroup } from '../threads/survey-tasks';
import { framesOfStack, readMeanImage, type VoxelReader } from './voxel-reader';

const EARLY_UNTIL_MIN = 8;
const LATE_FROM_MIN = 30;
/** A shorter sum is too noisy to show the grey matter. */
const SHORTEST_EARLY_MIN = 2;
/** For the sums that a fit saves. Registration needs no finer voxels, which would take longer to write than the maps. */
export const SAVED_SUM_VOXEL_MM = 2.5;

export type ScanSums = Omit<ScanImages, 'space'>;

/** Whether a report shows outlines. It does not where the regions came by no registration, and plainly fit. */
export const showsOutlines = ({ registrations = [] }: Plan) =>
  registrations.some(({ kind, verdict }) => kind !== 'labels' || verdict !== 'good');

/** The image beneath them. */
export const imageForOutlines = (plan: Plan, { early, late }: ScanSums) =>
  showsOutlines(plan) ? (early ?? late) : undefined;

/** The frames of the late sum, and then those of the early one, if the scan has one. */
function framesOfSums({ startMin, endMin }: Frames): number[][] {
  const all = [...startMin.keys()];
  const lateFromMin = Math.min(LATE_FROM_MIN, endMin.at(-1)! / 2);
  const late = all.filter((frame) => endMin[frame] > lateFromMin);
  const early = all.filter((frame) => startMin[frame] < EARLY_UNTIL_MIN && !late.includes(frame));
  const hasEarly = early.length > 0 && endMin[early.at(-1)!] - startMin[0] >= SHORTEST_EARLY_MIN;
  return hasEarly ? [late, early] : [late];
}

/** All frames: those of the early sum, if the scan has one, and then the others. */
export function earlyAndOtherFrames(frames: Frames): number[][] {
  const all = [...frames.startMin.keys()];
  const [, early] = framesOfSums(frames);
  return early ? [early, all.filter((frame) => !early.includes(frame))] : [all];
}

/** The sums on the scan's own grid. */
export async function readSums(
  { pool, stack }: VoxelReader,
  frames: Frames,
  job: JobOptions,
): Promise<ScanSums> {
  const meanOf = (own: number[]) =>
    readMeanImage(
      pool,
      framesOfStack(stack, own),
      own.map((frame) => frames.durationMin[frame]),
      { ...job, stage: 'Summing frames' },
    );
  const [late, early] = framesOfSums(frames);
  return { late: await meanOf(late), early: early && (await meanOf(early)) };
}

/** The sums on voxels of about `SAVED_SUM_VOXEL_MM`, gathered from a pass that reads every frame anyway. */
export class CoarseSums {
  /** What that pass is asked for. */
  readonly request: { groups: FrameGroup[]; pixelMm: number };
  private readonly images: Volume[];
  private readonly blockDepth: number;

  constructor(fine: Grid, frames: Frames) {
    const { durationMin } = frames;
    const groups = framesOfSums(frames).map((own) => ({
      frames: own,
      factor: sum(durationMin) / sum(own.map((frame) => durationMin[frame])),
    }));
    const block = blockOf(fine, SAVED_SUM_VOXEL_MM);
    const grid = blockGrid(fine, block);
    this.request = { groups, pixelMm: SAVED_SUM_VOXEL_MM };
    this.images = groups.map(() => ({ grid, values: new Float32Array(voxelCount(grid)) }));
    this.blockDepth = block[2];
  }

  addSlice(slice: number, planes: readonly Float32Array[]): void {
    const layer = Math.floor(slice / this.blockDepth);
    this.images.forEach(({ grid, values }, at) => {
      if (layer >= grid.size[2]) return;
      const ofLayer = values.subarray(layer * planes[at].length);
      if (this.blockDepth === 1) ofLayer.set(planes[at]);
      else addTo(ofLayer, 1 / this.blockDepth, planes[at]);
    });
  }

  get sums(): ScanSums {
    const [late, early] = this.images;
    return { late, early };
  }
}

import type { ScanImages } from '#shared/registration/inputs';
import type { Plan } from '#shared/contract/results';
import type { JobOptions } from '#shared/contract/job';
import type { Survey } from './survey';
import { framesOfStack, readMeanImage } from './voxel-reader';

const EARLY_UNTIL_MIN = 8;
const LATE_FROM_MIN = 30;
/** A shorter sum is too noisy to show the grey matter. */
const SHORTEST_EARLY_MIN = 2;

export type ScanSums = Omit<ScanImages, 'space'>;

/** The image beneath a report's outlines. None where the regions came by no registration, and plainly fit. */
export function imageForOutlines({ registrations = [] }: Plan, { early, late }: ScanSums) {
  const isPlaced = registrations.some(({ kind, verdict }) => kind !== 'labels' || verdict !== 'good');
  return isPlaced ? (early ?? late) : undefined;
}

/** The early and the late mean of a scan's fitted frames, by which other images are registered to it. */
export async function sumsOf({ pool, stack, timing }: Survey, job: JobOptions): Promise<ScanSums> {
  const { startMin, endMin, durationMin } = timing.frames;
  const all = [...startMin.keys()];
  const meanOf = (frames: number[]) =>
    readMeanImage(
      pool,
      framesOfStack(stack, frames),
      frames.map((frame) => durationMin[frame]),
      { ...job, stage: 'Summing frames' },
    );

  const lateFromMin = Math.min(LATE_FROM_MIN, endMin.at(-1)! / 2);
  const late = all.filter((frame) => endMin[frame] > lateFromMin);
  const early = all.filter((frame) => startMin[frame] < EARLY_UNTIL_MIN && !late.includes(frame));
  const hasEarly = early.length > 0 && endMin[early.at(-1)!] - startMin[0] >= SHORTEST_EARLY_MIN;
  return { late: await meanOf(late), early: hasEarly ? await meanOf(early) : undefined };
}

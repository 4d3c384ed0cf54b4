import type { JobOptions } from '#shared/contract/job';
import type { RegistrationRecord } from '#shared/contract/registration';
import type { Region } from '#shared/contract/scan';
import type { Volume } from '#shared/imaging/grid';
import { arePlainlyInPlace, judgeLabels } from '#shared/registration/label-fit';
import { findHead } from '#shared/registration/motion/head-images';
import { weightedSum } from '#shared/registration/motion/weighted-sum';
import { recordOf } from '#shared/trust/registration-findings';
import type { ScanSums } from './scan-images';
import type { Survey } from './survey';
import type { TransformStore } from './transform-store';

const EARLY_UNTIL_MIN = 15;

/** The sum of the scan's first minutes, in blocks of 8 mm. */
async function earlyBlocks(survey: Survey, job: JobOptions): Promise<Volume> {
  const { coarse } = await survey.overview([], job);
  const { startMin, durationMin } = survey.timing.frames;
  const early = coarse.frames.filter((_, frame) => startMin[frame] < startMin[0] + EARLY_UNTIL_MIN);
  return {
    grid: coarse.grid,
    values: weightedSum(early, durationMin).map((value) => (Number.isFinite(value) ? value : 0)),
  };
}

/**
 * Whether regions from a file fit the head in a scan. Nothing where they plainly do, or where the scan shows
 * no head. `sums` are fetched only if a first look leaves a doubt.
 */
export async function checkLabels(
  { survey, sums }: { survey: Survey; sums: () => Promise<ScanSums> },
  regions: readonly Region[],
  transforms: TransformStore,
  job: JobOptions,
): Promise<RegistrationRecord[]> {
  if (!regions.length) return [];
  const blocks = await earlyBlocks(survey, job);
  if (typeof findHead(blocks) === 'string') return [];
  const { grid } = survey.stack;
  const inputs = [blocks, survey.timing.frames, grid, regions.map(({ voxels }) => voxels)];
  return transforms.recall('labels', inputs, async () => {
    if (arePlainlyInPlace(blocks, regions, grid)) return [];
    return [recordOf('labels', await judgeLabels(await sums(), regions, grid, job))];
  });
}

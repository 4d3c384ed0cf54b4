import type { Placed } from '#main/analysis/outputs/scan-files';
import { imageForOutlines } from '#main/analysis/prepare/scan-images';
import { report, saveMaps, type Saved } from '#main/operations/save-results';
import { writeSignedReport } from '#main/operations/sign-report';
import { inPoseOf } from '#shared/contract/ipc/registration';
import { InputError } from '#shared/contract/problem';
import { placeGrid } from '#shared/imaging/space';
import type { Warp } from '#shared/registration/warp';
import { frameTasks } from './frames';
import type { TaskJob } from './job';
import { analyserOf } from './open-scan';
import type { RegisteredAnatomy } from './registration';

interface Output extends Saved {
  /** The image whose registration the result records. */
  anatomy: RegisteredAnatomy | null;
}

/** None of images whose stored voxels are damaged. The maps are whole, and can still be saved. */
async function picturesOf({ series, analysis: { plan }, anatomy }: Output, job: TaskJob): Promise<Placed> {
  try {
    const sums = await analyserOf(series).sumsFor(plan, job);
    const scanImage = imageForOutlines(plan, sums);
    if (!anatomy) return { sums, scanImage };
    const { grid, values } = await frameTasks.readAnatomy(anatomy.series);
    return {
      sums,
      scanImage,
      anatomy: { grid: placeGrid(inPoseOf(plan.motion, anatomy.alignment), grid), values },
    };
  } catch (error) {
    if (error instanceof InputError) return {};
    throw error;
  }
}

export const outputTasks = {
  writeSignedReport,

  report: async (input: Output, job: TaskJob) => report({ ...input, placed: await picturesOf(input, job) }),

  async saveMaps(
    {
      warp,
      inTemplate,
      anatomy,
      ...input
    }: Output & { folder: string; overwrite: boolean; warp?: Warp; inTemplate: boolean },
    job: TaskJob,
  ) {
    const pictures = await picturesOf({ ...input, anatomy }, job);
    return saveMaps(
      { ...input, placed: { ...pictures, warp, toTemplate: inTemplate ? warp : undefined } },
      job,
    );
  },
};

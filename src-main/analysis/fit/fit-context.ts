import type { JobOptions } from '#shared/contract/job';
import type { Plan } from '#shared/contract/results';
import type { VoxelSet } from '#shared/imaging/voxel-set';
import { withInputErrors, withOtherK2refs } from '#shared/kinetics/fitting/input-errors';
import { errorsFromCopies } from '../denoising/copy-errors';
import type { Survey } from '../prepare/survey';
import type { FitContext, SliceOfMask } from '../threads/fit-task';

/** Adds to a fit's context what its plan asks for beyond the frames as they are: denoising, and standard errors. */
export async function completeContext(
  plain: FitContext,
  { survey, plan, mask }: { survey: Survey; plan: Plan; mask: VoxelSet },
  items: readonly SliceOfMask[],
  job: JobOptions,
): Promise<FitContext> {
  const denoised = plan.protocol.denoise === 'on' ? await survey.denoised(mask, job) : undefined;
  const context = { ...plain, stack: { ...plain.stack, denoised: denoised?.components } };
  if (!plan.setup.uncertainty) return context;

  const typicalCurves = await survey.uptakeSurvey(mask).classes(job);
  const ofCopies = denoised && (await errorsFromCopies(survey.pool, denoised, context, items, job));
  const errors = context.methodIds.map((id, at) => ({
    inputs: withInputErrors(plan.setup, id, typicalCurves),
    k2refs: withOtherK2refs(plan),
    ofCopies: ofCopies?.[at],
  }));
  return { ...context, errors };
}

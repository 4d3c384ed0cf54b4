import { InputError } from '../../contract/problem';
import { Random } from '../../numerics/random';
import { DENOISING } from '../denoising/conditions';
import type { ExperimentResult } from './experiment';
import { logan2011 } from './logan2011';
import { seo2015 } from './seo2015';

const OF_PAPERS = { logan2011, seo2015 };
export const EXPERIMENTS = { ...OF_PAPERS, denoising: DENOISING };
export type ExperimentId = keyof typeof EXPERIMENTS;

const COUNTS = { least: 100, most: 1_000_000 };

export interface ExperimentOptions {
  /** Noisy curves per condition; by default, a full run. */
  count?: number;
  seed?: number;
  signal?: AbortSignal;
  onProgress?: (stage: string, fraction: number) => void;
}

/** With the defaults filled in. */
export function checkedOptions(
  id: ExperimentId,
  { count = EXPERIMENTS[id].fullCount, seed = 1 }: ExperimentOptions,
) {
  if (!Number.isInteger(count) || count < COUNTS.least || count > COUNTS.most) {
    throw new InputError(
      `The number of curves must be a whole number from ${COUNTS.least} to ${COUNTS.most}.`,
    );
  }
  if (!Number.isInteger(seed)) throw new InputError('The seed must be a whole number.');
  return { count, seed };
}

/** Reruns a paper's simulation with the code that fits voxels. */
export async function runExperiment(
  id: keyof typeof OF_PAPERS,
  options: ExperimentOptions = {},
): Promise<ExperimentResult> {
  const { signal, onProgress } = options;
  const { count, seed } = checkedOptions(id, options);
  const steps = OF_PAPERS[id].run(count, new Random(seed));
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    onProgress?.('Simulating', step.value);
    // Lets a request to cancel arrive.
    await new Promise((resume) => setTimeout(resume));
    signal?.throwIfAborted();
  }
}

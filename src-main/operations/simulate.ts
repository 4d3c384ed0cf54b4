import { compareDenoisers } from '#main/analysis/validation/compare-denoisers';
import { withPool } from '#main/analysis/threads/pool';
import type { ExperimentResult } from '#shared/simulation/experiments/experiment';
import {
  checkedOptions,
  runExperiment,
  type ExperimentId,
  type ExperimentOptions,
} from '#shared/simulation/experiments/index';

/** The papers' experiments fit loose curves. The comparison of denoisers needs whole scans, and so threads. */
export function simulate(id: ExperimentId, options: ExperimentOptions): Promise<ExperimentResult> {
  if (id !== 'denoising') return runExperiment(id, options);
  return withPool(undefined, (pool) => compareDenoisers(pool, checkedOptions(id, options), options));
}

import type { JobOptions } from '#shared/contract/job';

/** What a task of the utility process is given beside its input. */
export interface TaskJob extends Required<JobOptions> {
  /** Hands the page a part of the answer ahead of the rest. */
  sendPart(part: unknown): void;
}

import type { JobOptions } from '../contract/job';

/** Reports progress, and lets the thread read its messages, one of which may cancel the job. */
export type Checkpoint = (fraction: number) => Promise<void>;

export function checkpointsOf(job: JobOptions, stage: string): Checkpoint {
  let furthest = 0;
  return async (fraction) => {
    furthest = Math.max(furthest, fraction);
    job.onProgress?.(stage, furthest);
    await new Promise((resolve) => setTimeout(resolve));
    job.signal?.throwIfAborted();
  };
}

/** For a step that takes the part of a stage between two fractions. */
export function partOf(checkpoint: Checkpoint, from: number, to: number): Checkpoint {
  return (fraction) => checkpoint(from + fraction * (to - from));
}

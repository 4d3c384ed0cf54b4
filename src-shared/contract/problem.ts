import type { Corrections } from './acquisition';

/** A fault in what the user gave. Its message is shown as it is, without a stack trace. */
export class InputError extends Error {
  override name = 'InputError';
}

export interface Problem {
  /** An error stops a fit; a warning may change its result; a note records an assumption. */
  severity: 'error' | 'warning' | 'note';
  /** Stable, for programs: `frames-overlap`. */
  code: string;
  message: string;
  repair?: { label: string; corrections: Corrections };
  /** Frames, counted from 1, that the user may want to leave out because of it. */
  excludeFrames?: number[];
}

export function refuseErrors(problems: readonly Problem[]): void {
  const error = problems.find((problem) => problem.severity === 'error');
  if (error) throw new InputError(error.message);
}

/** `doubtful` is for the user to look at before it is used. `failed` must never become a map. */
export type Verdict = 'good' | 'doubtful' | 'failed';

/** How well a registration went. It is plain JSON. */
export interface Quality<Measures> {
  verdict: Verdict;
  /** From 0 to 1. Above 0.5 is good; a failure has 0.3 at most. */
  score: number;
  /** What is wrong, worst first. It is empty for a good registration. */
  faults: Fault[];
  /** What the verdict rests on; null where an image was blank. */
  measures: Measures | null;
}

export interface Fault {
  code:
    | 'blank'
    | 'partial-head'
    | 'not-a-brain'
    | 'odd-shape'
    | 'lesion'
    | 'different-head'
    | 'displaced'
    | 'unverifiable';
  verdict: Exclude<Verdict, 'good'>;
  message: string;
}

export interface Check extends Omit<Fault, 'verdict'> {
  value: number;
  /** The limits at which the value becomes doubtful, and a failure. Their order says which way is worse. */
  doubtful: number;
  failed: number;
}

function verdictOf({ value, doubtful, failed }: Check): Verdict {
  const worse = Math.sign(failed - doubtful);
  // Written so that NaN fails.
  if (worse * value <= worse * doubtful) return 'good';
  return worse * value <= worse * failed ? 'doubtful' : 'failed';
}

const HIGHEST_SCORE: Record<Verdict, number> = { good: 1, doubtful: 0.5, failed: 0.3 };

export function judge<Measures>(score: number, measures: Measures, checks: Check[]): Quality<Measures> {
  const faults = (['failed', 'doubtful'] as const).flatMap((verdict) =>
    checks
      .filter((check) => verdictOf(check) === verdict)
      .map(({ code, message }) => ({ code, verdict, message })),
  );
  const verdict = faults[0]?.verdict ?? 'good';
  return { verdict, score: score > 0 ? Math.min(HIGHEST_SCORE[verdict], score) : 0, faults, measures };
}

/** `what` starts the sentence: "The scan". */
export function blankQuality(what: string): Quality<never> {
  const message = `${what} is blank, or too thin to hold a head.`;
  return {
    verdict: 'failed',
    score: 0,
    faults: [{ code: 'blank', verdict: 'failed', message }],
    measures: null,
  };
}

export const hasBetterVerdict = (a: Quality<unknown>, b: Quality<unknown>) =>
  HIGHEST_SCORE[a.verdict] > HIGHEST_SCORE[b.verdict];

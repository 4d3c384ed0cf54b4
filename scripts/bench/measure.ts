import { spawnSync } from 'node:child_process';
import { rounded } from '#shared/text/format';

/** What NumPy and ANTs read. */
const TWO_THREADS = {
  OMP_NUM_THREADS: '2',
  OPENBLAS_NUM_THREADS: '2',
  ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS: '2',
};

export interface Row {
  work: string;
  measured: string;
  /** Null where the figure is only reported. */
  target: { text: string; met: boolean } | null;
}

export const atLeast = (ratio: number, least: number) => ({
  text: `at least ${least}×`,
  met: ratio >= least,
});
export const atMost = (ratio: number, most: number) => ({ text: `at most ${most}×`, met: ratio <= most });

const bothTimes = (ours: number, theirs: number) => `(${rounded(ours)} s against ${rounded(theirs)} s)`;

export const timeRow = (work: string, ours: number, theirs: number, most: number): Row => ({
  work,
  measured: `${rounded(ours / theirs, 2)}× the time ${bothTimes(ours, theirs)}`,
  target: atMost(ours / theirs, most),
});

export const speedRow = (work: string, ours: number, theirs: number, least: number): Row => ({
  work,
  measured: `${rounded(theirs / ours, 2)}× as fast ${bothTimes(ours, theirs)}`,
  target: atLeast(theirs / ours, least),
});

export function leftOut(reason: string): Row[] {
  console.error(`${reason}, so the rows that need it are left out.`);
  return [];
}

export const memoryRow = (work: string, bytes: number): Row => ({
  work,
  measured: `${Math.round(bytes / 1e6)} MB`,
  target: { text: 'under 1 GB', met: bytes < 1e9 },
});

/**
 * The best seconds of each piece of work. They take turns, so that a slow spell of the machine falls on
 * all of them, and the first round also warms caches and compilers.
 */
export async function bestSeconds<Key extends string>(
  rounds: number,
  work: Record<Key, () => unknown>,
): Promise<Record<Key, number>> {
  const best = {} as Record<Key, number>;
  for (let round = 0; round < rounds; round++) {
    for (const key of Object.keys(work) as Key[]) {
      const start = performance.now();
      await work[key]();
      best[key] = Math.min(best[key] ?? Infinity, (performance.now() - start) / 1000);
    }
  }
  return best;
}

export function run(program: string, ...args: string[]) {
  const result = spawnSync(program, args, {
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
    env: { ...process.env, ...TWO_THREADS },
  });
  if (result.status !== 0) throw new Error(`${program} failed: ${result.error?.message ?? result.stderr}`);
  return result;
}

export const canRun = (program: string, ...args: string[]) => spawnSync(program, args).status === 0;

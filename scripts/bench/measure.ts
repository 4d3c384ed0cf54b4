import { spawnSync } from 'node:child_process';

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
  const result = spawnSync(program, args, { encoding: 'utf8', maxBuffer: 2 ** 26 });
  if (result.status !== 0) throw new Error(`${program} failed: ${result.error?.message ?? result.stderr}`);
  return result;
}

export const canRun = (program: string, ...args: string[]) => !spawnSync(program, args).error;

import { createHash, randomBytes } from 'node:crypto';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { mkdir, readdir, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { InputError } from '#shared/contract/problem';

export interface WriteOptions {
  overwrite?: boolean;
}

/** Machines may share a folder, and each can tell only whether its own processes still run. */
const MACHINE = createHash('sha256').update(hostname()).digest('hex').slice(0, 8);
const PARTIAL = new RegExp(`^\\.voxkin-${MACHINE}-(\\d+)-[0-9a-f]+\\.partial$`);

function hasEnded(processId: number): boolean {
  try {
    return !process.kill(processId, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** Removes the unfinished files of processes that were killed while writing to a folder. */
async function sweepPartials(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const writer = PARTIAL.exec(name)?.[1];
    if (writer && hasEnded(Number(writer))) await rm(join(folder, name), { force: true });
  }
}

function refuseExisting(path: string, { overwrite }: WriteOptions): void {
  if (!overwrite && existsSync(path)) {
    throw new InputError(
      `${basename(path)} already exists in ${dirname(path)}. Use --overwrite to replace it.`,
    );
  }
}

/**
 * Makes a group of files appear together or not at all. `write` calls `stage` with each final path and
 * writes to the path it gets back; the files take their names only once `write` has succeeded.
 */
export async function writeTogether<T>(
  options: WriteOptions,
  write: (stage: (path: string) => Promise<string>) => Promise<T>,
): Promise<T> {
  const staged = new Map<string, string>();
  const folders = new Set<string>();
  const discard = () => staged.forEach((partial) => rmSync(partial, { force: true }));
  process.on('exit', discard);
  try {
    const result = await write(async (path) => {
      refuseExisting(path, options);
      if (staged.has(path)) throw new InputError(`Two results would both be named ${basename(path)}.`);
      const partial = join(
        dirname(path),
        `.voxkin-${MACHINE}-${process.pid}-${randomBytes(8).toString('hex')}.partial`,
      );
      staged.set(path, partial);
      await mkdir(dirname(path), { recursive: true });
      if (folders.size < folders.add(dirname(path)).size) await sweepPartials(dirname(path));
      return partial;
    });
    // Without yielding, so that no signal or cancellation can come between them.
    for (const [path, partial] of staged) renameSync(partial, path);
    return result;
  } catch (error) {
    await Promise.allSettled([...staged.values()].map((partial) => rm(partial, { force: true })));
    throw error;
  } finally {
    process.off('exit', discard);
  }
}

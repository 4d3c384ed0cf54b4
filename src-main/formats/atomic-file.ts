import { randomBytes } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { InputError } from '#shared/contract/problem';

export interface WriteOptions {
  overwrite?: boolean;
}

const PARTIAL = /^\.voxkin-(\d+)-[0-9a-f]+\.partial$/;

/** The id of the process that was writing a leftover of this name, or null for any other name. */
export const writerOfPartial = (name: string) => Number(PARTIAL.exec(name)?.[1]) || null;

export function refuseExisting(path: string, { overwrite }: WriteOptions): void {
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
  const discard = () => staged.forEach((partial) => rmSync(partial, { force: true }));
  process.on('exit', discard);
  try {
    const result = await write(async (path) => {
      refuseExisting(path, options);
      if (staged.has(path)) throw new InputError(`Two results would both be named ${basename(path)}.`);
      const partial = join(dirname(path), `.voxkin-${process.pid}-${randomBytes(8).toString('hex')}.partial`);
      staged.set(path, partial);
      await mkdir(dirname(path), { recursive: true });
      return partial;
    });
    for (const [path, partial] of staged) await rename(partial, path);
    return result;
  } catch (error) {
    await Promise.allSettled([...staged.values()].map((partial) => rm(partial, { force: true })));
    throw error;
  } finally {
    process.off('exit', discard);
  }
}

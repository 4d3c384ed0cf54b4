import { existsSync, renameSync } from 'node:fs';
import { chmod, copyFile, cp, mkdir, rename, rm } from 'node:fs/promises';
import { basename, join, resolve, sep } from 'node:path';
import type { JobOptions } from '#main/formats/source';
import { InputError } from '#shared/contract/problem';
import { DATABASE_NAME, inspectDatabase } from './database';
import { DATA_FOLDER, ownedFolders } from './folders';
import type { Library } from './library';
import { MIGRATIONS } from './migrations';

const timestamp = () => new Date().toISOString().replace(/[:.]/g, '-');

/** Fills `target` with a database, which `placeDatabase` writes, and the folders of `source` that it owns. */
async function copyLibrary(
  source: string,
  target: string,
  placeDatabase: (file: string) => Promise<unknown>,
  { signal, onProgress }: JobOptions,
): Promise<void> {
  await rm(target, { recursive: true, force: true });
  await mkdir(join(target, DATA_FOLDER), { recursive: true, mode: 0o700 });
  try {
    const file = join(target, DATABASE_NAME);
    await placeDatabase(file);
    await chmod(file, 0o600);
    const ids = inspectDatabase(file, MIGRATIONS, (db) => {
      if (db.pragma('quick_check', { simple: true }) !== 'ok') throw new InputError(`${source} is damaged.`);
      return ownedFolders(db).map((id) => basename(id));
    });
    for (const [done, id] of ids.entries()) {
      signal?.throwIfAborted();
      onProgress?.('Copying', done / ids.length);
      const folder = join(source, DATA_FOLDER, id);
      if (!existsSync(folder))
        throw new InputError(`${source} is incomplete: ${DATA_FOLDER}/${id} is missing.`);
      await cp(folder, join(target, DATA_FOLDER, id), { recursive: true });
    }
  } catch (error) {
    await rm(target, { recursive: true, force: true });
    throw error;
  }
}

/** Copies the library, which stays in use, to a new folder within `parent`. Returns that folder. */
export async function backUp(library: Library, parent: string, job: JobOptions = {}): Promise<string> {
  if (`${resolve(parent)}${sep}`.startsWith(`${resolve(library.folder)}${sep}`)) {
    throw new InputError('A backup must be kept outside the library. Choose another folder.');
  }
  const target = join(parent, `voxkin-backup-${timestamp()}`);
  const partial = `${target}.partial`;
  await library.folders.whileKept(() =>
    copyLibrary(library.folder, partial, (file) => library.db.backup(file), job),
  );
  await rename(partial, target);
  return target;
}

/**
 * Puts a backup in the library's place, and closes the library. What it held is not deleted: the folder
 * that it has been moved to is returned.
 */
export async function restore(library: Library, backup: string, job: JobOptions = {}): Promise<string> {
  const database = join(backup, DATABASE_NAME);
  if (!existsSync(database))
    throw new InputError(`${backup} is not a Voxkin backup: it has no ${DATABASE_NAME}.`);
  if (resolve(backup) === resolve(library.folder))
    throw new InputError('That is the library itself, not a backup.');
  inspectDatabase(database, MIGRATIONS, ownedFolders);

  const incoming = `${library.folder}.restoring`;
  const setAside = `${library.folder}.before-${timestamp()}`;
  await copyLibrary(backup, incoming, (file) => copyFile(database, file), job);
  library.close();
  renameSync(library.folder, setAside);
  renameSync(incoming, library.folder);
  return setAside;
}

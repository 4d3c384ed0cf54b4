import { randomUUID } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync } from 'node:fs';
import { mkdir, open, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Database } from './database';

export const DATA_FOLDER = 'data';

const FOLDER_NAME = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** The folders that a database needs. */
export const ownedFolders = (db: Database) =>
  db
    .prepare<[], string>(
      `SELECT id FROM series UNION ALL SELECT id FROM analyses
       UNION SELECT sendId FROM sendInstances WHERE NOT spare AND state NOT IN ('stored', 'warning')`,
    )
    .pluck()
    .all();

async function sealFiles(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const file = await open(join(folder, name), 'r+');
    try {
      await file.chmod(0o600);
      await file.sync();
    } finally {
      await file.close();
    }
  }
}

/**
 * The voxel files: a folder for each series and each analysis, named by its id. A folder is complete and
 * on the disk before its row is written, and outlives its row, so whatever a crash leaves has no row.
 */
export class DataFolders {
  private readonly root: string;
  private reading: Promise<unknown> = Promise.resolve();

  constructor(libraryFolder: string) {
    this.root = join(libraryFolder, DATA_FOLDER);
    mkdirSync(this.root, { recursive: true });
    chmodSync(this.root, 0o700);
  }

  pathOf(id: string): string {
    return join(this.root, id);
  }

  ids(): string[] {
    return readdirSync(this.root).filter((name) => FOLDER_NAME.test(name));
  }

  /** An empty folder that no row owns, and that is gone after the next start. */
  async scratch(): Promise<{ id: string; path: string }> {
    const id = randomUUID();
    await mkdir(this.pathOf(id), { mode: 0o700 });
    return { id, path: this.pathOf(id) };
  }

  /** Has `write` fill a new folder, and then `commit` write the row that owns it. */
  async create<Written, Result>(
    write: (folder: string) => Promise<Written>,
    commit: (id: string, written: Written) => Result,
  ): Promise<Result> {
    const { id, path } = await this.scratch();
    try {
      const written = await write(path);
      await sealFiles(path);
      return commit(id, written);
    } catch (error) {
      await this.remove([id]);
      throw error;
    }
  }

  async remove(ids: readonly string[]): Promise<void> {
    await this.reading;
    for (const id of ids) await rm(this.pathOf(id), { recursive: true, force: true, maxRetries: 3 });
  }

  /** Holds back removals until `read` has finished. */
  whileKept<T>(read: () => Promise<T>): Promise<T> {
    const result = read();
    this.reading = Promise.allSettled([this.reading, result]);
    return result;
  }
}

import { randomUUID } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { readFileFacts } from '#shared/contract/stored/files';
import type { Database } from './database';
import { writeDescription } from './descriptions';
import { moveDurably, sealFile } from './durable';
import { DATA_FOLDER, measureFile, nullIfSystemError, type StoredFolder } from './stored-files';
import { expectedFiles } from './version-1';

const WORK_FOLDER = 'work';

const FOLDER_NAME = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

const TITLE = `
  WITH scans AS NOT MATERIALIZED (
    SELECT series.id, summary ->> 'description'
      || iif(name = '', '', ' of ' || trim(replace(name, '^', ' ')))
      || iif(date = '', '', format(' (%s-%s-%s)', substr(date, 1, 4), substr(date, 5, 2), substr(date, 7))) AS scan
    FROM series JOIN studies ON studies.key = studyKey JOIN patients ON patients.key = patientKey)
  SELECT 'The scan ' || scan FROM scans WHERE id = @id
  UNION ALL SELECT format('Result #%d of %s', number, scan)
    FROM analyses JOIN scans ON scans.id = seriesId WHERE analyses.id = @id
  UNION ALL SELECT format('Version %d of the signed report on %s', version, scan)
    FROM reports JOIN scans ON scans.id = seriesId WHERE reports.id = @id
  UNION ALL SELECT 'The queued send ' || title FROM sends WHERE id = @id`;

/** The folders that a database needs. */
export const ownedFolders = (db: Database) =>
  db
    .prepare<[], string>(
      `SELECT id FROM series UNION ALL SELECT id FROM analyses UNION ALL SELECT id FROM reports
       UNION SELECT sendId FROM sendInstances WHERE NOT spare AND state NOT IN ('stored', 'warning')`,
    )
    .pluck()
    .all();

/** What a database says that `folder`, the one of `id`, holds. */
export function storedFolder(db: Database, id: string, folder: string): StoredFolder {
  const files = db.prepare<[string], string | null>('SELECT files FROM folders WHERE id = ?').pluck().get(id);
  return {
    folder,
    title: db.prepare<{ id: string }, string>(TITLE).pluck().get({ id }) ?? 'A folder',
    files: files ? readFileFacts(files) : expectedFiles(db, id, folder),
  };
}

/** The names of the folders in a library's `data`. */
export function folderIds(libraryFolder: string): string[] {
  const data = join(libraryFolder, DATA_FOLDER);
  if (!existsSync(data)) return [];
  return readdirSync(data, { withFileTypes: true })
    .filter((entry) => !entry.isFile() && FOLDER_NAME.test(entry.name))
    .map(({ name }) => name);
}

async function sealFiles(folder: string): Promise<StoredFolder['files']> {
  const files: StoredFolder['files'] = {};
  for (const name of await readdir(folder)) {
    await sealFile(join(folder, name));
    files[name] = await measureFile(join(folder, name));
  }
  return files;
}

/**
 * The voxel files: a folder for each series, result, signed report and send, named by its id. A folder is filled in `work`
 * and moves to `data` once it is complete, and it moves back to be deleted. So a crash leaves nothing
 * half-made in `data`, and nothing of value in `work`.
 */
export class DataFolders {
  private readonly data: string;
  private readonly work: string;
  private readonly unfinished = new Set<string>();
  private reading: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly libraryFolder: string,
    private readonly db: Database,
  ) {
    this.data = join(libraryFolder, DATA_FOLDER);
    this.work = join(libraryFolder, WORK_FOLDER);
    for (const folder of [this.data, this.work]) {
      mkdirSync(folder, { recursive: true });
      chmodSync(folder, 0o700);
    }
  }

  pathOf(id: string): string {
    return join(this.unfinished.has(id) ? this.work : this.data, id);
  }

  /** Of the complete folders. */
  ids(): string[] {
    return folderIds(this.libraryFolder);
  }

  stored(id: string): StoredFolder {
    return storedFolder(this.db, id, this.pathOf(id));
  }

  /** An empty folder that no row owns, and that is gone after the next start. */
  async scratch(): Promise<{ id: string; path: string }> {
    const id = randomUUID();
    this.unfinished.add(id);
    await mkdir(this.pathOf(id), { mode: 0o700 });
    return { id, path: this.pathOf(id) };
  }

  /** Has `write` fill a new folder, and then `commit` write the rows that own it. */
  async create<Written, Result>(
    write: (folder: string) => Promise<Written>,
    commit: (id: string, written: Written) => Result,
  ): Promise<Result> {
    const { id, path } = await this.scratch();
    try {
      const written = await write(path);
      const files = await sealFiles(path);
      return this.db.transaction(() => {
        this.db.prepare('INSERT INTO folders (id, files) VALUES (?, ?)').run(id, JSON.stringify(files));
        const result = commit(id, written);
        writeDescription(this.db, id, path);
        moveDurably(path, join(this.data, id));
        this.unfinished.delete(id);
        return result;
      })();
    } catch (error) {
      await this.erase(id);
      throw error;
    }
  }

  /** Every change to the rows of finished folders goes through here, so that their descriptions follow. */
  change(ids: readonly string[], apply: () => unknown): void {
    const revise = this.db.prepare('UPDATE folders SET revision = revision + 1 WHERE id = ?');
    this.db.transaction(() => {
      apply();
      for (const id of ids) revise.run(id);
    })();
    // Within `create`, the description is still to come.
    if (!this.db.inTransaction) for (const id of ids) this.describe(id);
  }

  describe(id: string): void {
    try {
      writeDescription(this.db, id, this.pathOf(id));
    } catch (error) {
      // The database has the change, so a full disk or a missing folder loses nothing. The next start tries again.
      nullIfSystemError(error);
    }
  }

  /** Deletes folders for good. */
  async remove(ids: readonly string[]): Promise<void> {
    if (ids.some((id) => !this.unfinished.has(id))) await this.reading;
    for (const id of ids) await this.erase(id);
  }

  /** Deletes the folders whose rows have been deleted. */
  removeDiscarded(): Promise<void> {
    return this.remove(this.db.prepare<[], string>('SELECT id FROM folders WHERE discarded').pluck().all());
  }

  /** Deletes what an earlier run left unfinished, and nothing that a user has put there. */
  async clearWork(): Promise<void> {
    const leftovers = readdirSync(this.work).filter(
      (name) => FOLDER_NAME.test(name) && !this.unfinished.has(name),
    );
    for (const name of leftovers) await rm(join(this.work, name), { recursive: true, force: true });
  }

  /** Holds back removals until `read` has finished. */
  whileKept<T>(read: () => Promise<T>): Promise<T> {
    const result = read();
    this.reading = Promise.allSettled([this.reading, result]);
    return result;
  }

  private async erase(id: string): Promise<void> {
    if (existsSync(join(this.data, id))) renameSync(join(this.data, id), join(this.work, id));
    await rm(join(this.work, id), { recursive: true, force: true, maxRetries: 3 });
    this.unfinished.delete(id);
    if (this.db.open) this.db.prepare('DELETE FROM folders WHERE id = ?').run(id);
  }
}

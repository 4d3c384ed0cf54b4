import { chmodSync, existsSync } from 'node:fs';
import { chmod, copyFile, mkdir, readdir, rm } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep } from 'node:path';
import type { JobOptions } from '#shared/contract/job';
import { InputError } from '#shared/contract/problem';
import { counted } from '#shared/text/format';
import { checkBackupDatabase, DATABASE_NAME, openDatabase, type Database } from './database';
import { writeDescription } from './descriptions';
import { moveDurably, sealFile, syncFolder } from './durable';
import { ownedFolders, storedFolder, type DataFolders } from './folders';
import { historyOf, keepEntries, note } from './history';
import { MIGRATIONS } from './migrations';
import {
  abandonRestore,
  beginRestore,
  commitRestore,
  finishRestore,
  realFolder,
  timestamp,
} from './restore-folders';
import { DATA_FOLDER, damageOf, measureFile, nullIfSystemError, type FileFacts } from './stored-files';

const PARTIAL_BACKUP = /^voxkin-backup-(\d{4}-\d\d-\d\d)T[\d-]+Z\.partial$/;
/** By then, no backup that another library is making in the same place can still be under way. */
const ABANDONED_AFTER_MS = 2 * 24 * 3600 * 1000;
const MOST_NAMED_FILES = 5;

/** What a backup and a restore need of a `Library`. */
interface OpenLibrary {
  folder: string;
  db: Database;
  folders: DataFolders;
  swept: Promise<void>;
  close(): void;
}

type SignedIds = Record<'id' | 'seriesId' | 'analysisId', string>;

const removeFolder = (path: string) => rm(path, { recursive: true, force: true });

function damageReport(damage: readonly string[]): string {
  const more = damage.length - MOST_NAMED_FILES;
  const rest = more > 0 ? [`Damage was found in ${counted(more, 'more file')}.`] : [];
  return [...damage.slice(0, MOST_NAMED_FILES), ...rest].join(' ');
}

/** Answers with what the copy holds, or null if the source cannot be read. */
async function copyAndMeasure(from: string, to: string, signal?: AbortSignal): Promise<FileFacts | null> {
  try {
    await copyFile(from, to);
  } catch (error) {
    // A source that can be read shows that the fault is the target's, which no file would escape.
    if (await measureFile(from, signal).catch(nullIfSystemError)) throw error;
    return null;
  }
  // The copy has its source's mode, which may be read-only.
  await chmod(to, 0o600);
  await sealFile(to);
  return measureFile(to, signal);
}

/** Copies some of the folders that `db` owns, and checks each copy. Damaged files are copied as they are, and named. */
async function copyFolders(
  db: Database,
  ownedIds: readonly string[],
  source: string,
  target: string,
  job: JobOptions,
): Promise<string[]> {
  const damage: string[] = [];
  const ids = ownedIds.map((id) => basename(id));
  for (const [done, id] of ids.entries()) {
    job.signal?.throwIfAborted();
    job.onProgress?.('Copying and checking', done / ids.length);
    const stored = storedFolder(db, id, join(source, DATA_FOLDER, id));
    const copy = join(target, DATA_FOLDER, id);
    await mkdir(copy, { mode: 0o700 });
    for (const name of Object.keys(stored.files)) {
      const found = await copyAndMeasure(join(stored.folder, name), join(copy, basename(name)), job.signal);
      const fault = damageOf(stored, name, found);
      if (fault) damage.push(fault);
    }
    // The source's own may be of a later moment than the copied database.
    writeDescription(db, id, copy);
  }
  return damage;
}

/** Fills `target` with a database, which `placeDatabase` writes, and its folders. Answers with their damage. */
async function copyLibrary(
  source: string,
  target: string,
  placeDatabase: (file: string) => Promise<unknown>,
  job: JobOptions,
): Promise<string[]> {
  await mkdir(join(target, DATA_FOLDER), { recursive: true, mode: 0o700 });
  const file = join(target, DATABASE_NAME);
  await placeDatabase(file);
  chmodSync(file, 0o600);
  await sealFile(file);
  checkBackupDatabase(file, MIGRATIONS, source);
  const db = openDatabase(file, MIGRATIONS);
  try {
    const damage = await copyFolders(db, ownedFolders(db), source, target, job);
    syncFolder(join(target, DATA_FOLDER));
    syncFolder(target);
    return damage;
  } finally {
    db.close();
  }
}

/** Removes the unfinished backups in a folder that no library remembers, such as those of Voxkin 0.1. */
async function removeAbandonedBackups(parent: string): Promise<void> {
  const abandoned = (await readdir(parent)).filter((name) => {
    const date = PARTIAL_BACKUP.exec(name)?.[1];
    return date && Date.now() - Date.parse(date) > ABANDONED_AFTER_MS;
  });
  // Another user's cannot be removed, which is no reason not to make a backup.
  await Promise.allSettled(abandoned.map((name) => removeFolder(join(parent, name))));
}

/** Removes the copies of patient data that a killed backup or restore has left. */
export async function removeUnfinishedCopies(db: Database, libraryFolder: string): Promise<void> {
  const paths = db.prepare<[], string>('SELECT path FROM unfinishedBackups').pluck().all();
  await abandonRestore(libraryFolder);
  // One on a disk that is not plugged in, or cannot be written now, is remembered for a later start.
  const reachable = paths.filter((path) => PARTIAL_BACKUP.test(basename(path)) && existsSync(dirname(path)));
  await Promise.allSettled(reachable.map((path) => removeUnfinishedBackup(db, path)));
}

async function removeUnfinishedBackup(db: Database, path: string): Promise<void> {
  await removeFolder(path);
  if (db.open) db.prepare('DELETE FROM unfinishedBackups WHERE path = ?').run(path);
}

/**
 * Copies the library, which stays in use, to a new folder within `parent`. Returns that folder. If some files
 * are damaged, the rest is backed up all the same, and the error says so.
 */
export async function backUp(library: OpenLibrary, parent: string, job: JobOptions = {}): Promise<string> {
  if (`${realFolder(parent)}${sep}`.startsWith(`${realFolder(library.folder)}${sep}`)) {
    throw new InputError('A backup must be kept outside the library. Choose another folder.');
  }
  job.onProgress?.('Checking the library', 0);
  await Promise.allSettled([library.swept]);
  await removeAbandonedBackups(parent);

  const { db, folder, folders } = library;
  const target = resolve(parent, `voxkin-backup-${timestamp()}`);
  const partial = `${target}.partial`;
  db.prepare('INSERT INTO unfinishedBackups VALUES (?)').run(partial);
  try {
    const damage = await folders.whileKept(() =>
      copyLibrary(folder, partial, (file) => db.backup(file), job),
    );
    moveDurably(partial, target);
    if (!damage.length) return target;
    throw new InputError(
      `${damageReport(damage)} All else is backed up in ${target}. Keep your earlier backups, which may hold a whole copy.`,
    );
  } finally {
    await removeUnfinishedBackup(db, partial);
  }
}

/** A damaged record must not stop the restore that is to mend it. */
function readableHistory(db: Database, seriesId: string) {
  try {
    return historyOf(db, seriesId);
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

/**
 * A report that was signed after the backup still stands, and so does its result. Their folders describe
 * themselves, so the restored library adopts them when it opens.
 */
async function carrySignedReports({ db, folder, folders }: OpenLibrary, restored: string): Promise<void> {
  const isInBackup = (id: string) => existsSync(join(restored, DATA_FOLDER, id));
  const reports = db.prepare<[], SignedIds>('SELECT id, seriesId, analysisId FROM reports').all();
  const ofSigned = new Set(
    reports.filter(({ seriesId }) => isInBackup(seriesId)).flatMap(({ id, analysisId }) => [id, analysisId]),
  );
  const missing = ownedFolders(db).filter((id) => ofSigned.has(id) && !isInBackup(id));
  await folders.whileKept(() => copyFolders(db, missing, folder, restored, {}));
  syncFolder(join(restored, DATA_FOLDER));
}

/**
 * The archives keep what was sent after a backup was made. So those series numbers stay taken, each scan's
 * history goes on saying what was done, and a result that has been signed since is kept.
 */
function carryRecords(from: Database, restored: string): void {
  const numbers = from.prepare<[], { seriesId: string }>('SELECT * FROM seriesNumbers').all();
  const db = openDatabase(join(restored, DATABASE_NAME), MIGRATIONS);
  try {
    const insert = db.prepare('INSERT OR IGNORE INTO seriesNumbers VALUES (@study, @number, @seriesId)');
    const signedIds = from.prepare<[], string>('SELECT analysisId FROM reports').pluck().all();
    const keep = db.prepare('UPDATE analyses SET live = 0, deletedAt = NULL WHERE id = ?');
    const seriesIds = db.prepare<[], string>('SELECT id FROM series').pluck().all();
    db.transaction(() => {
      for (const row of numbers) insert.run(row);
      for (const id of signedIds) keep.run(id);
      for (const id of seriesIds) {
        keepEntries(db, id, readableHistory(from, id));
        note(
          db,
          id,
          'changed',
          'Restored from a backup. Of the work since that backup, only signed reports were kept',
        );
      }
    })();
    for (const id of [...seriesIds, ...signedIds])
      writeDescription(db, id, join(restored, DATA_FOLDER, basename(id)));
  } finally {
    db.close();
  }
}

export interface RestoreOptions extends JobOptions {
  /** Asks whether to go on with a backup that has damaged files. Without it, such a backup is refused. */
  acceptDamage?: (report: string) => Promise<boolean>;
  /** Called once the restore is certain, to stop whatever uses the library's files. */
  beforeClosing?: () => void;
}

/**
 * Puts a backup in the library's place, and closes the library. What it held is not deleted: the folder
 * that it has been moved to is returned.
 */
export async function restore(library: OpenLibrary, backup: string, options: RestoreOptions = {}) {
  const database = join(backup, DATABASE_NAME);
  if (!existsSync(database))
    throw new InputError(`${backup} is not a Voxkin backup: it has no ${DATABASE_NAME}.`);
  if (realFolder(backup) === realFolder(library.folder))
    throw new InputError('That is the library itself, not a backup.');
  if (PARTIAL_BACKUP.test(basename(backup)))
    throw new InputError(`${backup} was never finished. Choose another backup.`);
  checkBackupDatabase(database, MIGRATIONS, backup);
  await Promise.allSettled([library.swept]);

  const incoming = beginRestore(library.folder);
  try {
    const damage = await copyLibrary(backup, incoming, (file) => copyFile(database, file), options);
    if (damage.length && !(await options.acceptDamage?.(damageReport(damage)))) {
      throw new InputError(
        `The backup was not restored, and the library is as it was. ${damageReport(damage)}`,
      );
    }
    options.signal?.throwIfAborted();
    await carrySignedReports(library, incoming);
    carryRecords(library.db, incoming);
    commitRestore(library.folder);
  } catch (error) {
    await abandonRestore(library.folder);
    throw error;
  }
  options.beforeClosing?.();
  library.close();
  return finishRestore(library.folder);
}

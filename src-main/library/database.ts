import Sqlite from 'better-sqlite3';
import { chmodSync, closeSync, openSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '#shared/contract/problem';

export type Database = Sqlite.Database;

export const DATABASE_NAME = 'library.sqlite';

const REFUSALS: Record<string, string> = {
  SQLITE_BUSY: 'is in use by another Voxkin. Close that one first',
  SQLITE_NOTADB: 'is damaged. Restore it from a backup',
  SQLITE_CORRUPT: 'is damaged. Restore it from a backup',
};

function explained(error: unknown, file: string): unknown {
  const reason = error instanceof Sqlite.SqliteError && REFUSALS[error.code];
  return reason ? new InputError(`The library in ${dirname(file)} ${reason}.`) : error;
}

function supportedVersion(db: Database, migrations: readonly string[]): number {
  const version = db.pragma('user_version', { simple: true }) as number;
  if (version > migrations.length) {
    throw new InputError(
      `The library in ${dirname(db.name)} was written by a newer Voxkin, and has been left as it is. Install that version to open it.`,
    );
  }
  return version;
}

function migrate(db: Database, version: number, migrations: readonly string[]): void {
  if (version > 0) {
    const backup = join(dirname(db.name), `library-version-${version}.sqlite`);
    const partial = `${backup}.partial`;
    rmSync(partial, { force: true });
    db.prepare('VACUUM INTO ?').run(partial);
    chmodSync(partial, 0o600);
    renameSync(partial, backup);
  }
  db.transaction(() => {
    for (const migration of migrations.slice(version)) db.exec(migration);
    db.pragma(`user_version = ${migrations.length}`);
  })();
}

/** Opens the database for this process alone, and brings it to the current format. */
export function openDatabase(file: string, migrations: readonly string[]): Database {
  // SQLite gives its journal the mode of the database. An existing file is left unopened, since
  // closing any descriptor of a file drops the process's locks on it.
  try {
    closeSync(openSync(file, 'wx', 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
  const db = new Sqlite(file, { timeout: 1000 });
  try {
    // The lock is held until the database closes or the process dies, so it cannot go stale.
    db.pragma('locking_mode = EXCLUSIVE');
    const version = supportedVersion(db, migrations);
    db.pragma('journal_mode = WAL');
    db.pragma('synchronous = NORMAL');
    db.pragma('foreign_keys = ON');
    db.pragma('secure_delete = ON');
    db.exec('BEGIN EXCLUSIVE; COMMIT');
    if (version < migrations.length) migrate(db, version, migrations);
    return db;
  } catch (error) {
    db.close();
    throw explained(error, file);
  }
}

/** Reads a database that is not the open one, such as a backup's, without changing it. */
export function inspectDatabase<T>(
  file: string,
  migrations: readonly string[],
  read: (db: Database) => T,
): T {
  const db = new Sqlite(file, { fileMustExist: true });
  try {
    db.pragma('query_only = ON');
    supportedVersion(db, migrations);
    return read(db);
  } catch (error) {
    throw explained(error, file);
  } finally {
    db.close();
  }
}

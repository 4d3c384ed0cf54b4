import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Recovered } from '#shared/contract/ipc/records';
import type { Database } from './database';
import {
  describedRevision,
  insertRows,
  isDescribedAt,
  readDescription,
  setDescriptionAside,
  type Description,
} from './descriptions';
import { ownedFolders, type DataFolders } from './folders';
import { DATA_FOLDER, evidentDamage, measureFile, nullIfSystemError, unlessUnreadable } from './stored-files';

// What a start does to bring the database and the folders into agreement. It deletes no finished work.

const revisionsIn = (db: Database) =>
  new Map(db.prepare<[], [string, number]>('SELECT id, revision FROM folders').raw().all());

/** Keeps the only record of some later work, which cannot be read. Answers with what the user is told. */
function keepUnreadable(folders: DataFolders, id: string, revision: number): string {
  const { folder, title } = folders.stored(id);
  const name = unlessUnreadable(() => setDescriptionAside({ folder, revision }));
  const kept = name ? ` The record is kept as ${DATA_FOLDER}/${id}/${name}.` : '';
  return `${title} has lost its latest changes, since their record cannot be read. Check it, or restore a later backup.${kept}`;
}

/** The descriptions that know more than the database does. Scans come first, since the others refer to them. */
function newerDescriptions(db: Database, folders: DataFolders) {
  const damage: string[] = [];
  const known = revisionsIn(db);
  const discarded = db.prepare<[], string>('SELECT id FROM folders WHERE discarded').pluck().all();
  const newer: [string, Description][] = [];
  for (const id of folders.ids()) {
    const folder = folders.pathOf(id);
    const revision = describedRevision(folder);
    if (revision === null || revision <= (known.get(id) ?? -1) || discarded.includes(id)) continue;
    const description = readDescription(db, id, { folder, revision });
    if (description) newer.push([id, description]);
    // A folder that the database does not know at all is listed in the bin instead.
    else if (known.has(id)) damage.push(keepUnreadable(folders, id, revision));
  }
  newer.sort(([, a], [, b]) => Number(!a.rows.series) - Number(!b.rows.series));
  return { newer, damage };
}

/** An older database still lists the Live results that were replaced since, and the sends that arrived. */
function forgetSuperseded(db: Database, folders: DataFolders): void {
  const owned = new Set(ownedFolders(db));
  const passing = db.prepare<[], string>('SELECT id FROM analyses WHERE live UNION SELECT id FROM sends');
  for (const id of passing.pluck().all()) {
    if (!owned.has(id)) {
      db.prepare('UPDATE folders SET discarded = 1 WHERE id = ?').run(id);
    } else if (!existsSync(folders.pathOf(id))) {
      db.prepare('DELETE FROM analyses WHERE id = ?').run(id);
      db.prepare('DELETE FROM sends WHERE id = ?').run(id);
    }
  }
}

/** Takes into the database whatever the folders hold and it lacks. */
export function adoptFolders(db: Database, folders: DataFolders): Recovered {
  const recovered: Recovered = { scans: 0, results: 0, damage: [] };
  const hasSeries = db.prepare('SELECT 1 FROM series WHERE id = ?');
  // A result that was about to replace a Live one has that one's number.
  const renumber = db.prepare(`
    UPDATE analyses AS own SET number = (SELECT max(number) + 1 FROM analyses WHERE seriesId = own.seriesId)
    WHERE id = ? AND number IN (SELECT number FROM analyses WHERE seriesId = own.seriesId AND id <> own.id)`);
  const stopSend = db.prepare('UPDATE sends SET retryAtMs = NULL WHERE id = ?');

  db.transaction(() => {
    forgetSuperseded(db, folders);
    const { newer, damage } = newerDescriptions(db, folders);
    recovered.damage = damage;
    for (const [id, description] of newer) {
      const { series, analyses, reports, sends } = description.rows;
      const dependant = (analyses ?? reports ?? sends)?.[0];
      if (dependant && !hasSeries.get(dependant.seriesId)) continue;
      insertRows(db, id, description);
      renumber.run(id);
      // The user may have stopped it since it was described.
      stopSend.run(id);
      if (series) recovered.scans++;
      if (analyses) recovered.results++;
    }
  })();
  return recovered;
}

/** Gives a folder of format version 1 its checksums. A file of the wrong length gets none. */
async function addChecksums(db: Database, folders: DataFolders, id: string): Promise<void> {
  const stored = folders.stored(id);
  // Where a right length is not known, it can be worked out once the file has been put back.
  if (Object.values(stored.files).some(({ bytes }) => bytes === null)) return;
  for (const name of Object.keys(stored.files)) {
    if (!evidentDamage(stored, [name])) stored.files[name] = await measureFile(join(stored.folder, name));
  }
  if (!db.open) return;
  const save = db.prepare('UPDATE folders SET files = ? WHERE id = ?');
  folders.change([id], () => save.run(JSON.stringify(stored.files), id));
}

/**
 * Gives each folder its checksums and a sound, up-to-date description, where it lacks them. After an upgrade that
 * means reading the whole library, so it goes on while the library is in use, and resumes after a restart.
 */
export async function completeFolders(db: Database, folders: DataFolders): Promise<void> {
  const query = db.prepare<[string], { revision: number; isUnmeasured: number }>(
    'SELECT revision, files IS NULL AS isUnmeasured FROM folders WHERE id = ? AND NOT discarded',
  );
  async function complete(id: string) {
    const row = query.get(id);
    if (!row) return;
    if (!isDescribedAt(db, id, { folder: folders.pathOf(id), revision: row.revision })) folders.describe(id);
    if (row.isUnmeasured) await folders.whileKept(() => addChecksums(db, folders, id));
  }
  for (const id of folders.ids()) {
    await nextTurn();
    if (!db.open) return;
    await complete(id).catch(nullIfSystemError);
  }
}

import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Database } from './database';
import { moveDurably, writeDurably } from './durable';
import { unlessUnreadable } from './stored-files';

// A folder describes itself: beside its voxels it holds a copy of every row that belongs to it. So a
// database that is lost, or older than the folders, can be brought up to date from them.

/** The revision is in the name, so that a start can compare every folder with the database without reading it. */
const FILE_NAME = /^description-(\d+)\.json$/;
const fileName = (revision: number) => `description-${revision}.json`;

interface Table {
  /** Selects the rows of the folder `@id`. */
  where: string;
  /** A `shared` row may belong to other folders too. `owned` rows are all replaced by a description's. */
  role: 'shared' | 'main' | 'owned';
}

const STUDY_KEY = 'SELECT studyKey FROM series WHERE id = @id';

/** A table comes after those that it refers to. */
const TABLES: Record<string, Table> = {
  patients: { role: 'shared', where: `key IN (SELECT patientKey FROM studies WHERE key IN (${STUDY_KEY}))` },
  // A study goes to another patient when its own is renamed.
  studies: { role: 'main', where: `key IN (${STUDY_KEY})` },
  series: { role: 'main', where: 'id = @id' },
  sources: { role: 'owned', where: 'seriesId = @id' },
  regions: { role: 'owned', where: 'seriesId = @id' },
  identities: { role: 'owned', where: 'seriesId = @id' },
  seriesNumbers: { role: 'shared', where: 'seriesId = @id' },
  impressions: { role: 'owned', where: 'seriesId = @id' },
  history: { role: 'shared', where: 'seriesId = @id' },
  analyses: { role: 'main', where: 'id = @id' },
  departures: { role: 'owned', where: 'analysisId = @id' },
  keyImages: { role: 'owned', where: 'analysisId = @id' },
  reports: { role: 'main', where: 'id = @id' },
  sends: { role: 'main', where: 'id = @id' },
  sendInstances: { role: 'owned', where: 'sendId = @id' },
  folders: { role: 'main', where: 'id = @id' },
};

const cellSchema = z.union([z.string(), z.number(), z.null(), z.object({ base64: z.string() })]);
const descriptionSchema = z.object({
  /** The library's format version. */
  format: z.int(),
  rows: z.record(z.string(), z.array(z.record(z.string().regex(/^\w+$/), cellSchema))),
  sha256: z.string(),
});

type Cell = z.infer<typeof cellSchema>;
type Row = Record<string, string | number | null | Buffer>;
export type Description = z.infer<typeof descriptionSchema>;

interface DescriptionFile {
  folder: string;
  revision: number;
}

const digestOf = (rows: Description['rows']) =>
  createHash('sha256').update(JSON.stringify(rows)).digest('hex');

const formatOf = (db: Database) => db.pragma('user_version', { simple: true }) as number;

const encodeRow = (row: Row): Record<string, Cell> =>
  Object.fromEntries(
    Object.entries(row).map(([column, value]) => [
      column,
      Buffer.isBuffer(value) ? { base64: value.toString('base64') } : value,
    ]),
  );

const decodeCell = (cell: Cell) =>
  cell && typeof cell === 'object' ? Buffer.from(cell.base64, 'base64') : cell;

/** The revision of a folder's description, or null if it has none. */
export function describedRevision(folder: string): number | null {
  const names = unlessUnreadable(() => readdirSync(folder)) ?? [];
  const revisions = names.flatMap((name) => FILE_NAME.exec(name)?.[1] ?? []);
  return revisions.length ? Math.max(...revisions.map(Number)) : null;
}

const descriptionsIn = (folder: string) =>
  readdirSync(folder).filter((name) => name.startsWith('description-'));

/** Whether a folder has a sound description of this revision, and nothing left of another. */
export const isDescribedAt = (db: Database, id: string, file: DescriptionFile) =>
  descriptionsIn(file.folder).join() === fileName(file.revision) && readDescription(db, id, file) !== null;

/** Renames a description that cannot be read, so that the next one does not replace it. Returns its new name. */
export function setDescriptionAside({ folder, revision }: DescriptionFile): string {
  const name = `unreadable-${Date.now()}-${fileName(revision)}`;
  moveDurably(join(folder, fileName(revision)), join(folder, name));
  return name;
}

/** Writes what the database says of `id` into `folder`, in place of any earlier description. */
export function writeDescription(db: Database, id: string, folder: string): void {
  const rows: Description['rows'] = {};
  for (const [table, { where }] of Object.entries(TABLES)) {
    const found = db.prepare<{ id: string }, Row>(`SELECT * FROM ${table} WHERE ${where}`).all({ id });
    if (found.length) rows[table] = found.map(encodeRow);
  }
  if (!rows.folders) return;
  const name = fileName(Number(rows.folders[0].revision));
  const description: Description = { format: formatOf(db), sha256: digestOf(rows), rows };
  writeDurably(join(folder, name), JSON.stringify(description));
  for (const other of descriptionsIn(folder)) {
    if (other !== name) rmSync(join(folder, other));
  }
}

/** Null for one that is damaged, is of another folder, or was written by a newer Voxkin. */
export function readDescription(db: Database, id: string, file: DescriptionFile) {
  try {
    const text = readFileSync(join(file.folder, fileName(file.revision)), 'utf8');
    const description = descriptionSchema.parse(JSON.parse(text));
    const { format, rows, sha256 } = description;
    return sha256 === digestOf(rows) && rows.folders[0].id === id && format <= formatOf(db)
      ? description
      : null;
  } catch {
    return null;
  }
}

/** Makes the database say of a folder what its description does. Call it within a transaction. */
export function insertRows(db: Database, id: string, { rows }: Description): void {
  for (const [table, { role, where }] of Object.entries(TABLES)) {
    if (role === 'owned') db.prepare(`DELETE FROM ${table} WHERE ${where}`).run({ id });
    for (const row of rows[table] ?? []) {
      const columns = Object.keys(row);
      // REPLACE would delete the row first, and with it all that refers to it.
      const update = `UPDATE SET ${columns.map((column) => `"${column}" = excluded."${column}"`).join()}`;
      db.prepare(
        `INSERT INTO ${table} ("${columns.join('", "')}") VALUES (${columns.map(() => '?').join()})
         ON CONFLICT DO ${role === 'main' ? update : 'NOTHING'}`,
      ).run(Object.values(row).map(decodeCell));
    }
  }
}

// What was done to a scan, and what left the workstation. Imports, fits, exports and signatures are read from their
// own rows, so the two cannot disagree. The table `history` holds the rest, and what has outlived its rows.
import { randomUUID } from 'node:crypto';
import { DEPARTURE_TITLES, type Departure } from '#shared/contract/ipc/records';
import type { HistoryEntry } from '#shared/contract/reading';
import { readFittedProtocol } from '#shared/contract/stored/protocol';
import { readSignedContent } from '#shared/contract/stored/report';
import { methodById } from '#shared/kinetics/methods/registry';
import { personName } from '#shared/text/people';
import type { Database } from './database';

/** Strokes of the brush that follow one another within this time are one change. */
const SAME_CHANGE_WITHIN_MS = 10 * 60_000;

type Leaving = Pick<Departure, 'kind' | 'place' | 'seriesNumber' | 'description'>;

export function departureInWords(
  { kind, place, seriesNumber, description }: Leaving,
  subject: string,
): string {
  const whither = kind === 'archive' ? `queued for ${place}` : `to ${place}`;
  const named = [description && `“${description}”`, seriesNumber !== null && `series ${seriesNumber}`];
  return [`${DEPARTURE_TITLES[kind]} (${subject}) ${whither}`, ...named].filter(Boolean).join(', ');
}

const rowsOf = <Row>(db: Database, query: string, seriesId: string) =>
  db.prepare<[string], Row>(query).all(seriesId);

function imports(db: Database, seriesId: string): HistoryEntry[] {
  const query =
    "SELECT id, importedAt AS at, 'imported' AS kind, 'Imported' AS text FROM series WHERE id = ?";
  return rowsOf(db, query, seriesId);
}

function fits(db: Database, seriesId: string): HistoryEntry[] {
  type Row = { id: string; at: string; number: number; protocol: string };
  const query = 'SELECT id, createdAt AS at, number, protocol FROM analyses WHERE seriesId = ?';
  return rowsOf<Row>(db, query, seriesId).map(({ id, at, number, protocol }) => {
    const methods = readFittedProtocol(protocol).methods.map((methodId) => methodById(methodId).title);
    return { id, at, kind: 'fitted', text: `Result #${number} fitted: ${methods.join('; ')}` };
  });
}

function exports(db: Database, seriesId: string): HistoryEntry[] {
  type Row = Leaving & { id: string; at: string; number: number; finished: number };
  const query = `
    SELECT departures.id || analysisId AS id, leftAt AS at, kind, place, seriesNumber, description, finished, number
    FROM departures JOIN analyses ON analyses.id = analysisId WHERE seriesId = ?`;
  return rowsOf<Row>(db, query, seriesId).map(({ id, at, number, finished, ...leaving }) => ({
    id,
    at,
    kind: 'exported',
    text: departureInWords(leaving, `result #${number}`) + (finished ? '' : ' (not finished)'),
  }));
}

function signatures(db: Database, seriesId: string): HistoryEntry[] {
  const query = 'SELECT id, content FROM reports WHERE seriesId = ?';
  return rowsOf<{ id: string; content: string }>(db, query, seriesId).map(({ id, content }) => {
    const { signedAt, version, resultNumber, reader, reason } = readSignedContent(content);
    const supersedes = version > 1 ? `. It supersedes version ${version - 1}: ${reason}` : '';
    const text = `Report version ${version} (result #${resultNumber}) signed by ${personName(reader)}${supersedes}`;
    return { id, at: signedAt, kind: 'signed', text };
  });
}

const entriesOfRows = (db: Database, seriesId: string) =>
  [imports, fits, signatures, exports].flatMap((read) => read(db, seriesId));

const notedEntries = (db: Database, seriesId: string) =>
  rowsOf<HistoryEntry>(
    db,
    'SELECT id, at, kind, text, reportId FROM history WHERE seriesId = ? ORDER BY rowid',
    seriesId,
  );

const earliestFirst = (a: HistoryEntry, b: HistoryEntry) => Date.parse(a.at) - Date.parse(b.at);

/** The earliest first. */
export function historyOf(db: Database, seriesId: string): HistoryEntry[] {
  const entries = [...entriesOfRows(db, seriesId), ...notedEntries(db, seriesId)];
  return [...new Map(entries.map((entry) => [entry.id, entry])).values()].sort(earliestFirst);
}

/** Stores entries, unless they are there. As every change, it belongs within `DataFolders.change`. */
export function keepEntries(db: Database, seriesId: string, entries: readonly HistoryEntry[]): void {
  const insert = db.prepare(
    'INSERT OR IGNORE INTO history VALUES (@id, @seriesId, @at, @kind, @text, @reportId)',
  );
  for (const entry of entries) insert.run({ reportId: null, ...entry, seriesId });
}

/** Adds what has just happened. `reportId` names the signed report that it happened to. */
export function note(
  db: Database,
  seriesId: string,
  kind: HistoryEntry['kind'],
  text: string,
  reportId: string | null = null,
): void {
  keepEntries(db, seriesId, [{ id: randomUUID(), at: new Date().toISOString(), kind, text, reportId }]);
}

/** As `note`, but a change that only goes on with the one before is not noted again. */
export function noteChange(db: Database, seriesId: string, text: string): void {
  const query = `
    SELECT text, at FROM history WHERE seriesId = @seriesId
    UNION ALL SELECT '', createdAt FROM analyses WHERE seriesId = @seriesId AND NOT live
    UNION ALL SELECT '', content ->> 'signedAt' FROM reports WHERE seriesId = @seriesId
    ORDER BY 2 DESC LIMIT 1`;
  const latest = db.prepare<{ seriesId: string }, HistoryEntry>(query).get({ seriesId });
  const goesOn = latest?.text === text && Date.now() - Date.parse(latest.at) < SAME_CHANGE_WITHIN_MS;
  if (!goesOn) note(db, seriesId, 'changed', text);
}

import { lstatSync } from 'node:fs';
import { dirname } from 'node:path';
import type { BinEntry } from '#shared/contract/ipc/records';
import { InputError } from '#shared/contract/problem';
import { counted } from '#shared/text/format';
import type { AnalysisStore } from './analyses';
import { removeFormerVersions, type Database } from './database';
import type { DataFolders } from './folders';
import { historyOf, keepEntries, note } from './history';
import type { SeriesStore } from './series';

/** Deleted series and results stay whole, out of sight, until the user empties the bin. */
export class Bin {
  constructor(
    private readonly db: Database,
    private readonly folders: DataFolders,
    private readonly series: SeriesStore,
    private readonly analyses: AnalysisStore,
  ) {}

  /** The latest deletion first. A result is not listed while its series is in the bin too. */
  list(): BinEntry[] {
    const query = `
      SELECT id, id AS seriesId, deletedAt FROM series WHERE deletedAt NOT NULL
      UNION ALL SELECT analyses.id, seriesId, analyses.deletedAt FROM analyses JOIN series ON series.id = seriesId
        WHERE analyses.deletedAt NOT NULL AND series.deletedAt IS NULL
      ORDER BY 3 DESC`;
    return this.db
      .prepare<[], { id: string; seriesId: string; deletedAt: string }>(query)
      .all()
      .map(({ id, seriesId, deletedAt }) => ({
        id,
        deletedAt,
        series: this.series.summary(seriesId),
        result: id === seriesId ? null : this.analyses.summary(id),
      }));
  }

  /** Folders that the database does not know, and that do not say what they are. Only the user deletes them. */
  strays(): { id: string; changedAt: string }[] {
    const known = new Set(this.db.prepare<[], string>('SELECT id FROM folders').pluck().all());
    return this.folders
      .ids()
      .filter((id) => !known.has(id))
      .map((id) => ({ id, changedAt: lstatSync(this.folders.pathOf(id)).mtime.toISOString() }));
  }

  /** `ids` are of series or results. A series takes its regions and results with it, and its sends stop. */
  add(ids: readonly string[]): void {
    const isSigned = this.db.prepare('SELECT 1 FROM reports WHERE analysisId = ?');
    if (ids.some((id) => isSigned.get(id)))
      throw new InputError('This result has been signed, so it stays for as long as its scan does.');
    this.mark(ids, new Date().toISOString());
  }

  putBack(ids: readonly string[]): void {
    this.mark(ids, null);
  }

  /** How many signed reports `empty` would delete. */
  signedCount(ids: readonly string[]): number {
    const query = `
      SELECT count(*) FROM reports JOIN series ON series.id = seriesId
      WHERE deletedAt NOT NULL AND seriesId IN (SELECT value FROM json_each(?))`;
    return this.db.prepare<[string], number>(query).pluck().get(JSON.stringify(ids))!;
  }

  /** Deletes for good those of `ids` that are in the bin or stray, and any study or patient that is left empty. */
  async empty(ids: readonly string[], { withSignedReports = false } = {}): Promise<void> {
    const signedCount = this.signedCount(ids);
    if (signedCount && !withSignedReports)
      throw new InputError(
        `Nothing was deleted, since that would delete ${counted(signedCount, 'signed report')}.`,
      );
    this.keepHistoryOfResults(ids);
    const strays = this.strays().flatMap(({ id }) => (ids.includes(id) ? [id] : []));
    const deleteFrom = (table: string) =>
      this.db
        .prepare(`DELETE FROM ${table} WHERE deletedAt NOT NULL AND id IN (SELECT value FROM json_each(?))`)
        .run(JSON.stringify(ids)).changes;
    const seriesCount = this.db.transaction(() => {
      deleteFrom('analyses');
      const count = deleteFrom('series');
      this.db.exec(`DELETE FROM studies WHERE key NOT IN (SELECT studyKey FROM series);
                    DELETE FROM patients WHERE key NOT IN (SELECT patientKey FROM studies)`);
      return count;
    })();
    // They would go on holding the patient's name, and no longer match the folders.
    if (seriesCount) removeFormerVersions(dirname(this.db.name));
    await this.folders.removeDiscarded();
    await this.folders.remove(strays);
  }

  private resultsAmong(ids: readonly string[]) {
    type Row = { seriesId: string; number: number; deletedAt: string | null };
    const query =
      'SELECT seriesId, number, deletedAt FROM analyses WHERE id IN (SELECT value FROM json_each(?))';
    return this.db.prepare<[string], Row>(query).all(JSON.stringify(ids));
  }

  /** When a result was fitted, and where it went, stay on record after it has gone. */
  private keepHistoryOfResults(ids: readonly string[]): void {
    for (const { seriesId, number } of this.resultsAmong(ids).filter(({ deletedAt }) => deletedAt)) {
      this.folders.change([seriesId], () => {
        keepEntries(this.db, seriesId, historyOf(this.db, seriesId));
        note(this.db, seriesId, 'bin', `Result #${number} deleted for good`);
      });
    }
  }

  private mark(ids: readonly string[], deletedAt: string | null): void {
    const markSeries = this.db.prepare('UPDATE series SET deletedAt = ? WHERE id = ?');
    const markResult = this.db.prepare('UPDATE analyses SET deletedAt = ?, live = 0 WHERE id = ?');
    const stopSends = this.db.prepare('UPDATE sends SET retryAtMs = NULL WHERE seriesId = ?');
    const move = deletedAt ? 'moved to the bin' : 'put back from the bin';
    this.analyses.change(ids, (id) => {
      const isSeries = markSeries.run(deletedAt, id).changes > 0;
      if (isSeries) note(this.db, id, 'bin', `Scan ${move}`);
      else if (!markResult.run(deletedAt, id).changes)
        throw new InputError('This series or result is no longer in the library.');
      stopSends.run(id);
    });
    for (const { seriesId, number } of this.resultsAmong(ids))
      this.folders.change([seriesId], () => note(this.db, seriesId, 'bin', `Result #${number} ${move}`));
  }
}

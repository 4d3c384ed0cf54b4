import { createHash, randomUUID } from 'node:crypto';
import type { Departure } from '#shared/contract/ipc/records';
import { InputError } from '#shared/contract/problem';
import type { SignedReport } from '#shared/contract/reading';
import type { AnalysisStore } from './analyses';
import type { Database } from './database';
import type { DataFolders } from './folders';
import { departureInWords, note } from './history';

/** Well above a scanner's numbers, and above the 901 to 904 that Voxkin 0.1 gave to every export. */
const FIRST_SERIES_NUMBER = 905;

export type Leaving = Pick<Departure, 'kind' | 'place'> &
  Partial<Pick<Departure, 'seriesNumber' | 'description'>>;

/** The record of what has left the workstation, and where it went. */
export class DepartureStore {
  constructor(
    private readonly db: Database,
    private readonly folders: DataFolders,
    private readonly analyses: AnalysisStore,
  ) {}

  /**
   * Keeps the results that `write` is about to take out, and records where they go. The record comes first,
   * so that nothing leaves without one even in a crash, and is withdrawn if `write` fails.
   */
  async record<T>(analysisIds: readonly string[], leaving: Leaving, write: () => Promise<T>): Promise<T> {
    const { kind, place, seriesNumber = null, description = null } = leaving;
    const row = {
      id: randomUUID(),
      leftAt: new Date().toISOString(),
      kind,
      place,
      seriesNumber,
      description,
    };
    const distinctIds = [...new Set(analysisIds)];
    const run = (...statements: string[]) => {
      this.analyses.change(distinctIds, (analysisId) => {
        for (const sql of statements) this.db.prepare(sql).run({ ...row, analysisId });
      });
    };

    // This refuses a result that has gone.
    for (const id of distinctIds) this.analyses.read(id);
    run(
      'UPDATE analyses SET live = 0 WHERE id = @analysisId',
      'INSERT INTO departures VALUES (@id, @analysisId, @leftAt, @kind, @place, @seriesNumber, @description, 0)',
    );
    let written: T;
    try {
      written = await write();
    } catch (error) {
      if (this.db.open) run('DELETE FROM departures WHERE id = @id AND analysisId = @analysisId');
      throw error;
    }
    run('UPDATE departures SET finished = 1 WHERE id = @id AND analysisId = @analysisId');
    return written;
  }

  /** A signed report can still be filed if its result has been lost. */
  recordOfReport<T>(
    { seriesId, analysisId, resultNumber }: SignedReport,
    leaving: Leaving,
    write: () => Promise<T>,
  ): Promise<T> {
    const hasResult = this.db.prepare('SELECT 1 FROM analyses WHERE id = ?').get(analysisId);
    return hasResult
      ? this.record([analysisId], leaving, write)
      : this.recordOfScan(seriesId, `result #${resultNumber}`, leaving, write);
  }

  /** For what belongs to the scan and to no result. `subject` says what it is, in the scan's history. */
  async recordOfScan<T>(
    seriesId: string,
    subject: string,
    leaving: Leaving,
    write: () => Promise<T>,
  ): Promise<T> {
    const written = await write();
    const text = departureInWords({ seriesNumber: null, description: null, ...leaving }, subject);
    this.folders.change([seriesId], () => note(this.db, seriesId, 'exported', text));
    return written;
  }

  /**
   * A DICOM series number that no export to the series' study has had. `studyInstanceUid` names another
   * study, for an export that joins one.
   */
  nextSeriesNumber(seriesId: string, studyInstanceUid?: string): number {
    const ownStudy = this.db
      .prepare<[string], string>(
        'SELECT coalesce(uid, key) FROM studies JOIN series ON studyKey = key WHERE series.id = ?',
      )
      .pluck()
      .get(seriesId);
    if (!ownStudy) throw new InputError('This series is no longer in the library.');
    // The numbers outlive a deleted study, which may be imported again, so they do not hold its UID.
    const study = createHash('sha256')
      .update(studyInstanceUid || ownStudy)
      .digest('hex');
    const latest = this.db
      .prepare<[string], number | null>('SELECT max(number) FROM seriesNumbers WHERE study = ?')
      .pluck()
      .get(study);
    const number = latest ? latest + 1 : FIRST_SERIES_NUMBER;
    const insert = this.db.prepare('INSERT INTO seriesNumbers VALUES (?, ?, ?)');
    this.folders.change([seriesId], () => insert.run(study, number, seriesId));
    return number;
  }
}

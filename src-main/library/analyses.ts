import type { AnalysisRecord, AnalysisSummary } from '#shared/contract/ipc/records';
import { InputError } from '#shared/contract/problem';
import type { Database } from './database';
import type { DataFolders } from './folders';

/** All that a worker needs to read a result. */
export interface StoredAnalysis extends AnalysisRecord {
  folder: string;
}

type Row = Omit<AnalysisSummary, 'live' | 'protocol' | 'methods'> & {
  live: number;
  protocol: string;
  methods: string;
};
type Origin = Pick<AnalysisSummary, 'seriesId' | 'live' | 'inputsDigest'>;
type Outcome = Pick<AnalysisRecord, 'plan' | 'methods'>;

const COLUMNS = 'id, seriesId, number, createdAt, live, inputsDigest, methods, protocol';

const summaryOf = (row: Row): AnalysisSummary => ({
  ...row,
  live: !!row.live,
  protocol: JSON.parse(row.protocol),
  methods: JSON.parse(row.methods),
});

export class AnalysisStore {
  constructor(
    private readonly db: Database,
    private readonly folders: DataFolders,
  ) {}

  /** Newest first. */
  list(seriesId: string): AnalysisSummary[] {
    return this.db
      .prepare<[string], Row>(`SELECT ${COLUMNS} FROM analyses WHERE seriesId = ? ORDER BY rowid DESC`)
      .all(seriesId)
      .map(summaryOf);
  }

  read(id: string): AnalysisRecord {
    const query = `SELECT ${COLUMNS}, plan FROM analyses WHERE id = ?`;
    const row = this.db.prepare<[string], Row & { plan: string }>(query).get(id);
    if (!row) throw new InputError('This result is no longer in the library.');
    return { ...summaryOf(row), plan: JSON.parse(row.plan) };
  }

  stored(id: string): StoredAnalysis {
    return { ...this.read(id), folder: this.folders.pathOf(id) };
  }

  /** `write` stores the maps in the folder that it is given. The series' live result gives way to the new one. */
  async add(
    origin: Origin,
    write: (folder: string) => Promise<Outcome>,
    signal?: AbortSignal,
  ): Promise<AnalysisRecord> {
    const commit = this.db.transaction((id: string, { plan, methods }: Outcome) => {
      // A fit that was overtaken must not displace the one that overtook it.
      signal?.throwIfAborted();
      const replaced = this.db
        .prepare<[string], string>('DELETE FROM analyses WHERE seriesId = ? AND live RETURNING id')
        .pluck()
        .all(origin.seriesId);
      const number = (this.list(origin.seriesId)[0]?.number ?? 0) + 1;
      this.db
        .prepare('INSERT INTO analyses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)')
        .run(
          id,
          origin.seriesId,
          number,
          new Date().toISOString(),
          Number(origin.live),
          origin.inputsDigest,
          ...[methods, plan.protocol, plan].map((value) => JSON.stringify(value)),
        );
      return { record: this.read(id), replaced };
    });
    const { record, replaced } = await this.folders.create(write, commit);
    await this.folders.remove(replaced);
    return record;
  }

  keep(id: string): void {
    this.read(id);
    this.db.prepare('UPDATE analyses SET live = 0 WHERE id = ?').run(id);
  }

  async remove(id: string): Promise<void> {
    const { changes } = this.db.prepare('DELETE FROM analyses WHERE id = ?').run(id);
    if (changes) await this.folders.remove([id]);
  }
}

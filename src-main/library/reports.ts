import { randomUUID } from 'node:crypto';
import { InputError } from '#shared/contract/problem';
import {
  MOST_KEY_IMAGES,
  type KeyImage,
  type SignedContent,
  type SignedReport,
} from '#shared/contract/reading';
import { readSignedContent } from '#shared/contract/stored/report';
import type { AnalysisStore } from './analyses';
import type { Database } from './database';
import type { DataFolders } from './folders';
import { readVerified } from './stored-files';

type Row = Pick<SignedReport, 'id' | 'seriesId' | 'analysisId' | 'resultNumber' | 'sentAt'> & {
  content: string;
};

// A restore gives the signed result another number, if one in the backup has its own.
const REPORTS = `
  SELECT id, seriesId, analysisId, content,
    coalesce((SELECT number FROM analyses WHERE analyses.id = analysisId), content ->> 'resultNumber') AS resultNumber,
    (SELECT max(at) FROM history WHERE history.seriesId = reports.seriesId AND reportId = reports.id AND kind = 'sent') AS sentAt
  FROM reports`;

const reportOf = ({ content, ...row }: Row): SignedReport => ({ ...readSignedContent(content), ...row });

/** The latest first, which is the one that stands. */
export const signedReportsOf = (db: Database, seriesId: string) =>
  db
    .prepare<[string], Row>(`${REPORTS} WHERE seriesId = ? ORDER BY version DESC`)
    .all(seriesId)
    .map(reportOf);

/** An archive would list an earlier version as if it stood. */
export function refuseSuperseded(db: Database, { id, seriesId, version }: SignedReport): void {
  const [latest] = signedReportsOf(db, seriesId);
  if (latest.id !== id)
    throw new InputError(`Version ${version} has been superseded. File version ${latest.version} instead.`);
}

/**
 * A reader's work on a scan. The impression and the key images are drafts. A signed report owns a folder of the
 * files that were made when it was signed, and neither they nor its row are ever written again.
 */
export class ReportStore {
  constructor(
    private readonly db: Database,
    private readonly folders: DataFolders,
    private readonly analyses: AnalysisStore,
  ) {}

  impression(seriesId: string): string {
    const query = this.db.prepare<[string], string>('SELECT text FROM impressions WHERE seriesId = ?');
    return query.pluck().get(seriesId) ?? '';
  }

  saveImpression(seriesId: string, text: string): void {
    if (text === this.impression(seriesId)) return;
    const save = this.db.prepare('REPLACE INTO impressions VALUES (?, ?)');
    this.folders.change([seriesId], () => save.run(seriesId, text));
  }

  /** They belong to one result, so that no report can show the map of another. */
  keyImages(analysisId: string): KeyImage[] {
    const query = 'SELECT id, caption, png FROM keyImages WHERE analysisId = ? ORDER BY rowid';
    return this.db.prepare<[string], KeyImage>(query).all(analysisId);
  }

  /** It keeps the result, which a refit would otherwise replace. */
  addKeyImage(analysisId: string, { caption, png }: Omit<KeyImage, 'id'>): void {
    if (this.keyImages(analysisId).length >= MOST_KEY_IMAGES)
      throw new InputError(`A report holds at most ${MOST_KEY_IMAGES} key images. Remove one first.`);
    this.analyses.keep(analysisId);
    const insert = this.db.prepare('INSERT INTO keyImages VALUES (?, ?, ?, ?)');
    this.analyses.change([analysisId], () => insert.run(randomUUID(), analysisId, caption, png));
  }

  removeKeyImage(analysisId: string, id: string): void {
    const remove = this.db.prepare('DELETE FROM keyImages WHERE analysisId = ? AND id = ?');
    this.analyses.change([analysisId], () => remove.run(analysisId, id));
  }

  signed(seriesId: string): SignedReport[] {
    return signedReportsOf(this.db, seriesId);
  }

  read(id: string): SignedReport {
    const row = this.db.prepare<[string], Row>(`${REPORTS} WHERE id = ?`).get(id);
    if (!row) throw new InputError('This report is no longer in the library.');
    return reportOf(row);
  }

  /** Each reader who has signed here, the latest first. */
  readers(): Pick<SignedReport, 'reader' | 'organisation'>[] {
    const query = `
      SELECT content ->> 'reader' AS reader, content ->> 'organisation' AS organisation FROM reports
      GROUP BY 1, 2 ORDER BY max(content ->> 'signedAt') DESC`;
    return this.db.prepare<[], SignedReport>(query).all();
  }

  /** One of a signed report's files, which is refused unless it is as it was signed. */
  async file(id: string, name: string): Promise<Uint8Array> {
    return new Uint8Array(await readVerified(this.folders.stored(id), name, 'sign a new version'));
  }

  /** `write` fills the folder that it is given. `recheck` throws if what the reader saw has changed meanwhile. */
  async add(
    analysisId: string,
    write: (folder: string) => Promise<SignedContent>,
    recheck: () => void,
  ): Promise<SignedReport> {
    this.analyses.keep(analysisId);
    const { seriesId } = this.analyses.summary(analysisId);
    const insert = this.db.prepare('INSERT INTO reports VALUES (?, ?, ?, ?, ?)');
    const report = await this.folders.create(write, (id, content) => {
      recheck();
      if (!this.analyses.list(seriesId).some((analysis) => analysis.id === analysisId))
        throw new InputError('The result was deleted while it was being signed.');
      insert.run(id, seriesId, analysisId, content.version, JSON.stringify(content));
      return this.read(id);
    });
    this.analyses.events.emit('change');
    return report;
  }
}

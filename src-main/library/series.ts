import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { dicomSeriesName } from '#main/formats/series-name';
import type { Corrections } from '#shared/contract/corrections';
import {
  NO_ATTACHMENTS,
  type Alignment,
  type Attachments,
  type SavedView,
  type SeriesKind,
  type SeriesRecord,
  type SeriesSummary,
} from '#shared/contract/ipc/records';
import { InputError } from '#shared/contract/problem';
import type { ScanProtocol } from '#shared/contract/protocol';
import type { Patient, SeriesHeader } from '#shared/contract/scan';
import { changedAttachmentsText, readAttachments } from '#shared/contract/stored/attachments';
import { readStoredProtocol, storedProtocol } from '#shared/contract/stored/protocol';
import { readMethodsOfResults } from '#shared/contract/stored/result';
import {
  readChecksums,
  readHeader,
  readHeaderSummary,
  readPatient,
  readTransforms,
  type HeaderSummary,
} from '#shared/contract/stored/scan';
import { readView } from '#shared/contract/stored/view';
import { withTransform } from '#shared/imaging/pose';
import type { Database } from './database';
import { VOXEL_FILE } from './file-names';
import type { DataFolders } from './folders';
import { noteChange } from './history';
import { signedReportsOf } from './reports';
import { evidentDamage, type StoredFolder } from './stored-files';

/** All that a worker needs to read a series. */
export interface StoredSeries extends StoredFolder {
  header: SeriesHeader;
  voxelFile: string;
}

/** What reading a source's voxels has found. */
export interface ImportedVoxels extends Pick<SeriesRecord, 'header' | 'checksums' | 'thumbnail'> {
  /** The same for the same images, wherever their files are. */
  fingerprint: string;
}

export interface Filing {
  kind: SeriesKind;
  patient: Patient;
  corrections: Corrections;
  /** The series whose study this one joins, where the files do not name their own. */
  besideId: string | null;
  /** Adds whatever must appear together with the series. */
  addRecords?: (id: string) => void;
}

type SummaryRow = Omit<
  SeriesSummary,
  keyof HeaderSummary | 'patient' | 'methodIds' | 'resultCount' | 'damage' | 'signed'
> &
  Record<'summary' | 'patient' | 'methods', string>;

const SUMMARIES = `
  SELECT series.id, kind, importedAt, summary, thumbnail, studyKey, patientKey,
    studies.date AS studyDate, studies.description AS studyDescription,
    json_object('name', name, 'id', patients.id, 'birthDate', birthDate, 'sex', sex) AS patient,
    (SELECT json_group_array(json(methods) ORDER BY number) FROM analyses
      WHERE seriesId = series.id AND analyses.deletedAt IS NULL) AS methods
  FROM series JOIN studies ON studies.key = studyKey JOIN patients ON patients.key = patientKey`;

/** For the scan's history. */
const ATTACHMENT_CHANGES: Record<keyof Attachments, string> = {
  blood: 'Blood tables changed',
  referenceTable: 'Reference curve changed',
  mask: 'Mask changed',
  origins: 'Regions placed, from the atlas, a file or another scan',
  normals: 'Normal database changed',
};

const gone = () => new InputError('This series is no longer in the library.');

export class SeriesStore {
  constructor(
    private readonly db: Database,
    private readonly folders: DataFolders,
  ) {}

  /** Newest first, without those in the bin. */
  list(): SeriesSummary[] {
    const query = `${SUMMARIES} WHERE deletedAt IS NULL ORDER BY importedAt DESC`;
    return this.db
      .prepare<[], SummaryRow>(query)
      .all()
      .map((row) => this.summaryOf(row));
  }

  summary(id: string): SeriesSummary {
    const row = this.db.prepare<[string], SummaryRow>(`${SUMMARIES} WHERE series.id = ?`).get(id);
    if (!row) throw gone();
    return this.summaryOf(row);
  }

  read(id: string): SeriesRecord {
    return {
      ...this.summary(id),
      header: this.header(id),
      checksums: readChecksums(this.sourceText(id, 'checksums')),
      attachments: this.attachments(id),
      protocol: this.protocol(id),
      view: this.view(id),
      transforms: this.transforms(id),
    };
  }

  stored(id: string): StoredSeries {
    const header = this.header(id);
    const stored = this.folders.stored(id);
    return { ...stored, header, voxelFile: join(stored.folder, VOXEL_FILE) };
  }

  protocol(id: string): ScanProtocol {
    return readStoredProtocol(this.text('SELECT protocol FROM series WHERE id = ?', id));
  }

  view(id: string): SavedView {
    return readView(this.text('SELECT view FROM series WHERE id = ?', id));
  }

  attachments(id: string): Attachments {
    return readAttachments(this.sourceText(id, 'attachments'));
  }

  transforms(id: string): Alignment[] {
    return readTransforms(this.sourceText(id, 'transforms'));
  }

  /** With those in the bin. */
  ofStudy(studyKey: string): SeriesSummary[] {
    const query = this.db.prepare<[string], SummaryRow>(`${SUMMARIES} WHERE studyKey = ?`);
    return query.all(studyKey).map((row) => this.summaryOf(row));
  }

  withFingerprint(fingerprint: string): SeriesSummary[] {
    const query = this.db.prepare<[string], SummaryRow>(
      `${SUMMARIES} WHERE fingerprint = ? AND deletedAt IS NULL`,
    );
    return query.all(fingerprint).map((row) => this.summaryOf(row));
  }

  /** `write` stores the voxels in the file that it is given. Returns the new series' id. */
  add(filing: Filing, write: (voxelFile: string) => Promise<ImportedVoxels>): Promise<string> {
    return this.folders.create(
      (folder) => write(join(folder, VOXEL_FILE)),
      (id: string, { header, checksums, thumbnail, fingerprint }: ImportedVoxels) => {
        const summary: HeaderSummary = {
          description: header.dicom?.seriesDescription || header.name,
          modality: header.modality,
          tracer: header.acquisition.tracer,
          size: header.grid.size,
          frameCount: header.frameCount,
          startTime: header.acquisition.timeZero?.time ?? null,
        };
        this.db
          .prepare("INSERT INTO series VALUES (?, ?, ?, ?, ?, ?, ?, ?, '{}', NULL)")
          .run(
            id,
            filing.besideId ? this.summary(filing.besideId).studyKey : this.studyKey(filing.patient, header),
            filing.kind,
            fingerprint,
            new Date().toISOString(),
            JSON.stringify(summary),
            thumbnail,
            JSON.stringify({ corrections: filing.corrections }),
          );
        this.db
          .prepare('INSERT INTO sources (seriesId, header, checksums, attachments) VALUES (?, ?, ?, ?)')
          .run(id, ...[header, checksums, NO_ATTACHMENTS].map((value) => JSON.stringify(value)));
        filing.addRecords?.(id);
        return id;
      },
    );
  }

  saveProtocol(id: string, protocol: ScanProtocol): void {
    const before = this.protocol(id);
    if (isDeepStrictEqual(protocol, before)) return;
    const save = this.db.prepare('UPDATE series SET protocol = ? WHERE id = ?');
    this.folders.change([id], () => {
      save.run(JSON.stringify(storedProtocol(protocol)), id);
      if (!isDeepStrictEqual(protocol.edits, before.edits))
        noteChange(this.db, id, 'Frames, timing, dose or blood values corrected');
    });
  }

  /** A move of the cursor is not worth a new description of the folder. */
  saveView(id: string, view: SavedView): void {
    if (isDeepStrictEqual(view, this.view(id))) return;
    this.db.prepare('UPDATE series SET view = ? WHERE id = ?').run(JSON.stringify(view), id);
  }

  /** It takes the place of any that the scan has between the same two spaces. */
  saveTransform(id: string, transform: Alignment): void {
    const transforms = withTransform(this.transforms(id), transform);
    const save = this.db.prepare('UPDATE sources SET transforms = ? WHERE seriesId = ?');
    this.folders.change([id], () => {
      save.run(JSON.stringify(transforms), id);
      noteChange(
        this.db,
        id,
        transform.record ? 'Another image registered to the scan' : 'Another image aligned by hand',
      );
    });
  }

  attach(id: string, changes: Partial<Attachments>): Attachments {
    const text = changedAttachmentsText(this.sourceText(id, 'attachments'), changes);
    const attachments = readAttachments(text);
    const save = this.db.prepare('UPDATE sources SET attachments = ? WHERE seriesId = ?');
    this.folders.change([id], () => {
      save.run(text, id);
      for (const key of Object.keys(changes) as (keyof Attachments)[])
        noteChange(this.db, id, ATTACHMENT_CHANGES[key]);
    });
    return attachments;
  }

  private header(id: string): SeriesHeader {
    const header = readHeader(this.sourceText(id, 'header'));
    // Voxkin 0.1 named a DICOM series after its folder, which may be named after the patient.
    return header.dicom ? { ...header, name: dicomSeriesName(header.dicom.seriesInstanceUid) } : header;
  }

  private summaryOf({ summary, patient, methods, ...row }: SummaryRow): SeriesSummary {
    const results = readMethodsOfResults(methods);
    return {
      ...row,
      ...readHeaderSummary(summary),
      patient: readPatient(patient),
      methodIds: [...new Set(results.flat().map((method) => method.methodId))],
      resultCount: results.length,
      signed: signedReportsOf(this.db, row.id).at(0) ?? null,
      damage: evidentDamage(this.folders.stored(row.id)),
    };
  }

  private sourceText(id: string, column: 'header' | 'checksums' | 'attachments' | 'transforms'): string {
    return this.text(`SELECT ${column} FROM sources WHERE seriesId = ?`, id);
  }

  private text(query: string, id: string): string {
    const text = this.db.prepare<[string], string>(query).pluck().get(id);
    if (text === undefined) throw gone();
    return text;
  }

  private studyKey(patient: Patient, { dicom, acquisition }: SeriesHeader): string {
    const uid = dicom?.studyInstanceUid || null;
    const patientKey = this.patientKey(patient, uid);
    const known = this.db.prepare<[string, string | null], string>(
      'SELECT key FROM studies WHERE patientKey = ? AND uid = ?',
    );
    const found = known.pluck().get(patientKey, uid);
    if (found) return found;
    const key = randomUUID();
    const date = dicom?.studyDate ?? acquisition.timeZero?.date?.replaceAll('-', '') ?? '';
    this.db
      .prepare('INSERT INTO studies VALUES (?, ?, ?, ?, ?)')
      .run(key, patientKey, uid, date, dicom?.studyDescription ?? '');
    return key;
  }

  /** Without an ID, only a shared study shows that two series are of one person. */
  private patientKey(patient: Patient, studyUid: string | null): string {
    const known = this.db.prepare<[Patient & { studyUid: string | null }], string>(`
      SELECT key FROM patients WHERE name = @name AND id = @id AND birthDate = @birthDate
        AND (id <> '' OR key IN (SELECT patientKey FROM studies WHERE uid = @studyUid))`);
    const found = known.pluck().get({ ...patient, studyUid });
    if (found) return found;
    const key = randomUUID();
    this.db
      .prepare('INSERT INTO patients VALUES (@key, @name, @id, @birthDate, @sex)')
      .run({ ...patient, key });
    return key;
  }
}

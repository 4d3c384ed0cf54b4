import { basename, join, relative } from 'node:path';
import type { Identity } from '#shared/contract/dicom';
import type { InstanceStatus, Send } from '#shared/contract/ipc/pacs';
import type { Outcome, Outgoing } from '#shared/contract/pacs';
import { InputError } from '#shared/contract/problem';
import type { Patient } from '#shared/contract/scan';
import { readIdentity, readPatient } from '#shared/contract/stored/scan';
import type { Database } from './database';
import type { DataFolders } from './folders';
import { note } from './history';
import { refuseSuperseded, signedReportsOf } from './reports';
import { damageOf, measureFile, nullIfSystemError } from './stored-files';

export type Target = Pick<Send, 'destinationId' | 'destinationName' | 'address'>;

export interface ExportedSeries {
  title: string;
  patient: Patient;
  instances: Outgoing[];
  /** A Parametric Map's PET form, made at once because the result may be gone when the archive refuses. */
  spare: { title: string; instances: Outgoing[] } | null;
}

type SendRow = Omit<Send, 'patient' | 'counts' | 'isCommitted' | 'detail' | 'progress' | 'offersPetForm'> & {
  patient: string;
  spareTitle: string | null;
};

const UNSENT = "NOT spare AND state NOT IN ('stored', 'warning')";

/** The send queue. A send owns a folder of files until the archive has them all, and has committed to them if asked. */
export class SendStore {
  constructor(
    private readonly db: Database,
    private readonly folders: DataFolders,
  ) {}

  /** Newest first, without those of a series that is in the bin. */
  list(): Omit<Send, 'progress'>[] {
    const rows = this.db
      .prepare<[], SendRow>(
        'SELECT sends.* FROM sends JOIN series ON series.id = seriesId WHERE deletedAt IS NULL ORDER BY sends.rowid DESC',
      )
      .all();
    const groups = this.db.prepare<[string], InstanceStatus & { count: number; allCommitted: number }>(`
      SELECT state, detail, classRejected, count(*) AS count, min(committed) AS allCommitted FROM sendInstances
      WHERE sendId = ? AND NOT spare GROUP BY state ORDER BY state`);
    return rows.map(({ spareTitle, patient, ...row }) => {
      const byState = groups.all(row.id);
      const counts = { waiting: 0, stored: 0, warning: 0, uncommitted: 0, refused: 0, failed: 0 };
      for (const { state, count } of byState) counts[state] = count;
      return {
        ...row,
        patient: readPatient(patient),
        counts,
        isCommitted: byState.every(({ allCommitted }) => allCommitted),
        detail: byState.find(({ detail }) => detail)?.detail ?? '',
        offersPetForm:
          spareTitle !== null && counts.refused > 0 && byState.some((group) => group.classRejected),
      };
    });
  }

  instances(id: string): InstanceStatus[] {
    const query =
      'SELECT sopInstanceUid, state, detail FROM sendInstances WHERE sendId = ? AND NOT spare ORDER BY rowid';
    return this.db.prepare<[string], InstanceStatus>(query).all(id);
  }

  /** `write` fills the folder that it is given. Returns the new send's id. */
  add(seriesId: string, target: Target, write: (folder: string) => Promise<ExportedSeries>): Promise<string> {
    const insertSend = this.db.prepare(`
      INSERT INTO sends VALUES (@id, @seriesId, @createdAt, @patient, @title, @spareTitle,
        @destinationId, @destinationName, @address, @retryAtMs)`);
    const insertInstance = this.db.prepare(`
      INSERT INTO sendInstances VALUES (@id, @sopInstanceUid, @sopClassUid, @syntax, @file, @spare,
        'waiting', '', 0, 0)`);
    const addInstance = (id: string, instance: Outgoing, isSpare: boolean) => {
      const file = relative(this.folders.pathOf(id), instance.path);
      insertInstance.run({ ...instance, id, file, spare: Number(isSpare) });
    };
    return this.folders.create(write, (id, { title, patient, instances, spare }) => {
      insertSend.run({
        ...target,
        id,
        seriesId,
        createdAt: new Date().toISOString(),
        patient: JSON.stringify(patient),
        title,
        spareTitle: spare?.title ?? null,
        retryAtMs: Date.now(),
      });
      for (const instance of instances) addInstance(id, instance, false);
      for (const instance of spare?.instances ?? []) addInstance(id, instance, true);
      return id;
    });
  }

  /** What is to be tried now. A refusal stands until the user asks again. */
  pending(id: string): Outgoing[] {
    return this.db
      .prepare<[string], Outgoing & { state: string }>(
        `SELECT file AS path, sopClassUid, sopInstanceUid, syntax, state FROM sendInstances
         WHERE sendId = ? AND ${UNSENT} AND state <> 'refused' ORDER BY rowid`,
      )
      .all(id)
      .map(({ state, path, ...instance }) => ({
        ...instance,
        path: join(this.folders.pathOf(id), path),
        isStored: state === 'uncommitted',
      }));
  }

  /** Refuses the instances unless all that are still to go stand, and are as they were queued. An archive cannot tell. */
  async verify(id: string, instances: readonly Outgoing[]): Promise<void> {
    const toGo = instances.filter(({ isStored }) => !isStored);
    const report = this.reportOf(id);
    if (report && toGo.length) refuseSuperseded(this.db, report);
    const stored = this.folders.stored(id);
    for (const { path } of toGo) {
      const damage = damageOf(stored, basename(path), await measureFile(path).catch(nullIfSystemError));
      if (damage) throw new InputError(`${damage} Remove this send, and export the result again.`);
    }
  }

  async record(id: string, instances: readonly Outgoing[], outcomes: readonly Outcome[]): Promise<void> {
    const update = this.db.prepare(
      `UPDATE sendInstances SET state = ?, detail = ?, classRejected = ?, committed = ?
       WHERE sendId = ? AND sopInstanceUid = ?`,
    );
    this.db.transaction(() =>
      outcomes.forEach(({ state, detail, classRejected = false, committed = false }, at) =>
        update.run(state, detail, Number(classRejected), Number(committed), id, instances[at].sopInstanceUid),
      ),
    )();
    const isUnsent = this.isUnsent(id);
    if (outcomes.length) this.noteOutcome(id, !isUnsent, outcomes);
    if (!isUnsent) await this.folders.remove([id]);
  }

  /** An archive that is out of reach is tried again, so only its answer goes into the history. */
  private noteOutcome(id: string, isStored: boolean, outcomes: readonly Outcome[]): void {
    const refusal = outcomes.find(({ state }) => state === 'refused');
    const send = this.rowOf(id);
    if (!send || !(isStored || refusal)) return;
    const { seriesId, title, destinationName } = send;
    const report = this.reportOf(id);
    const text = isStored
      ? `${destinationName} has stored “${title}”`
      : `${destinationName} has not stored all of “${title}”: ${refusal?.detail}`;
    this.folders.change([seriesId], () =>
      note(this.db, seriesId, isStored ? 'sent' : 'not-sent', text, report?.id),
    );
  }

  /** The signed report that a send carries, if it carries one. */
  private reportOf(id: string) {
    const send = this.rowOf(id);
    const uids = this.instances(id).map(({ sopInstanceUid }) => sopInstanceUid);
    return (
      send && signedReportsOf(this.db, send.seriesId).find(({ pdf }) => uids.includes(pdf.sopInstanceUid))
    );
  }

  private isUnsent(id: string): boolean {
    return !!this.db.prepare(`SELECT 1 FROM sendInstances WHERE sendId = ? AND ${UNSENT}`).get(id);
  }

  private rowOf(id: string) {
    return this.db
      .prepare<[string], SendRow & { seriesId: string }>('SELECT * FROM sends WHERE id = ?')
      .get(id);
  }

  /** Null to try no more by itself. */
  schedule(id: string, retryAtMs: number | null): void {
    this.db.prepare('UPDATE sends SET retryAtMs = ? WHERE id = ?').run(retryAtMs, id);
  }

  /** Makes all that was not stored wait again; at a new address, which has none of it, everything. */
  requeue(id: string, target: Target, asPet: boolean): void {
    const run = (sql: string) => this.db.prepare(sql).run({ ...target, id, now: Date.now() });
    this.db.transaction(() => {
      const hasSpare = this.db.prepare('SELECT 1 FROM sends WHERE id = ? AND spareTitle NOT NULL').get(id);
      if (asPet && hasSpare) {
        run('UPDATE sends SET title = spareTitle, spareTitle = NULL WHERE id = @id');
        run('DELETE FROM sendInstances WHERE sendId = @id AND NOT spare');
        run('UPDATE sendInstances SET spare = 0 WHERE sendId = @id');
      }
      const isMoved = '(SELECT address FROM sends WHERE id = @id) <> @address';
      run(`UPDATE sendInstances SET state = 'waiting', detail = '', classRejected = 0, committed = 0
           WHERE sendId = @id AND ((${UNSENT} AND state <> 'uncommitted') OR ${isMoved})`);
      run(
        'UPDATE sends SET destinationName = @destinationName, address = @address, retryAtMs = @now WHERE id = @id',
      );
    })();
  }

  async remove(id: string): Promise<void> {
    const send = this.rowOf(id);
    if (!send) return;
    const { seriesId, title, destinationName } = send;
    this.folders.change([seriesId], () => {
      if (this.isUnsent(id))
        note(
          this.db,
          seriesId,
          'not-sent',
          `“${title}” was taken off the queue before ${destinationName} had stored it all`,
        );
      this.db.prepare('DELETE FROM sends WHERE id = ?').run(id);
    });
    await this.folders.remove([id]);
  }

  /** Who the user said that a series without DICOM's identifiers belongs to, so that later exports agree. */
  identity(seriesId: string): Identity | null {
    const query = this.db.prepare<[string], string>('SELECT identity FROM identities WHERE seriesId = ?');
    const text = query.pluck().get(seriesId);
    return text ? readIdentity(text) : null;
  }

  saveIdentity(seriesId: string, identity: Identity): void {
    const save = this.db.prepare('REPLACE INTO identities VALUES (?, ?)');
    this.folders.change([seriesId], () => save.run(seriesId, JSON.stringify(identity)));
  }
}

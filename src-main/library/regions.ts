import { createHash } from 'node:crypto';
import type { RegionRecord } from '#shared/contract/ipc/records';
import type { Database } from './database';
import type { DataFolders } from './folders';
import { noteChange } from './history';

type Row = Omit<RegionRecord, 'hidden' | 'voxels'> & { hidden: number; voxels: Uint8Array };

const sha256 = (data: string | Uint8Array) => createHash('sha256').update(data).digest('hex');

export class RegionStore {
  constructor(
    private readonly db: Database,
    private readonly folders: DataFolders,
  ) {}

  list(seriesId: string): RegionRecord[] {
    return this.db
      .prepare<[string], Row>(
        'SELECT id, name, label, colour, hidden, voxels FROM regions WHERE seriesId = ? ORDER BY position',
      )
      .all(seriesId)
      .map((row) => ({
        ...row,
        hidden: !!row.hidden,
        voxels: new Uint32Array(new Uint8Array(row.voxels).buffer),
      }));
  }

  /** Regions that `order` leaves out are deleted. */
  save(seriesId: string, order: readonly string[], changed: readonly RegionRecord[]): void {
    const put = this.db.prepare(
      'REPLACE INTO regions VALUES (@seriesId, @id, 0, @name, @label, @colour, @hidden, @digest, @voxels)',
    );
    const place = this.db.prepare(
      'UPDATE regions SET position = @position WHERE seriesId = @seriesId AND id = @id AND position <> @position',
    );
    const before = this.inputsDigest(seriesId);
    this.folders.change([seriesId], () => {
      for (const { voxels, hidden, ...region } of changed) {
        const bytes = new Uint8Array(voxels.buffer, voxels.byteOffset, voxels.byteLength);
        put.run({ ...region, seriesId, hidden: Number(hidden), digest: sha256(bytes), voxels: bytes });
      }
      order.forEach((id, position) => place.run({ seriesId, id, position }));
      this.db
        .prepare('DELETE FROM regions WHERE seriesId = ? AND id NOT IN (SELECT value FROM json_each(?))')
        .run(seriesId, JSON.stringify(order));
      if (this.inputsDigest(seriesId) !== before)
        noteChange(this.db, seriesId, `Regions changed (${order.length} in all)`);
    });
  }

  /** Changes with whatever a fit reads beside the scan and the protocol, and not with colour or order. */
  inputsDigest(seriesId: string): string {
    const regions = this.db
      .prepare('SELECT name, label, digest FROM regions WHERE seriesId = ? AND length(voxels) ORDER BY name')
      .all(seriesId);
    // Origins outlast their regions, and undoing an import must leave the digest as it was before.
    const attachments = this.db
      .prepare(
        `SELECT iif(attachments -> 'origins' IS NULL, attachments, json_remove(attachments, '$.origins')) AS attachments
         FROM sources WHERE seriesId = ?`,
      )
      .get(seriesId);
    return sha256(JSON.stringify([regions, attachments]));
  }
}

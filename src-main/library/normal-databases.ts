import { createHash } from 'node:crypto';
import type { KeptNormals } from '#shared/contract/ipc/site-references';
import { InputError } from '#shared/contract/problem';
import { readNormalsDescription, type NormalsDescription } from '#shared/contract/stored/normal-database';
import type { Database } from './database';

/** A result holds its own z-scores, so deleting a database here changes no result. */
export class NormalsStore {
  constructor(private readonly db: Database) {}

  list(): KeptNormals[] {
    return this.db
      .prepare<[], { id: string; description: string }>(
        'SELECT id, description FROM normalDatabases ORDER BY rowid',
      )
      .all()
      .map(({ id, description }) => ({ id, description: readNormalsDescription(description) }));
  }

  /** The same file twice is kept once. */
  add(description: NormalsDescription, content: Uint8Array): KeptNormals {
    const id = createHash('sha256').update(content).digest('hex');
    this.db
      .prepare('REPLACE INTO normalDatabases VALUES (?, ?, ?)')
      .run(id, JSON.stringify(description), content);
    return { id, description };
  }

  content({ id, name }: { id: string; name: string }): Uint8Array {
    const row = this.db
      .prepare<[string], { content: Uint8Array }>('SELECT content FROM normalDatabases WHERE id = ?')
      .get(id);
    if (!row)
      throw new InputError(
        `The normal database "${name}" is no longer in the library. Choose another, or none.`,
      );
    return row.content;
  }

  remove(id: string): void {
    this.db.prepare('DELETE FROM normalDatabases WHERE id = ?').run(id);
  }
}

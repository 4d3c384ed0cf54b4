import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { InputError } from '#shared/contract/problem';

/** Reads ranges of a plain or gzipped file. It streams, so it is fastest when asked in ascending order. */
export class BlockReader {
  private stream: Readable | null = null;
  private chunks: AsyncIterator<Buffer> | null = null;
  private chunk: Buffer = Buffer.alloc(0);
  private chunkOffset = 0;

  constructor(private readonly path: string) {}

  private restart(offset: number): AsyncIterator<Buffer> {
    this.close();
    const gzipped = /\.gz$/i.test(this.path);
    this.chunkOffset = gzipped ? 0 : offset;
    this.chunk = Buffer.alloc(0);
    const file = createReadStream(this.path, { start: this.chunkOffset, highWaterMark: 2 ** 18 });
    // Failures surface where the stream is read.
    this.stream = gzipped ? pipeline(file, createGunzip({ chunkSize: 2 ** 18 }), () => {}) : file;
    return this.stream[Symbol.asyncIterator]();
  }

  async read(offset: number, length: number): Promise<Buffer> {
    const isFarAhead = offset > this.chunkOffset + 2 ** 20 && !/\.gz$/i.test(this.path);
    if (!this.chunks || offset < this.chunkOffset || isFarAhead) this.chunks = this.restart(offset);
    const cutShort = () => new InputError(`${basename(this.path)} is damaged or cut short.`);
    const bytes = Buffer.alloc(length);
    for (let filled = 0; ;) {
      const from = offset + filled - this.chunkOffset;
      if (from < this.chunk.length) filled += this.chunk.copy(bytes, filled, from);
      if (filled === length) return bytes;
      const next = await this.chunks.next().catch((error: NodeJS.ErrnoException) => {
        throw error.code?.startsWith('Z_') ? cutShort() : error;
      });
      if (next.done) throw cutShort();
      this.chunkOffset += this.chunk.length;
      this.chunk = next.value;
    }
  }

  close(): void {
    this.stream?.destroy();
  }
}

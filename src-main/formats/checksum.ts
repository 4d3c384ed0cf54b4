import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';
import { basename, dirname } from 'node:path';

/** Small enough to stay in the processor's cache between reading and hashing. */
const CHUNK_BYTES = 1 << 20;
const MOST_LISTED_FILES = 8;

export interface Checksum {
  Name: string;
  SHA256: string;
}

async function digestOf(files: readonly string[], signal?: AbortSignal): Promise<string> {
  const hash = createHash('sha256');
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  for (const file of files) {
    const handle = await open(file);
    try {
      for (let length; (length = (await handle.read(chunk)).bytesRead);) {
        signal?.throwIfAborted();
        hash.update(chunk.subarray(0, length));
      }
    } finally {
      await handle.close();
    }
  }
  return hash.digest('hex');
}

/** One checksum per file; for a DICOM series, one of all its files' bytes in the order of their names. */
export async function checksumsOf(files: readonly string[], signal?: AbortSignal): Promise<Checksum[]> {
  if (files.length > MOST_LISTED_FILES) {
    const Name = `${basename(dirname(files[0]))} (${files.length} files)`;
    return [{ Name, SHA256: await digestOf(files.toSorted(), signal) }];
  }
  return Promise.all(
    files.map(async (file) => ({ Name: basename(file), SHA256: await digestOf([file], signal) })),
  );
}

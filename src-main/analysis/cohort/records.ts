import { createHash } from 'node:crypto';
import { readFile, stat, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import type { Protocol } from '#shared/contract/protocol';
import { writeTogether } from '#main/formats/atomic-file';
import { version } from '../../../package.json';
import type { Scan } from './scans';

const cell = z.union([z.string(), z.number(), z.null()]);

/** What became of one scan. It is written last, so a scan that has one is finished. */
const recordSchema = z.object({
  /** Of the protocol and the software: rows of different analyses never share a table. */
  analysis: z.string(),
  /** Of the input files' names, sizes and times of change. */
  inputs: z.string(),
  /** By name, with their sizes. */
  outputs: z.record(z.string(), z.number()),
  rows: z.array(z.record(z.string(), cell)),
  warnings: z.array(z.string()),
  failure: z.string().nullable(),
});

export type ScanRecord = z.infer<typeof recordSchema>;

const digest = (value: unknown) => createHash('sha256').update(JSON.stringify(value)).digest('hex');

export const analysisKey = (protocol: Protocol) => digest([version, protocol]);

export async function inputsKey(files: readonly string[]): Promise<string> {
  const entries = await Promise.all(files.map((file) => stat(file)));
  return digest(entries.map(({ size, mtimeMs }, at) => [basename(files[at]), size, mtimeMs]));
}

/** Null for a file that is missing. */
export const sizeOf = (file: string) =>
  stat(file).then(
    ({ size }) => size,
    () => null,
  );

export const recordPath = (out: string, scan: Scan) => join(out, scan.folder, `.${scan.name}_voxkin.json`);

/** Null where there is none, or it cannot be understood: the scan is then simply run again. */
export async function readRecord(out: string, scan: Scan): Promise<ScanRecord | null> {
  try {
    return recordSchema.parse(JSON.parse(await readFile(recordPath(out, scan), 'utf8')));
  } catch {
    return null;
  }
}

export const replaceFile = (path: string, text: string) =>
  writeTogether({ overwrite: true }, async (stage) => writeFile(await stage(path), text));

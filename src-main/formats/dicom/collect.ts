import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { InputError } from '#shared/contract/problem';
import type { JobOptions } from '#shared/contract/job';
import { isZip, listZip, type ZipMember } from '../files/zip';
import type { Attributes } from './attributes';
import { readDicomFile, readZippedDicom } from './part10';
import { pixelStoreOf, sliceOf, type Slice } from './slices';
import { STORAGE } from './uids';

/** The images of one series that share a size and an orientation. */
export interface Stack {
  /** Of any one image: what they have in common is read from it. */
  attributes: Attributes;
  slices: Slice[];
}

export interface Collection {
  stacks: Stack[];
  /** DICOM files that could not be parsed or opened. */
  unreadable: string[];
  /** Files that are not DICOM. */
  otherFiles: string[];
}

const MAX_FILES = 2_000_000;
const YIELD_EVERY_MS = 20;
const OUT_OF_REACH = ['ENOENT', 'EACCES', 'EPERM', 'ELOOP'];

/** Every file under the paths, once, in a fixed order. Hidden files are left out. */
async function walk(
  paths: readonly string[],
  onUnreachable: (path: string) => void,
  signal?: AbortSignal,
): Promise<string[]> {
  const files = new Set<string>();
  const visited = new Set<string>();
  const visit = async (path: string): Promise<void> => {
    signal?.throwIfAborted();
    const status = await stat(path);
    if (status.isFile()) files.add(path);
    const real = status.isDirectory() && (await realpath(path));
    if (!real || visited.has(real)) return;
    visited.add(real);
    for (const entry of await readdir(path, { withFileTypes: true })) {
      if (entry.name.startsWith('.')) continue;
      const child = join(path, entry.name);
      try {
        if (entry.isFile()) files.add(child);
        else await visit(child);
      } catch (error) {
        if (!OUT_OF_REACH.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
        onUnreachable(child);
      }
    }
    if (files.size > MAX_FILES) throw new InputError(`${paths[0]} holds over ${MAX_FILES} files.`);
  };
  for (const path of paths) await visit(path);
  return [...files].sort();
}

function refuseUnreachable(path: string): never {
  throw new InputError(
    `${path} cannot be reached, so files may be missing. Mend the link or the permission, or remove it.`,
    { code: 'unreachable' },
  );
}

/** Every file under the paths. A dangling link or a locked folder is refused, since it may stand for images. */
export const listFiles = (paths: readonly string[], signal?: AbortSignal) =>
  walk(paths, refuseUnreachable, signal);

/** The zip file that a path leads into, as those of `ZipMember` do. */
async function archiveAbove(path: string): Promise<string | null> {
  for (const { index } of path.matchAll(/\.zip(?=[\\/])/gi)) {
    const archive = path.slice(0, index + '.zip'.length);
    if ((await stat(archive)).isFile()) return archive;
  }
  return null;
}

/** The files under the paths. A zip file that is named itself is looked into; one inside a folder is not. */
async function listInputs(paths: readonly string[], signal?: AbortSignal): Promise<(string | ZipMember)[]> {
  const plain: string[] = [];
  const archives = new Set<string>();
  for (const path of paths) {
    const archive = isZip(path) && (await stat(path)).isFile() ? path : await archiveAbove(path);
    if (archive) archives.add(archive);
    else plain.push(path);
  }
  const named = new Set(paths);
  // A dangling link or a locked folder, such as a disk's lost+found, must not hide the series beside it.
  const inputs: (string | ZipMember)[][] = [await walk(plain, () => {}, signal)];
  for (const archive of archives) {
    const members = await listZip(archive, signal);
    inputs.push(members.filter(({ path }) => named.has(archive) || named.has(path)));
  }
  return inputs.flat();
}

// Localisers, echoes and phase images share a series with the volume that they accompany.
const stackKey = (image: Attributes) =>
  [
    image.code('PatientID'),
    image.code('SeriesInstanceUID'),
    image.uint16('Rows'),
    image.uint16('Columns'),
    image.numbers('PixelSpacing').map((mm) => mm.toPrecision(4)),
    image.code('EchoNumbers'),
    image.code('Modality') === 'MR' && image.code('ImageType'),
  ].join('|');

function parallel(a: number[], b: number[]): boolean {
  return a.length === b.length && a.every((cosine, at) => !(Math.abs(cosine - b[at]) > 1e-3));
}

/** Reads every header under the paths and sorts the images into stacks. */
export async function collectStacks(paths: readonly string[], job: JobOptions = {}): Promise<Collection> {
  const files = await listInputs(paths, job.signal);
  const byKey = new Map<string, (Stack & { orientation: number[] })[]>();
  const unreadable: string[] = [];
  const otherFiles: string[] = [];

  const add = (input: string | ZipMember) => {
    const file = typeof input === 'string' ? readDicomFile(input) : readZippedDicom(input);
    if (!file) {
      if (typeof input === 'string') otherFiles.push(input);
      return;
    }
    const store = pixelStoreOf(file);
    const { attributes } = file;
    if (!store) {
      const sopClassUid = attributes.code('SOPClassUID') || attributes.code('MediaStorageSOPClassUID');
      // A report has no pixels, but an image without them was cut short.
      if (Object.values<string>(STORAGE).includes(sopClassUid)) unreadable.push(file.path);
      return;
    }
    attributes.images().forEach((image, index) => {
      const key = stackKey(image);
      const orientation = image.numbers('ImageOrientationPatient');
      const siblings = byKey.get(key) ?? [];
      let stack = siblings.find((sibling) => parallel(sibling.orientation, orientation));
      if (!stack) {
        stack = { attributes: image, slices: [], orientation };
        siblings.push(stack);
        byKey.set(key, siblings);
      }
      stack.slices.push(sliceOf(image, store, index));
    });
  };

  // Reading in step is several times faster than a round trip to the thread pool for each small read.
  let lastYieldMs = -Infinity;
  for (const [index, input] of files.entries()) {
    if (performance.now() - lastYieldMs > YIELD_EVERY_MS) {
      job.onProgress?.('Reading DICOM headers', index / files.length);
      await setImmediate();
      job.signal?.throwIfAborted();
      lastYieldMs = performance.now();
    }
    try {
      add(input);
    } catch {
      unreadable.push(typeof input === 'string' ? input : input.path);
    }
  }
  job.onProgress?.('Reading DICOM headers', 1);
  return { stacks: [...byKey.values()].flat(), unreadable, otherFiles };
}

import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { ATLAS_GRID, type Atlas } from '#shared/atlas/atlas';
import { InputError } from '#shared/contract/problem';
import { sameGrid, voxelCount } from '#shared/imaging/grid';
import { LONGEST_HEADER_BYTES, parseNiftiHeader } from './nifti/header';

/** The bytes of one of the atlas's images, as they are stored. Those of the tissues are in percent. */
async function readImage(folder: string, name: string): Promise<Uint8Array> {
  const path = join(folder, `${name}.nii.gz`);
  const length = voxelCount(ATLAS_GRID);
  try {
    const file = await promisify(gunzip)(await readFile(path), { chunkSize: length + LONGEST_HEADER_BYTES });
    const { grid, byteOffset } = parseNiftiHeader(file, name);
    if (!sameGrid(grid, ATLAS_GRID) || file.length !== byteOffset + length)
      throw new Error('It does not hold a byte for each voxel of the template.');
    return new Uint8Array(file.buffer, file.byteOffset + byteOffset, length);
  } catch (cause) {
    throw new InputError(`The atlas's file ${path} is missing or damaged. Install Voxkin again.`, { cause });
  }
}

/** package.json says where `#atlas` is, for the sources and for every bundle alike. */
const shippedFolder = () => dirname(createRequire(import.meta.url).resolve('#atlas/labels.nii.gz'));

/** Reads the atlas, 43 MB in memory. */
export async function loadAtlas(folder = shippedFolder()): Promise<Atlas> {
  const [labels, t1, grey, white, brain] = await Promise.all([
    readImage(folder, 'labels'),
    readImage(folder, 'template_T1w'),
    readImage(folder, 'prob_gm'),
    readImage(folder, 'prob_wm'),
    readImage(folder, 'brain_mask'),
  ]);
  return { labels, t1, grey, white, brain };
}

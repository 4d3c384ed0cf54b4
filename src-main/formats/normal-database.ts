// A normal database's file: gzipped JSON.
import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { z } from 'zod';
import { TEMPLATE_GRID } from '#shared/atlas/atlas';
import { MODEL_FIELDS, type AgeModel } from '#shared/comparison/normals/age-model';
import type { NormalDatabase } from '#shared/comparison/normals/database';
import { TRACER } from '#shared/comparison/procedure';
import { InputError } from '#shared/contract/problem';
import { NORMALS_FORMAT, storedNormalDatabase } from '#shared/contract/stored/normal-database';
import { voxelCount } from '#shared/imaging/grid';
import { countVoxels } from '#shared/imaging/voxel-set';

export const NORMALS_EXTENSION = 'normals';

/** Above what the whole template would take. */
const MOST_BYTES = 64 * 2 ** 20;

type Stored = z.infer<typeof storedNormalDatabase>;

const packed = (model: AgeModel) =>
  Object.fromEntries(
    MODEL_FIELDS.map((field) => [field, Buffer.from(model[field].buffer).toString('base64')]),
  ) as Stored['voxels'];

export function encodeNormalDatabase({
  description,
  regionNames,
  regions,
  brain,
  voxels,
}: NormalDatabase): Buffer {
  const stored: Stored = {
    format: NORMALS_FORMAT,
    version: 1,
    description,
    regionNames,
    regions: packed(regions),
    brain: [...brain],
    voxels: packed(voxels),
  };
  return gzipSync(JSON.stringify(stored));
}

function unpacked(stored: Stored['voxels'], length: number): AgeModel {
  const fields = MODEL_FIELDS.map((field) => {
    const values = new Float32Array(Uint8Array.from(Buffer.from(stored[field], 'base64')).buffer);
    if (values.length !== length) throw new RangeError(`${field} has another length than its places.`);
    return [field, values];
  });
  return Object.fromEntries(fields) as AgeModel;
}

function inMemory({ description, regionNames, regions, brain: runs, voxels }: Stored): NormalDatabase {
  const brain = Uint32Array.from(runs);
  for (let run = 0; run < runs.length; run += 2)
    if (!(runs[run] + runs[run + 1] <= voxelCount(TEMPLATE_GRID)))
      throw new RangeError('A run leaves the template.');
  if (!description.procedure[TRACER]) throw new RangeError('It names no tracer.');
  return {
    description,
    regionNames,
    regions: unpacked(regions, regionNames.length),
    brain,
    voxels: unpacked(voxels, countVoxels(brain)),
  };
}

const notADatabase = (fileName: string, cause?: unknown) =>
  new InputError(`${fileName} is not a normal database, or is damaged. Copy it again, or build it anew.`, {
    cause,
  });

const laterVersion = z.object({ format: z.literal(NORMALS_FORMAT), version: z.number().gt(1) });

export function decodeNormalDatabase(content: Uint8Array, fileName: string): NormalDatabase {
  let json: unknown;
  try {
    json = JSON.parse(gunzipSync(content, { maxOutputLength: MOST_BYTES }).toString());
    return inMemory(storedNormalDatabase.parse(json));
  } catch (cause) {
    if (laterVersion.safeParse(json).success)
      throw new InputError(`${fileName} was made by a later Voxkin. Update Voxkin to use it.`);
    throw notADatabase(fileName, cause);
  }
}

export async function readNormalDatabase(
  path: string,
): Promise<{ database: NormalDatabase; content: Buffer }> {
  const entry = await stat(path);
  if (!entry.isFile() || entry.size > MOST_BYTES) throw notADatabase(basename(path));
  const content = await readFile(path);
  return { database: decodeNormalDatabase(content, basename(path)), content };
}

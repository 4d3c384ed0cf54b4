import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import type { Problem } from '#shared/contract/problem';
import { withWordedRemedy } from '#shared/contract/remedy-options';
import { writeTogether, type WriteOptions } from '#main/formats/files/atomic-file';
import { jsonText, readJson } from '#main/formats/files/text-file';
import { version } from '../../../package.json';

export interface FileSetTarget extends WriteOptions {
  folder: string;
}

/** Adds one file, by its name. */
export type AddFile = (name: string, content: string | Buffer) => Promise<void>;

const listingSchema = z.object({ SoftwareName: z.literal('Voxkin'), Files: z.array(z.string()) });

/** The files of the set that a folder holds under this description's name. */
export async function filesOfSet(folder: string, descriptionName: string): Promise<string[]> {
  const path = join(folder, descriptionName);
  const listed = listingSchema.safeParse(await readJson(path).catch(() => null)).data?.Files ?? [];
  return [...listed.map((name) => join(folder, basename(name))), path].filter((file) => existsSync(file));
}

/**
 * Writes files that appear together, and last a description that lists them. Overwriting removes the earlier set
 * whole, so that no table or map of it can pass for one of the new. `write` gives the description's own fields.
 */
export function writeFileSet(
  { folder, overwrite, inputs }: FileSetTarget,
  descriptionName: string,
  write: (add: AddFile) => Promise<{ Problems: readonly Problem[] }>,
): Promise<string[]> {
  const superseded = overwrite ? () => filesOfSet(folder, descriptionName) : undefined;
  return writeTogether({ overwrite, inputs, superseded }, async (stage) => {
    const names: string[] = [];
    const fields = await write(async (name, content) => {
      names.push(name);
      await writeFile(await stage(join(folder, name)), content);
    });
    const description = {
      ...fields,
      Problems: fields.Problems.map(withWordedRemedy),
      Files: names,
      SoftwareName: 'Voxkin',
      SoftwareVersion: version,
    };
    await writeFile(await stage(join(folder, descriptionName)), jsonText(description));
    return [...names, descriptionName].map((name) => join(folder, name));
  });
}

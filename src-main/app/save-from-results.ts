import type { FileFilter } from 'electron';
import { writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { writeTogether } from '#main/formats/files/atomic-file';
import type { Departure } from '#shared/contract/ipc/records';
import type { Context } from './context';

type Content = () => Promise<string | Uint8Array> | string | Uint8Array;

/** Saves a file where the user chooses, by way of `record`. Answers with its name, or null if the user cancels. */
export async function saveRecorded(
  { files }: Pick<Context, 'files'>,
  name: string,
  filter: FileFilter,
  content: Content,
  record: (place: string, write: () => Promise<void>) => Promise<void>,
): Promise<string | null> {
  const path = await files.chooseTarget(`${name}.${filter.extensions[0]}`, [filter]);
  if (!path) return null;
  await record(path, async () => {
    const data = await content();
    await writeTogether({ overwrite: true }, async (stage) => writeFile(await stage(path), data));
  });
  return basename(path);
}

/** Saves a file that shows some results, which are then kept with a record of it. */
export const saveFromResults = (
  context: Pick<Context, 'library' | 'files'>,
  analysisIds: readonly string[],
  kind: Departure['kind'],
  name: string,
  filter: FileFilter,
  content: Content,
) =>
  saveRecorded(context, name, filter, content, (place, write) =>
    context.library.departures.record(analysisIds, { kind, place }, write),
  );

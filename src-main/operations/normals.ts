import { loadAtlas } from '#main/formats/atlas-files';
import { encodeNormalDatabase } from '#main/formats/normal-database';
import type { FittedResult } from '#shared/comparison/fitted-result';
import { buildNormalDatabase, type BuildOptions } from '#shared/comparison/normals/build';
import { templateBrain } from '#shared/comparison/normals/database';

type Options = Omit<BuildOptions, 'brain'>;

/** A database and its file's content, with what the user should know of its controls. */
export async function buildNormals(controls: readonly FittedResult[], options: Options) {
  const built = await buildNormalDatabase(controls, { ...options, brain: templateBrain(await loadAtlas()) });
  return { ...built, content: encodeNormalDatabase(built.database) };
}

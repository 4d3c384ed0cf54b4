// What the tests of a library's safety start from, and how they harm and inspect it.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { resultTasks } from '#main/app/tasks/results';
import { addStudy, using, writeTinyScan } from './small-library';

/** A library with a kept result and a live one. `folder` makes scratch folders, and each test works on a copy. */
export async function twoStudies(folder) {
  const files = await writeTinyScan(folder());
  const original = join(folder(), 'library');
  const [first, second] = await using(original, async (library) => [
    await addStudy(library, files, 'FIRST'),
    await addStudy(library, files, 'SECOND', { live: true }),
  ]);
  function copyOf(library = original) {
    const copy = join(folder(), 'library');
    cpSync(library, copy, { recursive: true });
    return copy;
  }
  return { files, original, first, second, copyOf };
}

export const databaseOf = (path) => join(path, 'library.sqlite');
export const fileOf = (path, id, name) => join(path, 'data', id, name);
export const DRAWN = { name: 'Drawn', label: null, voxels: Uint32Array.of(2210, 3) };

export const holdsText = (path, text) =>
  readdirSync(path, { recursive: true, withFileTypes: true }).some(
    (entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text),
  );

export function flipByte(file) {
  const content = readFileSync(file);
  content[content.length >> 1] ^= 1;
  writeFileSync(file, content);
}

/** All that a user has of a library's studies. */
export const workIn = (library) => ({
  studies: library.series.list().map(({ id }) => ({
    ...library.series.read(id),
    identity: library.sends.identity(id),
    regions: library.regions.list(id),
    results: library.analyses.list(id).map((result) => library.analyses.read(result.id)),
  })),
  bin: library.bin.list(),
});

export const tableOf = (library, { seriesId, analysisId }) =>
  resultTasks.regionalTable({
    series: library.series.stored(seriesId),
    analysis: library.analyses.stored(analysisId),
    methodId: library.analyses.read(analysisId).methods[0].methodId,
    measureId: 'DVR',
  });

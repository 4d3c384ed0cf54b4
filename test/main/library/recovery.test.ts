import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Library } from '#main/library/library';
import { parseProtocol } from '#shared/contract/stored/protocol';
import { anatomyToScan, rigidAffine } from '#shared/imaging/pose';
import { scratchFolders } from '#test/support/files';
import { addStudy, exportMaps, fit, saveRegions, using } from '#test/support/small-library';
import { databaseOf, DRAWN, fileOf, flipByte, twoStudies, workIn } from '#test/support/two-studies';

const folder = scratchFolders();
const { files, original, first, second, copyOf } = await twoStudies(folder);

describe('a database that is behind the folders', () => {
  async function workOn(library) {
    const third = await addStudy(library, files, 'THIRD');
    await exportMaps(library, third.analysisId, folder());
    await fit(library, second.seriesId, { live: true });
    saveRegions(library, first.seriesId, [DRAWN]);
    library.series.saveProtocol(first.seriesId, parseProtocol({ corrections: { injectionSec: 12 } }));
    library.series.attach(first.seriesId, { mask: { name: 'brain', voxels: [0, 9] } });
    library.sends.saveIdentity(first.seriesId, { name: 'Typed', id: '7' });
    const affine = rigidAffine({ shiftMm: [1, 2, 3], turnDeg: [0, 0, 4] }, [0, 0, 0]);
    library.series.saveTransform(first.seriesId, {
      ...anatomyToScan([], second.seriesId, first.seriesId),
      affine,
    });
    library.bin.add([first.analysisId]);
    expect(library.departures.nextSeriesNumber(first.seriesId)).toBe(905);
    return workIn(library);
  }

  test.each([
    ['an older one is put back', (path) => copyFileSync(databaseOf(original), databaseOf(path)), 2, 3],
    ['it is lost', (path) => rmSync(databaseOf(path)), 3, 3],
    ['it is emptied', (path) => truncateSync(databaseOf(path)), 3, 3],
  ])('loses no work when %s', async (_, harm, scans, results) => {
    const path = copyOf();
    const work = await using(path, workOn);
    harm(path);
    await using(path, (library) => {
      expect(workIn(library)).toEqual(work);
      expect(library.recovered).toEqual({ scans, results, damage: [] });
      expect(library.departures.nextSeriesNumber(first.seriesId)).toBe(906);
    });
    await using(path, (library) => expect(library.recovered).toEqual({ scans: 0, results: 0, damage: [] }));
  });

  test('is not what a kill leaves: each commit is synced into the one file', () =>
    using(copyOf(), async (library) => {
      const FULL = 2;
      expect(library.db.pragma('synchronous', { simple: true })).toBe(FULL);
      library.protocols.save('Just saved', parseProtocol({}));
      const alone = folder();
      copyFileSync(databaseOf(library.folder), databaseOf(alone));
      await using(alone, (copy) => expect(copy.protocols.list()).toHaveLength(1));
    }));

  test('leaves alone a folder that it cannot identify, until the user deletes it', async () => {
    const path = copyOf();
    const unknown = randomUUID();
    mkdirSync(join(path, 'data', unknown));
    writeFileSync(fileOf(path, unknown, 'voxels.f32'), 'voxels');
    const description = readdirSync(join(path, 'data', first.seriesId)).find((name) =>
      name.endsWith('.json'),
    );
    flipByte(fileOf(path, first.seriesId, description));
    rmSync(databaseOf(path));
    await using(path, async (library) => {
      const strays = () => library.bin.strays().map(({ id }) => id);
      expect(library.series.list().map(({ id }) => id)).toEqual([second.seriesId]);
      expect(strays().sort()).toEqual([unknown, first.seriesId, first.analysisId].sort());
      await library.bin.empty([unknown]);
      expect(strays().sort()).toEqual([first.seriesId, first.analysisId].sort());
    });
  });
});

describe('a damaged description', () => {
  const recordsOf = (path) =>
    readdirSync(join(path, 'data', first.seriesId))
      .filter((name) => name.endsWith('.json'))
      .map((name) => fileOf(path, first.seriesId, name));

  test('that is newer than the database is kept, and reported', async () => {
    const path = copyOf();
    await using(path, (library) => saveRegions(library, first.seriesId, [DRAWN]));
    flipByte(recordsOf(path)[0]);
    const damaged = readFileSync(recordsOf(path)[0], 'latin1');
    copyFileSync(databaseOf(original), databaseOf(path));
    const { damage } = await using(path, (library) => library.recovered);
    expect(damage).toEqual([expect.stringMatching(/Phantom FIRST.* has lost its latest changes/)]);
    expect(recordsOf(path).map((file) => readFileSync(file, 'latin1'))).toContain(damaged);
  });

  test('is written again from a healthy database', async () => {
    const path = copyOf();
    const [file] = recordsOf(path);
    const sound = readFileSync(file, 'utf8');
    truncateSync(file);
    await using(path, () => {});
    expect(readFileSync(file, 'utf8')).toBe(sound);
  });
});

test('a damaged database is refused with a remedy that works', async () => {
  const path = copyOf();
  writeFileSync(databaseOf(path), 'x'.repeat(9000));
  expect(() => new Library(path)).toThrow('Move library.sqlite out of that folder');
  rmSync(databaseOf(path));
  await using(path, (library) => expect(library.series.list()).toHaveLength(2));
});

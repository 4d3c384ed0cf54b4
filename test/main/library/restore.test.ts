import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { backUp, restore } from '#main/library/backup';
import { beginRestore, commitRestore } from '#main/library/restore-folders';
import { scratchFolders } from '#test/support/files';
import { using } from '#test/support/small-library';
import { twoStudies } from '#test/support/two-studies';

const folder = scratchFolders();
const { original, first, second, copyOf } = await twoStudies(folder);

describe('a copy that was cut short', () => {
  test('is removed at the next start, once its disk is there', async () => {
    const parent = folder();
    let killed, partial;
    // Copies of both sides, taken in the middle of a backup, are what a kill would leave.
    const onProgress = (library) => (_stage, fraction) => {
      if (!fraction || killed) return;
      killed = copyOf(library.folder);
      partial = copyOf(parent);
    };
    await using(copyOf(), (library) => backUp(library, parent, { onProgress: onProgress(library) }));
    rmSync(parent, { recursive: true });
    await using(killed, () => {});
    renameSync(partial, parent);
    expect(readdirSync(parent)).toEqual([expect.stringMatching(/\.partial$/)]);
    await using(killed, () => {});
    expect(readdirSync(parent)).toEqual([]);
  });

  test('by an earlier version is removed by the next backup beside it', () =>
    using(copyOf(), async (library) => {
      const parent = folder();
      for (const name of ['voxkin-backup-2020-01-01T10-00-00-000Z.partial', 'thesis.partial'])
        mkdirSync(join(parent, name));
      await backUp(library, parent);
      expect(readdirSync(parent).filter((name) => name.endsWith('.partial'))).toEqual(['thesis.partial']);
    }));

  test('by a killed restore is removed, or takes the library’s place if it was complete', async () => {
    const path = copyOf();
    cpSync(original, beginRestore(path), { recursive: true });
    await using(path, (library) => library.bin.add([first.seriesId]));
    expect(existsSync(`${path}.restoring`)).toBe(false);

    cpSync(original, beginRestore(path), { recursive: true });
    commitRestore(path);
    mkdirSync(join(path, 'inbox', 'received'), { recursive: true });
    await using(path, (library) => expect(library.series.list()).toHaveLength(2));
    expect(readdirSync(join(path, 'inbox'))).toEqual(['received']);
    const setAside = readdirSync(join(path, '..')).find((name) => name.includes('.before-'));
    await using(join(path, '..', setAside), (library) => expect(library.bin.list()).toHaveLength(1));
  });
});

test('a start and a restore leave alone what the user has put in or beside the library', async () => {
  const path = copyOf();
  const own = [join(path, 'work'), `${path}.restoring`, `${path}.restored`];
  for (const place of own) {
    mkdirSync(place, { recursive: true });
    writeFileSync(join(place, 'thesis.docx'), 'Chapter 1');
  }
  await using(path, async (library) => {
    expect(library.series.list()).toHaveLength(2);
    await expect(restore(library, copyOf())).rejects.toThrow('Rename that folder');
  });
  for (const place of own) expect(readdirSync(place)).toEqual(['thesis.docx']);
});

test('a restore keeps a link to the library, and gives no series number twice', async () => {
  const path = copyOf();
  const link = join(folder(), 'link');
  symlinkSync(path, link, 'junction');
  await using(link, async (library) => {
    expect(library.departures.nextSeriesNumber(first.seriesId)).toBe(905);
    library.bin.add([second.seriesId]);
    await restore(library, copyOf());
  });
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(readdirSync(path).filter((name) => name.includes('restore'))).toEqual([]);
  await using(path, (library) => {
    expect(library.bin.list()).toEqual([]);
    expect(library.departures.nextSeriesNumber(first.seriesId)).toBe(906);
  });
});

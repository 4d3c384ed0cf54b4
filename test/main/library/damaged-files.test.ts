import { copyFileSync, readdirSync, rmSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { frameTasks } from '#main/app/tasks/frames';
import { backUp, restore } from '#main/library/backup';
import { scratchFolders } from '#test/support/files';
import { exportMaps, fit, importScan, review, using, writeTinyScan } from '#test/support/small-library';
import { databaseOf, fileOf, flipByte, tableOf, twoStudies } from '#test/support/two-studies';

const folder = scratchFolders();
const { original, first, second, copyOf } = await twoStudies(folder);

describe('a damaged file', () => {
  const HARMS = [
    ['cut short', (file) => truncateSync(file, 40), 'has 40 bytes in place of'],
    ['changed by one bit', flipByte, 'has changed since it was stored'],
    ['missing', (file) => rmSync(file), 'is missing'],
    ['unreadable', (file) => [rmSync(file), symlinkSync(file, file)], 'is missing or cannot be read'],
  ];
  const cases = HARMS.flatMap((harm) =>
    ['0-DVR.f32', 'mask.u32', 'regions.u32', 'regions.json'].map((name) => [name, ...harm]),
  );

  test.each(cases)('%s of a result, %s, is named and gives no number', (name, _, harm, fault) =>
    using(copyOf(), async (library) => {
      harm(fileOf(library.folder, first.analysisId, name));
      const message = new RegExp(`Result #1 of .* Phantom FIRST is damaged: .*/${name} ${fault}`);
      const target = folder();
      await expect(exportMaps(library, first.analysisId, target)).rejects.toThrow(message);
      await expect(tableOf(library, first)).rejects.toThrow(message);
      expect(readdirSync(target)).toEqual([]);
      expect(library.analyses.read(first.analysisId).departures).toEqual([]);
      expect((await tableOf(library, second)).statistics.length).toBeGreaterThan(10);
    }),
  );

  test.each(HARMS)('a scan that is %s is neither shown nor fitted until it is put back', (_, harm, fault) =>
    using(copyOf(), async (library) => {
      const voxels = fileOf(library.folder, first.seriesId, 'voxels.f32');
      const show = () => frameTasks.readAnatomy(library.series.stored(first.seriesId));
      await show();
      harm(voxels);
      await expect(show()).rejects.toThrow(`voxels.f32 ${fault}`);
      await expect(fit(library, first.seriesId)).rejects.toThrow(`voxels.f32 ${fault}`);
      rmSync(voxels, { force: true });
      copyFileSync(fileOf(original, first.seriesId, 'voxels.f32'), voxels);
      expect((await fit(library, first.seriesId)).number).toBe(2);
    }),
  );

  test.each(HARMS)('a backup names one that is %s, and holds the rest', (_, harm, fault) =>
    using(copyOf(), async (library) => {
      harm(fileOf(library.folder, first.analysisId, '0-DVR.f32'));
      const parent = folder();
      await expect(backUp(library, parent)).rejects.toThrow(
        new RegExp(`0-DVR.f32 ${fault}.*All else is backed up`),
      );
      await using(join(parent, readdirSync(parent)[0]), async (backup) =>
        expect(await tableOf(backup, second)).toEqual(await tableOf(library, second)),
      );
    }),
  );

  test('a backup that holds one is restored only when the user has accepted that', async () => {
    const path = copyOf();
    await using(path, async (library) => {
      const backup = await backUp(library, folder());
      flipByte(fileOf(backup, first.analysisId, '0-DVR.f32'));
      await expect(restore(library, backup)).rejects.toThrow(/not restored.*0-DVR.f32 has changed/);
      expect(readdirSync(join(path, '..'))).toEqual(['library']);
      await tableOf(library, first);
      await restore(library, backup, { acceptDamage: async (report) => report.includes('0-DVR.f32') });
    });
    await using(path, async (library) => {
      await tableOf(library, second);
      await expect(tableOf(library, first)).rejects.toThrow('is damaged');
    });
  });

  test.each([0, 9000])('a backup whose database is cut to %i bytes is refused', (bytes) =>
    using(copyOf(), async (library) => {
      const backup = await backUp(library, folder());
      truncateSync(databaseOf(backup), bytes);
      await expect(restore(library, backup)).rejects.toThrow('library.sqlite is damaged');
      expect(library.series.list()).toHaveLength(2);
    }),
  );
});

test('a file that is replaced after its review is not imported', () =>
  using(copyOf(), async (library) => {
    const own = await writeTinyScan(folder());
    const inspected = await review(own.pet);
    copyFileSync((await writeTinyScan(folder(), 2)).pet, own.pet);
    await expect(importScan(library, own.pet, inspected, 'THIRD')).rejects.toThrow(
      'has changed since it was reviewed',
    );
    expect(library.folders.ids()).toHaveLength(4);
  }));

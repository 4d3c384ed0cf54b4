import { describe, expect, test } from 'vitest';
import { backUp } from '#main/library/backup';
import { scratchFolders } from '#test/support/files';
import { fit, using } from '#test/support/small-library';
import { holdsText, twoStudies, workIn } from '#test/support/two-studies';

const folder = scratchFolders();
const { first, second, copyOf } = await twoStudies(folder);

describe('what leaves the workstation', () => {
  test('is kept with a record, even if a refit ends while it is being written', () =>
    using(copyOf(), async (library) => {
      const leaving = { kind: 'archive', place: 'PACS', seriesNumber: 905, description: 'DVR, retest' };
      await library.departures.record([second.analysisId], leaving, () =>
        fit(library, second.seriesId, { live: true }),
      );
      await fit(library, second.seriesId, { live: true });
      expect(library.analyses.list(second.seriesId)).toMatchObject([
        { number: 2, live: true, departures: [] },
        { id: second.analysisId, live: false, departures: [{ ...leaving, finished: true }] },
      ]);
    }));

  test('never shares a series number within a study, even one that was deleted and imported again', () =>
    using(copyOf(), async (library) => {
      const next = ({ seriesId }, uid?) => library.departures.nextSeriesNumber(seriesId, uid);
      expect([next(first), next(first), next(second), next(first, '1.2.3')]).toEqual([905, 906, 905, 905]);
      library.bin.add([first.seriesId]);
      await library.bin.empty([first.seriesId]);
      expect(next(second, '1.2.3')).toBe(906);
    }));
});

describe('the bin', () => {
  test('gives back a series and a result whole, after a restart and from a backup', async () => {
    const path = copyOf();
    const ids = [first.seriesId, second.analysisId];
    const { work, backup } = await using(path, async (library) => {
      library.analyses.keep(second.analysisId);
      const work = workIn(library);
      library.bin.add(ids);
      expect(library.series.list()).toMatchObject([{ id: second.seriesId, resultCount: 0 }]);
      return { work, backup: await backUp(library, folder()) };
    });
    for (const place of [path, backup]) {
      await using(place, (library) => {
        library.bin.putBack(ids);
        expect(workIn(library)).toEqual(work);
      });
    }
  });

  test('when emptied, takes only what is in it, and leaves no trace of the patient', () =>
    using(copyOf(), async (library) => {
      library.bin.add([first.seriesId]);
      await library.bin.empty([first.seriesId, second.seriesId, second.analysisId]);
      expect(library.folders.ids().sort()).toEqual([second.seriesId, second.analysisId].sort());
      expect([holdsText(library.folder, 'FIRST'), holdsText(library.folder, 'SECOND')]).toEqual([
        false,
        true,
      ]);
    }));
});

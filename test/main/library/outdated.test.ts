import { expect, test } from 'vitest';
import { outdatedNoteOf } from '#main/app/saved-result';
import { changedInputs } from '#shared/contract/ipc/outdated';
import { NO_EDITS } from '#shared/contract/scan-edits';
import { parseProtocol } from '#shared/contract/stored/protocol';
import { Phantom } from '#shared/simulation/phantom/phantom';
import { scratchFolders } from '#test/support/files';
import { referenceTableOf } from '#test/support/phantom-study';
import { addStudy, fit, using, writeTinyScan } from '#test/support/small-library';

const scratch = scratchFolders();
const inputs = (settings, inputsDigest = 'a') => ({ inputsDigest, protocol: parseProtocol(settings) });

test.each([
  ['reference', { corrections: { injectionSec: 20 } }, true],
  ['reference', { corrections: { decay: 'none' } }, true],
  ['reference', { plasma: { unit: 'kBq/mL' } }, false],
  ['reference', { tstarMin: 20, methods: ['srtm2'] }, false],
  ['plasma', { plasma: { unit: 'kBq/mL' } }, true],
  ['plasma', { plasma: { decayCorrected: false } }, true],
  ['plasma', { plasma: { clock: 'scan' } }, true],
  ['plasma', { plasma: { parentModel: 'hill', delaySec: 5 } }, false],
])('a %s result, after %j, is out of date: %s', (input, change, isOutdated) => {
  expect(changedInputs(inputs({ input }), inputs({ input, ...change })).length > 0).toBe(isOutdated);
});

test('a changed region or table makes a result out of date', () => {
  expect(changedInputs(inputs({}), inputs({}, 'b'))).toHaveLength(1);
});

test('so does every edit of the scan that the result has read', () => {
  const others = {
    excludeFrames: [3],
    corrections: { injectionSec: 20 },
    sampleEdits: [{ row: 1 }],
    freeFraction: 0.1,
    glucose: { mmolPerL: 5 },
  };
  const edited = (input, edits) => ({
    inputsDigest: 'a',
    protocol: { ...parseProtocol({ input }), edits: { ...NO_EDITS, ...edits } },
  });
  const outdating = (input, from, to) =>
    Object.keys(NO_EDITS).filter(
      (key) => changedInputs(edited(input, from), edited(input, { ...from, [key]: to[key] })).length,
    );
  expect(outdating('plasma', others, NO_EDITS)).toEqual(Object.keys(NO_EDITS));
  expect(outdating('plasma', NO_EDITS, others)).toEqual(
    Object.keys(NO_EDITS).filter((key) => key !== 'glucose'),
  );
  expect(outdating('reference', NO_EDITS, others)).toEqual(['excludeFrames', 'corrections']);
  expect(changedInputs(inputs({ excludeFrames: [10, 2] }), inputs({ excludeFrames: [2, 10] }))).toEqual([]);
});

test('a result is put out of date by the tables that it has read, and by no others', () =>
  using(scratch(), async (library) => {
    const phantom = new Phantom({ size: [4, 4, 4] });
    const blood = [phantom.blood];
    const referenceTable = { name: 'cerebellum.tsv', table: referenceTableOf(phantom) };
    const { seriesId, analysisId } = await addStudy(library, await writeTinyScan(scratch()), 'A');
    const ids = { 'region, before the tables': analysisId };
    const fitAs = async (name, protocol) => (ids[name] = (await fit(library, seriesId, { protocol })).id);
    function outdatedBy(changes) {
      library.series.attach(seriesId, { blood, referenceTable, mask: null, ...changes });
      return Object.keys(ids).filter((name) => outdatedNoteOf(library, ids[name]));
    }
    expect(outdatedBy({ referenceTable: null })).toEqual([]);
    await fitAs('blood', { input: 'plasma', methods: ['logan'] });
    expect(outdatedBy({})).toEqual([]);
    await fitAs('blood, beside the table', { input: 'plasma', methods: ['logan'] });
    await fitAs('blood, with the table as instrument', { input: 'plasma', methods: ['logan', 'median'] });
    const ofBlood = Object.keys(ids).filter((name) => name.startsWith('blood'));
    await fitAs('region', { input: 'reference', methods: ['srtm'], reference: ['8', '47'] });
    await fitAs('table', { input: 'reference', methods: ['srtm'] });

    expect(outdatedBy({ blood: [] })).toEqual(ofBlood);
    expect(outdatedBy({ blood: [{ ...phantom.blood, parentFraction: null }] })).toEqual(ofBlood);
    expect(outdatedBy({ referenceTable: null })).toEqual(['blood, with the table as instrument', 'table']);
    expect(outdatedBy({ mask: { name: 'mask.nii', voxels: [0, 5] } })).toEqual(Object.keys(ids));
    expect(outdatedBy({})).toEqual([]);
  }));

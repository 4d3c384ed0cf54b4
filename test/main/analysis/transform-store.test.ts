import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { TransformStore } from '#main/analysis/prepare/transform-store';
import { shiftBy } from '#shared/imaging/pose';
import { STORED_TRANSFORMS, transformsFile } from '#shared/contract/stored/transforms';
import { scratchFolders } from '#test/support/files';

const newFolder = scratchFolders();
const FOUND = {
  affine: shiftBy([1.25, 0, -3]),
  record: { kind: 'anatomy', verdict: 'good', score: 0.9, faults: [] },
};
const inputs = (last = 3) => [{ mm: 2 }, Float32Array.of(1, 2, last)];

/** Whether a store that reads an earlier one's file, after `edit`, has to measure again. */
async function measuresAgain(asked, edit = (text) => text) {
  const path = join(newFolder(), 'transforms.json');
  const first = new TransformStore([path], async (content) => writeFileSync(path, edit(content)));
  await first.recall('rigid', inputs(), async () => FOUND);
  const measure = vi.fn(async () => FOUND);
  expect(await new TransformStore([path]).recall('rigid', asked, measure)).toEqual(FOUND);
  return measure.mock.calls.length > 0;
}

test('a transform serves the very same inputs, and no others', async () => {
  expect(await measuresAgain(inputs())).toBe(false);
  expect(await measuresAgain(inputs(3.0001))).toBe(true);
  expect(await measuresAgain([{ mm: 3 }, inputs()[1]])).toBe(true);
});

test.each([
  ['edited', (text) => text.replace('1.25', '7.25')],
  ['cut short', (text) => text.slice(0, 100)],
  ['of a later version', (text) => text.replace('"Version":1', '"Version":99')],
])('a file that is %s is passed over', async (_, edit) => {
  expect(await measuresAgain(inputs(), edit)).toBe(true);
});

test('the transform that has gone unused longest makes way, and a later run keeps the rest', async () => {
  const path = join(newFolder(), 'transforms.json');
  const measure = vi.fn(async () => FOUND);
  const store = new TransformStore([path], async (content) => writeFileSync(path, content));
  for (const asked of [...Array(24).keys(), 0, 24]) await store.recall('rigid', asked, measure);
  const later = new TransformStore([path]);
  await later.recall('rigid', 0, measure);
  expect(measure).toHaveBeenCalledTimes(25);
  expect(await later.file()).toBe(readFileSync(path, 'utf8'));
});

test('a file of version 1 is understood', () => {
  const text = readFileSync('test/fixtures/transforms-version-1.json', 'utf8');
  const entries = Object.entries(transformsFile.parse(JSON.parse(text)).Transforms);
  const kinds = entries.map(([key]) => key.split(' ')[0]);
  expect(new Set(kinds)).toEqual(new Set(Object.keys(STORED_TRANSFORMS)));
  entries.forEach(([, value], at) => expect(STORED_TRANSFORMS[kinds[at]].parse(value)).toEqual(value));
});

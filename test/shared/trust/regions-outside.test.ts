import { expect, test } from 'vitest';
import { alignmentFindings } from '#shared/trust/findings';
import { centredGrid } from '#test/support/heads';

const GRID = centredGrid([40, 20, 1], 2);
const rows = (count, first, length) =>
  Array.from({ length: count }, (_, row) => Uint32Array.of(40 * row + first, length));
const head = Uint32Array.from(rows(20, 0, 10).flatMap((row) => [...row]));

test('a label of the scalp raises no warning, where regions that lie off the head do', () => {
  const scalp = Uint32Array.of(40 * 15 + 5, 30);
  expect(alignmentFindings(head, [...rows(12, 0, 10), scalp], GRID)).toEqual([]);
  expect(alignmentFindings(head, rows(12, 4, 10), GRID)).toMatchObject([{ code: 'regions-outside' }]);
});

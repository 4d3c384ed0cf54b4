import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readParticipants } from '#main/formats/tables/participants';
import { cellsFor } from '#shared/comparison/participants';
import { scratchFolders } from '#test/support/files';

const folder = scratchFolders();

function read(text) {
  const path = join(folder(), 'participants.tsv');
  writeFileSync(path, text);
  return readParticipants(path);
}

test.each([
  ['as BIDS has it', 'participant_id\ttreatment\tage\nsub-01\tnone\t34.5\nsub-02\tdrug\tn/a\n'],
  [
    'from a spreadsheet',
    '\uFEFFOur study;;\r\n\r\nSubject;Treatment;Age (years)\r\n2;drug\r\n;;\r\n1;none;34,5\r\n',
  ],
])('a table %s', async (_, text) => {
  const table = await read(text);
  expect(cellsFor(table, 'age', ['sub-01', 'sub-02', 'sub-03'])).toEqual(['34.5', '', '']);
  expect(cellsFor(table, 'treatment', ['sub-01', 'sub-02'])).toEqual(['none', 'drug']);
});

test.each([
  ['participant_id\tage\nsub-01\t30\n01\t31\n', /row 3: "01" is there twice/],
  ['participant_id,age\nsub-01,34,5\n', /row 2: there are more cells than headings/],
  ['participant_id\tage\tage\nsub-01\t30\t31\n', /two columns "age"/],
  ['name\tage\nx\t30\n', /needs a column participant_id/],
])('%j is refused', (text, message) => expect(read(text)).rejects.toThrow(message));

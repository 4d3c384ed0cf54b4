import { participantKey, type Participants } from '#shared/comparison/participants';
import { InputError } from '#shared/contract/problem';
import { parseHeading } from './headings';
import { isMissing, isNumber, numbersOf } from './numbers';
import { readTable } from './read-table';
import { quoted, refuseRow, type Table } from './table';

/** In order of preference. */
const ID_KEYS = ['participantid', 'participant', 'subjectid', 'subject', 'sub', 'patientid', 'id'];

function idColumn(headings: readonly string[]): number {
  const keys = headings.map((text) => parseHeading(text).key);
  return ID_KEYS.map((key) => keys.indexOf(key)).find((at) => at >= 0) ?? -1;
}

/** Numbers get a decimal point. Those that could be read in two ways stay as written, and are refused only if used. */
function cellsAt(table: Table, column: number): string[] {
  const written = table.rows.map(({ cells }) => cells[column] ?? '');
  const hasNumbers = written.some(isNumber);
  // Among words, `none` is a category, as of a treatment.
  const cells = written.map((cell) => (isMissing(cell) && (hasNumbers || !/^none$/i.test(cell)) ? '' : cell));
  const rows = table.rows.map((row, at) => ({ ...row, cells: [isNumber(cells[at]) ? cells[at] : ''] }));
  try {
    const [numbers] = numbersOf({ ...table, rows }, [0]);
    return cells.map((cell, at) => (Number.isNaN(numbers[at]) ? cell : String(numbers[at])));
  } catch (error) {
    if (error instanceof InputError) return cells;
    throw error;
  }
}

/** A BIDS `participants.tsv`, or a spreadsheet like one: a row for each participant. */
export async function readParticipants(path: string): Promise<Participants> {
  const table = await readTable(path, {
    isHeader: (cells) => idColumn(cells) >= 0,
    needs: 'a column participant_id',
  });
  const { fileName, headings } = table;
  const twice = headings.find((heading, at) => heading && headings.indexOf(heading) !== at);
  if (twice) throw new InputError(`${fileName} has two columns ${quoted(twice)}. Keep one of them.`);

  const idAt = idColumn(headings);
  const seen = new Set<string>();
  const ids = table.rows.map((row) => {
    const id = row.cells[idAt] ?? '';
    if (row.cells.slice(headings.length).some(Boolean))
      refuseRow(table, row, 'there are more cells than headings');
    if (!id) refuseRow(table, row, `there is nothing under ${quoted(headings[idAt])}`);
    if (seen.has(participantKey(id)))
      refuseRow(table, row, `${quoted(id)} is there twice. Give each participant one row`);
    seen.add(participantKey(id));
    return id;
  });
  const columns = headings.flatMap((name, at) =>
    name && at !== idAt ? [{ name, cells: cellsAt(table, at) }] : [],
  );
  return { ids, columns };
}

import { InputError } from '../contract/problem';
import { listed } from '../text/format';

/** A `participants.tsv`. Numbers are written with a decimal point, and a missing value is empty. */
export interface Participants {
  ids: string[];
  columns: { name: string; cells: string[] }[];
}

export const NO_PARTICIPANTS: Participants = { ids: [], columns: [] };

/** `sub-007`, `007` and the `7` that a spreadsheet makes of it are one participant. */
export const participantKey = (id: string) =>
  id
    .trim()
    .toLowerCase()
    .replace(/^sub-/, '')
    .replace(/^0+(?=\d+$)/, '');

/** `Age (years)` answers to `age`. */
const headingKey = (heading: string) =>
  heading
    .replace(/\s*[[(].*$/, '')
    .toLowerCase()
    .replace(/[\s_-]+/g, '');

export function findColumn({ columns }: Participants, wanted: string) {
  return (
    columns.find(({ name }) => name === wanted) ??
    columns.find(({ name }) => headingKey(name) === headingKey(wanted))
  );
}

/** A column's cells for some participants. They are empty for one whom the table lacks. */
export function cellsFor(participants: Participants, wanted: string, ids: readonly string[]): string[] {
  const column = findColumn(participants, wanted);
  if (!column) {
    const names = participants.columns.map(({ name }) => name);
    const known = names.length ? `It has ${listed(names)}.` : 'There is none, or it has only their IDs.';
    throw new InputError(`The table of participants has no column "${wanted}". ${known}`);
  }
  const rows = new Map(participants.ids.map((id, row) => [participantKey(id), row]));
  return ids.map((id) => column.cells[rows.get(participantKey(id)) ?? -1]?.trim() ?? '');
}

/** Each cell in the first spelling of its category, so that `Control` and `control` are one. */
export function asCategories(cells: readonly string[]): string[] {
  const spellings = new Map<string, string>();
  for (const cell of cells) if (!spellings.has(cell.toLowerCase())) spellings.set(cell.toLowerCase(), cell);
  return cells.map((cell) => spellings.get(cell.toLowerCase())!);
}

/** NaN for an empty cell. Null for a column of categories. One slip must not turn ages into categories. */
export function asNumbers(name: string, cells: readonly string[]): number[] | null {
  const filled = cells.filter(Boolean);
  const notNumber = filled.find((cell) => !Number.isFinite(Number(cell)));
  if (notNumber === undefined) return cells.map((cell) => (cell ? Number(cell) : NaN));
  if (filled.filter((cell) => /^[-+]?[.,]?\d/.test(cell)).length < filled.length / 2) return null;
  throw new InputError(
    `"${notNumber}" under "${name}" is not a number. Correct it, or write n/a. If the column holds categories, start each with a letter.`,
  );
}

import { parseHeading } from './headings';
import { isMissing } from './numbers';
import { quoted, readTable, refuseRow } from './table';

/** In order of preference: `label` may head either the numbers or the names. */
const NUMBER_KEYS = ['index', 'id', 'labelid', 'number', 'value', 'label'];
const NAME_KEYS = ['name', 'labelname', 'region', 'structure', 'label'];

function labelColumns(headings: string[]): [number, number] | null {
  const keys = headings.map((text) => parseHeading(text).key);
  const first = (wanted: string[]) => wanted.map((key) => keys.indexOf(key)).find((index) => index >= 0);
  const [number, name] = [first(NUMBER_KEYS), first(NAME_KEYS)];
  return number === undefined || name === undefined || number === name ? null : [number, name];
}

/** The name of each label number, from a BIDS `_dseg.tsv`. */
export async function readLabelNames(path: string): Promise<Map<number, string>> {
  const table = await readTable(path, {
    isHeader: (cells) => labelColumns(cells) !== null,
    needs: 'the columns index and name',
  });
  const [numberAt, nameAt] = labelColumns(table.headings)!;
  const names = new Map<number, string>();
  for (const row of table.rows) {
    const [number, name] = [row.cells[numberAt] ?? '', row.cells[nameAt] ?? ''];
    if (row.cells.slice(table.headings.length).some(Boolean)) {
      refuseRow(table, row, 'there are more cells than headings');
    }
    if (!/^[+-]?\d+([.,]0{1,2})?$/.test(number))
      refuseRow(table, row, `${quoted(number)} is not a label number`);
    const label = parseInt(number);
    if (names.has(label) && names.get(label) !== name) refuseRow(table, row, `label ${label} has two names`);
    if (!isMissing(name)) names.set(label, name);
  }
  return names;
}

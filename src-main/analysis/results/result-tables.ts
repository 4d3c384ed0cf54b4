// Reads back the tables that a fit wrote. They may have been through a spreadsheet since.
import type { RegionRow } from '#shared/comparison/fitted-result';
import { isMissing, isNumber, numbersOf } from '#main/formats/tables/numbers';
import { readTable } from '#main/formats/tables/read-table';
import { quoted, refuseRow, type Table } from '#main/formats/tables/table';

const columnOf = (headings: readonly string[], wanted: string) =>
  headings.findIndex((heading) => heading.toLowerCase() === wanted);

async function readWithColumns(path: string, wanted: string[]): Promise<Table> {
  const table = await readTable(path, {
    isHeader: (cells) => wanted.every((heading) => columnOf(cells, heading) >= 0),
    needs: `the columns ${wanted.join(' and ')}`,
  });
  const short = table.rows.find(({ cells }) => cells.length < table.headings.length);
  if (short) refuseRow(table, short, 'there are fewer cells than headings');
  return table;
}

/** As `status` does. One word among numbers is a fault, and is refused. */
function holdsWords({ rows }: Table, column: number): boolean {
  const filled = rows.map(({ cells }) => cells[column]).filter((cell) => !isMissing(cell));
  return filled.length > 0 && !filled.some(isNumber);
}

/** A `kinpar.tsv`, or what `fit-tacs` printed, by method. */
export async function readRegionRows(path: string): Promise<Map<string, RegionRow[]>> {
  const table = await readWithColumns(path, ['name', 'method']);
  const { headings } = table;
  const numeric = [...headings.keys()].filter(
    (at) => at !== columnOf(headings, 'name') && !holdsWords(table, at),
  );
  const columns = numbersOf(table, numeric);
  const byMethod = new Map<string, Map<string, RegionRow>>();
  table.rows.forEach((row, at) => {
    const name = row.cells[columnOf(headings, 'name')];
    const methodId = row.cells[columnOf(headings, 'method')].toLowerCase();
    const rows = byMethod.get(methodId) ?? new Map<string, RegionRow>();
    if (rows.has(name)) refuseRow(table, row, `${quoted(name)} is there twice`);
    const values = Object.fromEntries(numeric.map((column, index) => [headings[column], columns[index][at]]));
    const status = row.cells[columnOf(headings, 'status')];
    byMethod.set(methodId, rows.set(name, { name, status, values }));
  });
  return new Map([...byMethod].map(([methodId, rows]) => [methodId, [...rows.values()]]));
}

/** From a `desc-motion_timeseries.tsv`. */
export async function readLargestDisplacementMm(path: string): Promise<number> {
  const table = await readWithColumns(path, ['frame', 'displacement']);
  const [displacements] = numbersOf(table, [columnOf(table.headings, 'displacement')]);
  return Math.max(0, ...displacements.filter(Number.isFinite));
}

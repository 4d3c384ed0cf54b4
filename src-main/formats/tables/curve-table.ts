import type { Acquisition } from '#shared/contract/acquisition';
import { InputError, type Problem } from '#shared/contract/problem';
import type { CurveTable } from '#shared/contract/scan';
import { listed } from '#shared/text/format';
import { unitFactor } from '#shared/acquisition/units';
import { parseSidecar } from '../nifti/sidecar';
import { END, isFractionUnit, parseHeading, secondsPer, START, type Heading } from './headings';
import {
  agreedUnit,
  anyOf,
  cellsOf,
  findColumn,
  readMeasurements,
  titleOf,
  toSeconds,
  valuesOf,
  type Column,
  type Measurements,
} from './measurements';
import { countsRows, isMissing, isNumber } from './numbers';
import { quoted } from './table';

const DURATION = /^(frame)?(duration|dur|length)s?$/;
/** Columns of numbers that are not regions. */
const BOOKKEEPING = anyOf(
  /^(frames?(no|nr|num|number|index|id)?|index|id|(subject|scan|session|study)(id|no|nr|number)?|weights?)$/,
  /^((frame|t)?mid(frame|point)?|.*times?(mid)?|decay.*(factor|correction)|deadtime.*|scatterfraction)$/,
  /^((total)?(prompts|randoms|trues|singles)|volume|n?voxels|framewisedisplacement)$/,
);
/** The scatter of a region, as in `putamen_sd`. */
const SCATTER = /(^|[\s_.([-])(sd|std|stdev|stddev|sem)[)\]]?$/i;
const KNOWN = anyOf(START, END, DURATION, BOOKKEEPING);
/** Of the rounding in a table's times. */
const TOLERANCE_SEC = 0.5;
/** In fewer rows, a curve could count 1, 2, 3 by chance. */
const FEWEST_COUNTED_ROWS = 6;

const namesRegion = ({ key, name, unit }: Heading) =>
  !KNOWN.test(key) && !SCATTER.test(name) && !secondsPer(unit ?? '') && !isFractionUnit(unit);

/** Whether a column of activities under this heading is read as a region of exactly that name. */
export function isRegionHeading(text: string): boolean {
  const heading = parseHeading(text, KNOWN);
  return namesRegion(heading) && heading.unit === null;
}

function isRegion(table: Measurements, column: Column): boolean {
  const cells = cellsOf(table, column);
  // R and pandas write row numbers in a first column without a heading.
  if (!column.name && !column.index) return false;
  if (!namesRegion(column) || (cells.length >= FEWEST_COUNTED_ROWS && countsRows(cells))) return false;
  // A column of words, such as a subject's id, is left out; an empty region is not.
  return (
    cells.some(isNumber) || (!!column.name && cells.every((cell) => isMissing(cell) || cell.startsWith('#')))
  );
}

function regionColumns(table: Measurements): Column[] {
  const regions = table.columns.filter((column) => isRegion(table, column));
  if (!regions.length) throw new InputError(`${table.fileName} has no column of regional values.`);
  const names = new Set<string>();
  for (const { name, index } of regions) {
    if (!name) throw new InputError(`${table.fileName}: column ${index + 1} has values but no heading.`);
    if (names.has(name)) throw new InputError(`${table.fileName} has two columns named ${quoted(name)}.`);
    names.add(name);
  }
  return regions;
}

function unusedColumnNotes(table: Measurements, used: Column[]): Problem[] {
  const usedIndices = new Set(used.map(({ index }) => index));
  const unused = table.columns.filter(({ index, name }) => name && !usedIndices.has(index));
  const titles = listed(unused.map((column) => quoted(titleOf(table, column))));
  const message = `In ${table.fileName}, these columns are not taken for regions: ${titles}.`;
  return unused.length ? [{ severity: 'note', code: 'columns-unused', message }] : [];
}

/** Fits of such curves are corrected too, which nothing else in them would show. */
function correctionNotes({ sidecar, fileName }: Measurements): Problem[] {
  const message = `The curves in ${fileName} were corrected for partial volume, and so are their fits.`;
  return 'PartialVolumeCorrection' in sidecar
    ? [{ severity: 'note', code: 'curves-corrected', message }]
    : [];
}

/** A table counts from the injection, and is decay-corrected to it, unless its .json says otherwise. */
function withDefaults(stated: Acquisition): Acquisition {
  const { decay, decayConflict, whyMissing } = stated;
  const injectionSec = stated.injectionSec ?? (whyMissing?.injection ? null : 0);
  const isDeclared = decay === 'none' || (typeof decay?.correctedToSec === 'number' && !decay.inferredFrom);
  if (isDeclared || decayConflict || whyMissing?.decay) return { ...stated, injectionSec };
  return { ...stated, injectionSec, decay: { correctedToSec: injectionSec, inferredFrom: 'injection' } };
}

/** All columns in the unit of the first that declares one. */
function inOneUnit(table: Measurements, regions: Column[], values: number[][], tableUnit: string | null) {
  const units = regions.map(({ name, unit }) => agreedUnit(table, name, unit, tableUnit));
  const unit = units.find(Boolean) ?? null;
  const columns = regions.map(({ name }, i) => {
    const own = units[i];
    const factor = unit && own ? unitFactor(own, unit) : 1;
    if (!factor)
      throw new InputError(`${table.fileName}: ${quoted(name)} is in ${own}, and others in ${unit}.`);
    return { name, values: values[i].map((value) => value * factor) };
  });
  return { unit, columns };
}

/** Regional curves, as BIDS, PMOD (`.tac`) and spreadsheets save them. Timing is reported, not checked. */
export async function readCurveTable(path: string): Promise<CurveTable> {
  const table = await readMeasurements(path, {
    known: KNOWN,
    isHeader: (keys) =>
      keys.some((key) => START.test(key)) && keys.some((key) => END.test(key) || DURATION.test(key)),
    needs: 'the columns frame_start and frame_end (or duration), in seconds, and a column for each region',
  });
  const start = findColumn(table, START)!;
  const end = findColumn(table, END);
  const duration = findColumn(table, DURATION);
  // PMOD puts the unit of the activity after "end".
  const pmodUnit = end?.unit && !secondsPer(end.unit) ? end.unit : null;
  const spans = [end && { ...end, unit: pmodUnit ? null : end.unit }, duration].filter((span) => !!span);
  const times = [start, ...spans];
  const timeUnit = times.find(({ unit }) => unit)?.unit ?? null;

  const regions = regionColumns(table);
  const values = valuesOf(table, [...times, ...regions]);
  const [startSec, ...spanSec] = times.map((column, i) =>
    toSeconds(table, { ...column, unit: column.unit ?? timeUnit }, values[i]),
  );
  const durationSec = end ? spanSec[0].map((endSec, i) => endSec - startSec[i]) : spanSec[0];
  const clash =
    spanSec[1]?.findIndex((seconds, i) => Math.abs(seconds - durationSec[i]) > TOLERANCE_SEC) ?? -1;
  if (clash >= 0) {
    throw new InputError(
      `${table.fileName}, row ${table.rows[clash].number}: the start, end and duration disagree.`,
    );
  }

  const frames = { FrameTimesStart: startSec, FrameDuration: durationSec };
  // A moment of correction says that there was one.
  const implied = 'ImageDecayCorrectionTime' in table.sidecar && { ImageDecayCorrected: true };
  const stated = parseSidecar(
    { ...implied, ...table.sidecar, ...frames },
    table.sidecarName,
    startSec.length,
  );
  const tableUnit = agreedUnit(table, 'the curves', pmodUnit, stated.unit);
  const { unit, columns } = inOneUnit(table, regions, values.slice(times.length), tableUnit);
  const remarks = [
    ...(stated.remarks ?? []),
    ...unusedColumnNotes(table, [...times, ...regions]),
    ...correctionNotes(table),
  ];
  return {
    acquisition: withDefaults({ ...stated, unit, remarks }),
    columns,
    statesInjection: stated.injectionSec !== null,
    source: { fileName: table.fileName, rows: table.rows.map(({ number }) => number) },
  };
}

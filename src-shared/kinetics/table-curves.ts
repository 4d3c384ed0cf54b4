import { InputError, type Problem } from '../contract/problem';
import type { Protocol } from '../contract/protocol';
import type { RegionCurve } from '../contract/results';
import type { CurveTable } from '../contract/study';
import { ROUNDING_SEC } from './frame-checks';
import type { Frames } from './frames';
import { selectRegions } from './region-names';
import { applyCorrections, checkAcquisition, resolveTiming, type Timing } from './timing';
import { unitFactor } from './units';

/** A table's columns over the fitted frames, decay-corrected to injection. */
export const curvesOf = ({ columns }: CurveTable, { frameIndices, decayScale }: Timing): RegionCurve[] =>
  columns.map(({ name, values }) => ({
    name,
    voxelCount: null,
    values: frameIndices.map((index, at) => values[index] * decayScale[at]),
  }));

/** For each wanted frame, the one of `own` at the same time, or −1. */
function matchingFrames(wanted: Frames, own: Frames): number[] {
  const near = (a: number, b: number) => Math.abs(a - b) * 60 <= ROUNDING_SEC;
  return wanted.startMin.map((start, i) =>
    own.startMin.findIndex(
      (ownStart, row) => near(ownStart, start) && near(own.endMin[row], wanted.endMin[i]),
    ),
  );
}

/** A table that states no injection is on the scan's clock or, failing that, counts from the injection. */
function alignedTiming(
  { acquisition, statesInjection }: CurveTable,
  study: Timing,
  { excludeFrames: excluded, endMin }: Protocol,
) {
  const rowCount = acquisition.startSec.length;
  const stated = {
    ...acquisition,
    halfLifeSec: acquisition.halfLifeSec ?? (study.halfLifeMin && 60 * study.halfLifeMin),
  };
  for (const corrections of statesInjection ? [{}] : [{ injectionSec: study.injectionSec }, {}]) {
    // The scan's excluded frames may be the table's faulty rows too.
    for (const excludeFrames of [[], excluded]) {
      const problems = checkAcquisition(applyCorrections(stated, corrections), rowCount, {
        excludeFrames,
        endMin,
      });
      if (problems.some(({ severity }) => severity === 'error')) continue;
      const timing = resolveTiming(stated, rowCount, { excludeFrames, endMin, corrections });
      const rows = matchingFrames(study.frames, timing.frames);
      if (!rows.includes(-1)) return { timing, rows };
    }
  }
  // A fault of the table's own is the better message.
  resolveTiming(stated, rowCount, { excludeFrames: [], endMin: null, corrections: {} });
  throw new InputError(
    `The reference curve's ${rowCount} frames do not match the times of the scan's ${study.frameIndices.length}.`,
  );
}

/** The column `reference` of a table, on a study's frames and in its unit. */
export function referenceFromTable(
  table: CurveTable,
  study: Timing,
  protocol: Protocol,
): { values: number[]; problems: Problem[] } {
  const columns = table.columns.length === 1 ? table.columns : selectRegions(table.columns, ['reference']);
  const { unit, decay } = table.acquisition;
  const factor = unit && study.unit ? unitFactor(unit, study.unit) : 1;
  if (!factor) throw new InputError(`The reference curve is in ${unit}, and the scan in ${study.unit}.`);
  const { timing, rows } = alignedTiming(table, study, protocol);
  if (study.decayDoubt) throw new InputError(study.decayDoubt);
  if (timing.decayDoubt) throw new InputError(`For the reference curve: ${timing.decayDoubt}`);

  const [{ values }] = curvesOf({ ...table, columns }, timing);
  const message =
    'The scan is not decay-corrected, and the reference curve is taken to be. If it was measured on this scan, put "ImageDecayCorrected": false in a .json of its name.';
  const doubtful = study.storedUncorrected && decay !== 'none' && decay?.inferredFrom;
  return {
    values: rows.map((row) => values[row] * factor),
    problems: doubtful ? [{ severity: 'warning', code: 'reference-decay-assumed', message }] : [],
  };
}

import type { BloodRecording } from '../contract/blood';
import { InputError } from '../contract/problem';
import type { Protocol } from '../contract/protocol';
import type { Plan, RegionCurve } from '../contract/results';
import type { CurveTable } from '../contract/study';
import { listed } from '../format';
import { referenceFindings, scanLengthFindings } from '../trust/findings';
import { givenChoice, type HighBinding } from './choices';
import { ROUNDING_SEC } from './frame-checks';
import type { Frames } from './frames';
import { lateWeights } from './methods/uptake';
import { makePlan, requirementsOf } from './plan';
import { selectRegions } from './region-names';
import { checkAcquisition, resolveTiming, type Timing } from './timing';
import { unitFactor } from './units';
import { meanOfVectors, product, sum } from './vectors';

const curvesOf = ({ columns }: CurveTable, { frameIndices, decayScale }: Timing): RegionCurve[] =>
  columns.map(({ name, values }) => ({
    name,
    voxelCount: null,
    values: frameIndices.map((index, at) => values[index] * decayScale[at]),
  }));

/** The high-binding curve where the user names its regions. */
export const namedHighBinding = (curves: RegionCurve[], mean: number[]): HighBinding => ({
  curves,
  mean,
  choice: givenChoice('highBinding', 'High-binding curve', listed(curves.map(({ name }) => name)), ''),
});

function highestLateUptake(curves: RegionCurve[], frames: Frames): HighBinding {
  const uptake = ({ values }: RegionCurve) => sum(product(values, lateWeights(frames)));
  const highest = curves.reduce((best, curve) => (uptake(curve) > uptake(best) ? curve : best));
  const found = namedHighBinding([highest], highest.values);
  const evidence = 'The column with the highest uptake over the last third of the scan.';
  return { ...found, choice: { ...found.choice, automatic: true, evidence } };
}

/**
 * The column `reference` of a table, on a study's frames and in its unit. The table's times may be on the
 * study's clock, or count from the table's own injection, as those that Voxkin writes do.
 */
export function referenceFromTable(table: CurveTable, study: Timing, protocol: Protocol): number[] {
  const columns = table.columns.length === 1 ? table.columns : selectRegions(table.columns, ['reference']);
  const rowCount = table.acquisition.startSec.length;
  const { unit } = table.acquisition;
  const factor = unit && study.unit ? unitFactor(unit, study.unit) : 1;
  if (!factor) throw new InputError(`The reference curve is in ${unit}, and the scan in ${study.unit}.`);
  const halfLifeSec = table.acquisition.halfLifeSec ?? (study.halfLifeMin && 60 * study.halfLifeMin);
  const near = (a: number, b: number) => Math.abs(a - b) * 60 <= ROUNDING_SEC;

  for (const injectionSec of [study.injectionSec, table.acquisition.injectionSec]) {
    for (const excludeFrames of [[], protocol.excludeFrames]) {
      const [acquisition, selection] = [
        { ...table.acquisition, injectionSec, halfLifeSec },
        { excludeFrames, endMin: protocol.endMin },
      ];
      if (checkAcquisition(acquisition, rowCount, selection).some(({ severity }) => severity === 'error'))
        continue;
      const own = resolveTiming(acquisition, rowCount, { ...selection, corrections: {} });
      const rows = study.frames.startMin.map((start, i) =>
        own.frames.startMin.findIndex(
          (ownStart, row) => near(ownStart, start) && near(own.frames.endMin[row], study.frames.endMin[i]),
        ),
      );
      if (rows.includes(-1)) continue;
      const [{ values }] = curvesOf({ ...table, columns }, own);
      return rows.map((row) => values[row] * factor);
    }
  }
  // A fault of the table's own is the better message.
  resolveTiming({ ...table.acquisition, halfLifeSec }, rowCount, {
    excludeFrames: [],
    endMin: null,
    corrections: {},
  });
  throw new InputError(
    `The reference curve's ${rowCount} frames do not match the times of the scan's ${study.frameIndices.length}.`,
  );
}

/** The plan for fitting a table's columns. */
export function planForTable(
  table: CurveTable,
  inputs: { blood: readonly BloodRecording[]; referenceTable?: CurveTable },
  protocol: Protocol,
): Plan {
  const timing = resolveTiming(table.acquisition, table.acquisition.startSec.length, protocol);
  const regionCurves = curvesOf(table, timing);
  const meanOf = (curves: RegionCurve[]) => meanOfVectors(curves.map(({ values }) => values));
  const referenceCurves = selectRegions(regionCurves, protocol.reference);
  const reference = inputs.referenceTable
    ? referenceFromTable(inputs.referenceTable, timing, protocol)
    : referenceCurves.length
      ? meanOf(referenceCurves)
      : null;
  const needed = requirementsOf(protocol, { reference: !!reference, plasma: inputs.blood.length > 0 });

  const complete = regionCurves.filter(({ values }) => values.every(Number.isFinite));
  if (!complete.length)
    throw new InputError(
      'Every column of the table has an empty cell. Leave those frames out with --exclude-frames.',
    );
  const named = selectRegions(regionCurves, protocol.highBinding);
  const targets = complete.filter((curve) => !referenceCurves.includes(curve));
  const highBinding = named.length
    ? namedHighBinding(named, meanOf(named))
    : highestLateUptake(targets.length ? targets : complete, timing.frames);
  const plan = makePlan(needed, {
    timing,
    reference,
    blood: inputs.blood,
    meanCurve: meanOf(complete),
    highBinding: needed.highBinding ? highBinding : null,
    regionCurves,
  });
  plan.problems.push(...referenceFindings(plan, null), ...scanLengthFindings(plan, highBinding.mean));
  return plan;
}

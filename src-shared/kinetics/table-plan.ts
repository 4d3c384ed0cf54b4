import type { BloodRecording } from '../contract/blood';
import { InputError } from '../contract/problem';
import type { Protocol } from '../contract/protocol';
import type { Plan, RegionCurve } from '../contract/results';
import type { CurveTable } from '../contract/study';
import { listed } from '../format';
import { referenceFindings, scanLengthFindings } from '../trust/findings';
import { givenChoice, type HighBinding } from './choices';
import { refuseBlankFrames } from './frame-checks';
import type { Frames } from './frames';
import { lateWeights } from './methods/uptake';
import { makePlan, requirementsOf } from './plan';
import { selectRegions } from './region-names';
import { curvesOf, referenceFromTable } from './table-curves';
import { resolveTiming } from './timing';
import { meanOfVectors, product, sum } from './vectors';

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
  const fromTable = inputs.referenceTable && referenceFromTable(inputs.referenceTable, timing, protocol);
  const reference = fromTable?.values ?? (referenceCurves.length ? meanOf(referenceCurves) : null);
  const needed = requirementsOf(protocol, { reference: !!reference, plasma: inputs.blood.length > 0 });

  const complete = regionCurves.filter(({ values }) => values.every(Number.isFinite));
  if (!complete.length)
    throw new InputError(
      'Every column of the table has an empty cell. Leave those frames out with --exclude-frames.',
    );
  refuseBlankFrames(meanOf(complete), timing.frameIndices);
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
  plan.problems.push(
    ...(fromTable?.problems ?? []),
    ...referenceFindings(plan, null),
    ...scanLengthFindings(plan, highBinding.mean),
  );
  return plan;
}

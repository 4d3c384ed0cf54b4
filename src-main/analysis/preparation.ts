import type { BloodRecording } from '#shared/contract/blood';
import { InputError } from '#shared/contract/problem';
import type { Protocol } from '#shared/contract/protocol';
import type { Choice, Plan, RegionCurve } from '#shared/contract/results';
import type { CurveTable, Region } from '#shared/contract/study';
import { counted, percent } from '#shared/format';
import { voxelVolumeMl, type Grid } from '#shared/imaging/grid';
import { MASK } from '#shared/imaging/mask';
import { countVoxels, unionOfSets, wholeGrid, type VoxelSet } from '#shared/imaging/voxel-set';
import { givenChoice, type HighBinding } from '#shared/kinetics/choices';
import { makePlan, requirementsOf } from '#shared/kinetics/plan';
import { selectRegions } from '#shared/kinetics/region-names';
import { referenceFromTable } from '#shared/kinetics/table-curves';
import { namedHighBinding } from '#shared/kinetics/table-plan';
import type { Timing } from '#shared/kinetics/timing';
import {
  alignmentFindings,
  motionFindings,
  referenceFindings,
  scanLengthFindings,
} from '#shared/trust/findings';
import type { JobOptions } from '#main/formats/source';
import { HIGH_BINDING_SHARE, type Survey } from './survey';

/** What belongs to one study, beside its voxels. */
export interface AnalysisInputs {
  regions: readonly Region[];
  blood?: readonly BloodRecording[];
  /** A table with the column `reference`, used where the protocol names no reference region. */
  referenceTable?: CurveTable;
  /** Replaces the protocol's `mask`. */
  mask?: VoxelSet;
}

export interface Prepared {
  plan: Plan;
  mask: VoxelSet;
}

const voxelsOf = (regions: readonly Region[]) => regions.map(({ voxels }) => voxels);

function chooseMask(head: VoxelSet, grid: Grid, inputs: AnalysisInputs, protocol: Protocol) {
  const automatic = !inputs.mask && protocol.mask === 'auto';
  const mask = automatic
    ? unionOfSets([head, ...voxelsOf(inputs.regions)], grid)
    : (inputs.mask ?? wholeGrid(grid));
  if (!mask.length)
    throw new InputError('The mask is empty: the scan shows no activity above its background.');
  const evidence = automatic
    ? `Where the smoothed mean image exceeds ${percent(MASK.fraction)} of its ${100 * MASK.percentile}th percentile, with holes filled and every region added.`
    : inputs.mask
      ? 'Given as an image.'
      : 'The whole image.';
  const choice: Choice = { ...givenChoice('mask', 'Mask', countVoxels(mask), 'voxels'), automatic, evidence };
  return { mask, choice };
}

async function namedCurves(
  survey: Survey,
  regions: readonly Region[],
  job: JobOptions,
): Promise<RegionCurve[]> {
  const curves = await survey.curves(voxelsOf(regions), job);
  return regions.map(({ name }, at) => ({ name, ...curves[at] }));
}

async function findHighBinding(
  survey: Survey,
  named: Region[],
  mask: VoxelSet,
  job: JobOptions,
): Promise<HighBinding> {
  const voxels = named.length
    ? unionOfSets(voxelsOf(named), survey.stack.grid)
    : await survey.highestLateUptake(mask, job);
  const [mean] = await survey.curves([voxels], job);
  if (named.length) return namedHighBinding(await namedCurves(survey, named, job), mean.values);
  const found = namedHighBinding([{ name: counted(mean.voxelCount, 'voxel'), ...mean }], mean.values);
  const evidence = `The ${percent(HIGH_BINDING_SHARE)} of the mask with the highest smoothed uptake over the last third of the scan.`;
  return { ...found, choice: { ...found.choice, automatic: true, evidence } };
}

/** Matches a protocol to a study's inputs. It reads no voxel. */
export function resolveRegions(inputs: AnalysisInputs, protocol: Protocol, timing: Timing, grid: Grid) {
  const { regions, referenceTable, blood = [] } = inputs;
  const [referenceRegions, highBindingRegions] = [protocol.reference, protocol.highBinding].map((names) =>
    selectRegions(regions, names),
  );
  const referenceVoxels = referenceRegions.length ? unionOfSets(voxelsOf(referenceRegions), grid) : null;
  if (referenceVoxels?.length === 0) throw new InputError('The reference region is empty.');
  const fromTable =
    !referenceVoxels && referenceTable ? referenceFromTable(referenceTable, timing, protocol) : null;
  const needed = requirementsOf(protocol, {
    reference: !!(referenceVoxels ?? fromTable),
    plasma: blood.length > 0,
  });
  return { needed, referenceVoxels, fromTable, highBindingRegions };
}

/** Measures the curves that a protocol calls for, and makes the plan from them. */
export async function prepare(
  survey: Survey,
  timing: Timing,
  inputs: AnalysisInputs,
  protocol: Protocol,
  job: JobOptions,
): Promise<Prepared> {
  const { grid } = survey.stack;
  const { regions, blood = [] } = inputs;
  const { needed, referenceVoxels, fromTable, highBindingRegions } = resolveRegions(
    inputs,
    protocol,
    timing,
    grid,
  );
  const sets = [...voxelsOf(regions), ...(referenceVoxels ? [referenceVoxels] : [])];
  const { head, displacementMm, hottestShape } = await survey.overview(sets, job);
  const { mask, choice } = chooseMask(head, grid, inputs, protocol);
  const curveOf = async (set: VoxelSet) => (await survey.curves([set], job))[0].values;
  const plan = makePlan(needed, {
    timing,
    blood,
    regionCurves: await namedCurves(survey, regions, job),
    reference: referenceVoxels ? await curveOf(referenceVoxels) : (fromTable?.values ?? null),
    meanCurve: needed.meanCurve ? await curveOf(mask) : null,
    highBinding: needed.highBinding ? await findHighBinding(survey, highBindingRegions, mask, job) : null,
  });
  plan.choices.unshift(choice);
  plan.problems.push(
    ...(fromTable?.problems ?? []),
    ...alignmentFindings(head, voxelsOf(regions), grid),
    ...motionFindings(plan, displacementMm),
    ...referenceFindings(plan, referenceVoxels && countVoxels(referenceVoxels) * voxelVolumeMl(grid)),
    ...scanLengthFindings(plan, plan.highBindingCurve ?? hottestShape),
  );
  return { plan, mask };
}

import { meanAndSd } from '../numerics/statistics';
import { FEWEST_IN_GROUP, type GroupDesign } from './group-design';
import { NO_INTERVAL } from './interval';
import { contrastsOf, type Contrast } from './linear-model';
import { benjaminiHochberg, holm } from './multiple-tests';

/** One region's value for each participant, or for each scan. NaN where there is none. */
export interface RegionValues {
  name: string;
  values: number[];
}

export interface GroupComparison extends Contrast {
  region: string;
  group: string;
  control: string;
  /** Of the two groups together. */
  count: number;
  /** `pStrict`, adjusted over every region and group. */
  pHolm: number;
  pFdr: number;
}

const NOT_TESTED: Contrast = { difference: NO_INTERVAL, t: NaN, degrees: NaN, p: NaN, pStrict: NaN };
/** As a share of a typical value. A reference region's own value varies by about this, from rounding alone. */
const ROUNDING = 1e-5;

/** Tells whether some values differ by more than rounding, on the scale of all regions' values. */
export function variationTest(regions: readonly RegionValues[]): (values: readonly number[]) => boolean {
  const sizes = regions.flatMap(({ values }) => values.filter(Number.isFinite).map(Math.abs));
  const least = ROUNDING * meanAndSd(sizes).mean;
  return (values) => meanAndSd(values.filter(Number.isFinite)).sd > least;
}

/** One region's contrasts, among the participants who have a value there. */
function compareIn(
  { name, values }: RegionValues,
  design: GroupDesign,
  equalVariances: boolean,
  isTestable: boolean,
) {
  const present = [...design.members.keys()].filter((row) => Number.isFinite(values[design.members[row]]));
  const sizes = design.names.map((_, group) => present.filter((row) => design.groups[row] === group).length);
  const kept = [...sizes.keys()].filter((group) => sizes[group] >= FEWEST_IN_GROUP);
  const rows = present.filter((row) => kept.includes(design.groups[row]));
  const own = {
    groups: rows.map((row) => kept.indexOf(design.groups[row])),
    groupCount: kept.length,
    covariates: design.covariates.map((column) => rows.map((row) => column[row])),
  };
  const observed = rows.map((row) => values[design.members[row]]);
  const contrasts = isTestable && kept[0] === 0 ? contrastsOf(observed, own, equalVariances) : null;
  return design.names.slice(1).map((group, at) => ({
    region: name,
    group,
    control: design.names[0],
    count: sizes[0] + sizes[at + 1],
    ...(contrasts?.[kept.indexOf(at + 1) - 1] ?? NOT_TESTED),
  }));
}

/** Each group against the control, in each region. */
export function compareGroups(
  regions: readonly RegionValues[],
  design: GroupDesign,
  equalVariances: boolean,
): GroupComparison[] {
  const varies = variationTest(regions);
  const tests = regions.flatMap((region) => compareIn(region, design, equalVariances, varies(region.values)));
  const pValues = tests.map(({ pStrict }) => pStrict);
  const pHolm = holm(pValues);
  const pFdr = benjaminiHochberg(pValues);
  return tests.map((test, at) => ({ ...test, pHolm: pHolm[at], pFdr: pFdr[at] }));
}

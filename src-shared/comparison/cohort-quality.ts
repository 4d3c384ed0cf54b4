// Which scans of a cohort stand out from the rest, and so deserve a look.
import type { SampledCurve } from '../acquisition/frames';
import { twoSidedP } from '../numerics/distributions';
import { meanAndSd, medianOf, robustSd, sortedFinite } from '../numerics/statistics';
import { sum } from '../numerics/vectors';
import type { FittedResult } from './fitted-result';
import { variationTest, type RegionValues } from './group-comparisons';

export const CHECKS = ['motion', 'registration', 'input', 'value'] as const;
export type Check = (typeof CHECKS)[number];

export interface ScanQuality {
  /** NaN for what is not known. */
  measured: Record<Check, number>;
  /** The region in which the scan lies furthest from its group. */
  furthestRegion: string | null;
  outliers: Check[];
}

/** Iglewicz and Hoaglin's limit, in robust SDs from the median. */
const OUTLYING_Z = 3.5;
const SD_PER_MAD = 1.4826;
/** Fewer scans say too little of what is usual. */
export const FEWEST_FOR_OUTLIERS = 5;
/** In a cohort that is very alike, a scan can stand out by an amount that does not matter. */
const HARMLESS = { motionMm: 2, inputPercent: 5, valueSds: OUTLYING_Z, score: 0.7 };
/** Motion that deserves a look even if the whole cohort moved. */
const LARGE_MOTION_MM = 10;
/** The chance that a sound scan lies so far from the others in any region. */
const OUTLYING_P = 0.01;
const INPUT_PARTS = 10;
const STEPS_IN_PART = 60;

/** Whether each value lies far above the others, by their median and median absolute deviation. */
function areFarAbove(values: readonly number[]): boolean[] {
  const centre = medianOf(values);
  const spread = SD_PER_MAD * medianOf(values.map((value) => Math.abs(value - centre)));
  const areEnough = values.filter(Number.isFinite).length >= FEWEST_FOR_OUTLIERS;
  return values.map((value) => areEnough && value - centre > OUTLYING_Z * spread);
}

function valueAt({ timeMin, values }: SampledCurve, min: number): number {
  const next = Math.max(
    1,
    timeMin.findIndex((time) => time >= min),
  );
  const share = (min - timeMin[next - 1]) / (timeMin[next] - timeMin[next - 1]);
  return values[next - 1] + share * (values[next] - values[next - 1]);
}

/** The shares of a curve's area in parts of a span that lengthen with time, as frames do. Dose and unit cancel. */
function shapeOf(curve: SampledCurve, fromMin: number, toMin: number): number[] {
  const timeAt = (step: number) => fromMin + (toMin - fromMin) * (step / (INPUT_PARTS * STEPS_IN_PART)) ** 2;
  const areas = new Array<number>(INPUT_PARTS).fill(0);
  for (let step = 0; step < INPUT_PARTS * STEPS_IN_PART; step++)
    areas[Math.floor(step / STEPS_IN_PART)] +=
      valueAt(curve, timeAt(step + 0.5)) * (timeAt(step + 1) - timeAt(step));
  return areas.map((area) => area / sum(areas));
}

/** The per cent of each curve's area that would have to move to give it the cohort's median shape. */
function inputDistances(curves: readonly (SampledCurve | null)[]): number[] {
  const usable = curves.filter((curve) => curve !== null).filter(({ timeMin }) => timeMin.length > 2);
  const fromMin = Math.max(...usable.map(({ timeMin }) => timeMin[0]));
  const toMin = Math.min(...usable.map(({ timeMin }) => timeMin.at(-1)!));
  if (usable.length < 2 || toMin <= fromMin) return curves.map(() => NaN);
  const shapes = new Map(usable.map((curve) => [curve, shapeOf(curve, fromMin, toMin)]));
  const usual = Array.from({ length: INPUT_PARTS }, (_, part) =>
    medianOf([...shapes.values()].map((shape) => shape[part])),
  );
  return curves.map((curve) => {
    const shape = curve && shapes.get(curve);
    return shape ? 50 * sum(shape.map((share, part) => Math.abs(share - usual[part]))) : NaN;
  });
}

/** For each scan, the region in which it lies most robust SDs from the median of its own group. */
function furthestRegions(regions: readonly RegionValues[], groups: readonly string[]) {
  const furthest = groups.map(() => ({ sds: NaN, name: null as string | null }));
  for (const { name, values } of regions) {
    // A group of one or two has no middle that could show which scan is the odd one.
    const centres = new Map(
      [...new Set(groups)].map((group) => {
        const own = values.filter((_, at) => groups[at] === group);
        return [group, medianOf(own.length > 2 ? own : values)];
      }),
    );
    const deviations = values.map((value, at) => value - centres.get(groups[at])!);
    // Each group's middle scan deviates by exactly 0, which says nothing of the spread.
    const spread = robustSd(sortedFinite(deviations.filter((deviation) => deviation !== 0)));
    deviations.forEach((deviation, at) => {
      const sds = Math.abs(deviation) / spread;
      if (Number.isFinite(sds) && !(sds <= furthest[at].sds)) furthest[at] = { sds, name };
    });
  }
  return furthest;
}

/**
 * The chance of lying as far as scan `at` from the sound scans of its group, who are n and scatter by s:
 *
 *     t = (value − their mean) / (s √(1 + 1/n))
 */
function chanceIn({ values }: RegionValues, groups: readonly string[], sound: readonly number[], at: number) {
  const known = sound.filter((other) => Number.isFinite(values[other]));
  const valuesOf = (group: string) =>
    known.filter((other) => groups[other] === group).map((other) => values[other]);
  const own = valuesOf(groups[at]);
  const peers = own.length > 1 ? own : known.map((other) => values[other]);
  const pools =
    own.length > 1 ? [...new Set(groups)].map(valuesOf).filter((pool) => pool.length > 1) : [peers];
  const degrees = sum(pools.map((pool) => pool.length - 1));
  const variance = sum(pools.map((pool) => (pool.length - 1) * meanAndSd(pool).sd ** 2)) / degrees;
  const t = (values[at] - meanAndSd(peers).mean) / Math.sqrt(variance * (1 + 1 / peers.length));
  return Number.isNaN(t) ? 1 : twoSidedP(t, degrees);
}

/** In a small cohort a robust SD is often far too small by chance. So it only names suspects, who are then tested. */
function outliersInValue(regions: readonly RegionValues[], groups: readonly string[], furthestSds: number[]) {
  // Among a hundred regions every scan has a far one, so it is the scans' furthest that are compared.
  const isSuspect = areFarAbove(furthestSds).map((isFar, at) => isFar && furthestSds[at] > HARMLESS.valueSds);
  const sound = [...groups.keys()].filter((at) => !isSuspect[at]);
  const isUnlikely = (at: number) =>
    regions.some((region) => chanceIn(region, groups, sound, at) < OUTLYING_P / regions.length);
  return isSuspect.map((suspected, at) => suspected && isUnlikely(at));
}

/** `regions` and `groups` have an entry for each scan. */
export function qualityOf(
  results: readonly FittedResult[],
  regions: readonly RegionValues[],
  groups: readonly string[],
): ScanQuality[] {
  const motions = results.map(({ largestDisplacementMm }) => largestDisplacementMm ?? NaN);
  const scores = results.map(({ registrations }) =>
    registrations.length ? Math.min(...registrations.map(({ score }) => score)) : NaN,
  );
  const inputs = inputDistances(results.map(({ inputCurve }) => inputCurve));
  const varies = variationTest(regions);
  const varying = regions.filter(({ values }) => varies(values));
  const furthest = furthestRegions(varying, groups);
  const isOddInValue = outliersInValue(
    varying,
    groups,
    furthest.map(({ sds }) => sds),
  );
  const isFar = {
    motion: areFarAbove(motions),
    registration: areFarAbove(scores.map((score) => -score)),
    input: areFarAbove(inputs),
  };
  return results.map(({ registrations }, at) => {
    const isDoubtful = registrations.some(({ verdict }) => verdict !== 'good');
    const standsOut: Record<Check, boolean> = {
      motion: motions[at] > (isFar.motion[at] ? HARMLESS.motionMm : LARGE_MOTION_MM),
      registration: isDoubtful || (isFar.registration[at] && scores[at] < HARMLESS.score),
      input: isFar.input[at] && inputs[at] > HARMLESS.inputPercent,
      value: isOddInValue[at],
    };
    return {
      measured: { motion: motions[at], registration: scores[at], input: inputs[at], value: furthest[at].sds },
      furthestRegion: furthest[at].name,
      outliers: CHECKS.filter((check) => standsOut[check]),
    };
  });
}

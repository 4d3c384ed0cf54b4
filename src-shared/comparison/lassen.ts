// Occupancy without a reference region. Cunningham et al., J Cereb Blood Flow Metab 2010;30:46.
import { isGroupName } from '../atlas/names';
import { STRUCTURES } from '../atlas/structures';
import { isOutsideBrain } from '../kinetics/regional/region-names';
import { meanAndSd } from '../numerics/statistics';
import { intervalOf, NO_INTERVAL, type Interval } from './interval';
import type { RegionChange } from './regional-change';

export const FEWEST_LASSEN_REGIONS = 4;
const SMALLEST_REGION_ML = 1;
const NOT_GREY = /(^|[^a-z])(white|wm|ventricles?|vent|callosum|cc|semiovale|chiasm|vessel)($|[^a-z])/i;

type Point = Pick<RegionChange, 'name' | 'before' | 'after'>;

export interface Lassen {
  points: Point[];
  occupancyPercent: Interval;
  /** Not known unless the occupancy is clearly above 0. */
  vnd: Interval;
  /** Of the line: VT before − VT after = occupancy·VT before + intercept. */
  intercept: number;
}

/** Those that can share one VND, and count once: grey matter, without the atlas's unions of other regions. */
export function lassenRegions(changes: readonly RegionChange[]): RegionChange[] {
  const grey = changes.filter(
    ({ name, volumeMl }) => !NOT_GREY.test(name) && !isOutsideBrain(name) && !(volumeMl < SMALLEST_REGION_ML),
  );
  // A user's own few regions may bear the names of the atlas's unions.
  const hasAtlasRegions = changes.some(({ name }) => STRUCTURES.some((structure) => structure.name === name));
  return hasAtlasRegions ? grey.filter(({ name }) => !isGroupName(name)) : grey;
}

/**
 * Both scans have noise, which would tilt a least-squares line towards full occupancy. So this is Deming's line
 * through (before, after), with errors in proportion to each scan's mean VT.
 */
function demingLine(points: readonly Point[]) {
  const [meanX, meanY] = (['before', 'after'] as const).map(
    (scan) => meanAndSd(points.map((point) => point[scan])).mean,
  );
  let sxx = 0;
  let syy = 0;
  let sxy = 0;
  for (const { before, after } of points) {
    sxx += (before - meanX) ** 2;
    syy += (after - meanY) ** 2;
    sxy += (before - meanX) * (after - meanY);
  }
  const errorRatio = (meanY / meanX) ** 2;
  const excess = errorRatio * sxx - syy;
  const slope = (2 * errorRatio * sxy) / (excess + Math.sqrt(excess ** 2 + 4 * errorRatio * sxy ** 2));
  // after = (1 − occupancy)·before + occupancy·VND
  const offset = meanY - slope * meanX;
  return { occupancy: 1 - slope, vnd: offset / (1 - slope), intercept: -offset };
}

/**
 *     VT before − VT after = occupancy·(VT before − VND)
 *
 * The intervals are the jackknife's, over regions. Null for too few regions, or ones that are all alike.
 */
export function lassenPlot(regions: readonly Point[]): Lassen | null {
  const points = regions.filter(({ before, after }) => before > 0 && after > 0);
  const count = points.length;
  if (count < FEWEST_LASSEN_REGIONS) return null;
  const line = demingLine(points);
  if (!Number.isFinite(line.occupancy)) return null;
  const withoutEach = points.map((_, at) => demingLine(points.toSpliced(at, 1)));
  function jackknife(key: 'occupancy' | 'vnd', factor: number): Interval {
    const { sd } = meanAndSd(withoutEach.map((other) => other[key]));
    return intervalOf(factor * line[key], (factor * sd * (count - 1)) / Math.sqrt(count), count - 2);
  }
  const occupancyPercent = jackknife('occupancy', 100);
  return {
    points: points.map(({ name, before, after }) => ({ name, before, after })),
    occupancyPercent,
    vnd: occupancyPercent.low > 0 ? jackknife('vnd', 1) : NO_INTERVAL,
    intercept: line.intercept,
  };
}

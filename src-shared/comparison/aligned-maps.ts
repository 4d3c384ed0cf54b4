// Brings the maps of a patient's later scans onto the grid of the first.
import type { JobOptions } from '../contract/job';
import type { RegistrationRecord } from '../contract/registration';
import type { Measure } from '../contract/results';
import { automaticRange } from '../display/automatic-range';
import type { Grid, Volume } from '../imaging/grid';
import { resample } from '../imaging/resample';
import { inverseOf, type Transform } from '../imaging/space';
import { BPND, DVR, IMPLAUSIBLE_ABOVE, R1 } from '../kinetics/methods/measures';
import type { ScanImages } from '../registration/inputs';
import { registerScans } from '../registration/register';
import { recordOf } from '../trust/registration-findings';
import type { FittedResult, ResultMap } from './fitted-result';

export interface AlignedMaps {
  /** The first scan's own, and then each later one's on its grid. */
  maps: [ResultMap, ...Volume[]];
  /** For each later scan. */
  alignments: { transform: Transform; record: RegistrationRecord }[];
}

/** Why there are none: a result has no map or shows no head, or the scan at this place is of another head. */
export type NotAligned = { cause: 'no-image' } | { cause: 'failed'; at: number; fault: string };

/** A result from before sums were kept is registered by its map of delivery, which no drug changes, or its main one. */
async function imagesOf(result: FittedResult, id: string, job: JobOptions): Promise<ScanImages | null> {
  const space = { kind: 'scan', id } as const;
  const sums = await result.readSums(job);
  if (sums) return { space, ...sums };
  const map = (await result.readMap(R1.id)) ?? (await result.readMap(result.measures[0].id));
  if (!map) return null;
  const [, high] = automaticRange(map.values);
  return {
    space,
    late: { grid: map.grid, values: map.values.map((value) => Math.max(0, Math.min(high, value))) },
  };
}

/** One voxel that the fit marked as implausible could outweigh a whole region. */
export function withoutImplausible<Map extends Volume>(map: Map, { id }: Measure): Map {
  const limit = id === BPND.id ? IMPLAUSIBLE_ABOVE[DVR.id] - 1 : (IMPLAUSIBLE_ABOVE[id] ?? Infinity);
  return { ...map, values: map.values.map((value) => (value > limit ? NaN : value)) };
}

/** Linear interpolation would blur one scan of the two, and so lower its peaks. Beside a gap, the nearest voxel serves. */
function carried(map: Volume, grid: Grid, toGrid: Transform): Volume {
  const placement = { targetToSource: inverseOf(toGrid).affine, outside: NaN };
  const nearest = resample(map, grid, { ...placement, interpolation: 'labels' }).values;
  const cubic = resample(map, grid, { ...placement, interpolation: 'cubic' }).values;
  return { grid, values: cubic.map((value, at) => (Number.isNaN(value) ? nearest[at] : value)) };
}

export async function alignMaps(
  [first, ...later]: readonly FittedResult[],
  measure: Measure,
  job: JobOptions,
): Promise<AlignedMaps | NotAligned> {
  const firstMap = await first.readMap(measure.id);
  const fixed = firstMap && (await imagesOf(first, 'first', job));
  if (!firstMap || !fixed) return { cause: 'no-image' };
  const aligned: AlignedMaps = { maps: [withoutImplausible(firstMap, measure)], alignments: [] };
  for (const [at, result] of later.entries()) {
    const map = await result.readMap(measure.id);
    const moving = map && (await imagesOf(result, `later-${at + 1}`, job));
    if (!map || !moving) return { cause: 'no-image' };
    const { transform, quality } = await registerScans(moving, fixed, job);
    const [fault] = quality.faults;
    if (fault?.code === 'blank') return { cause: 'no-image' };
    if (quality.verdict === 'failed') return { cause: 'failed', at: at + 1, fault: fault.message };
    aligned.maps.push(carried(withoutImplausible(map, measure), firstMap.grid, transform));
    aligned.alignments.push({ transform, record: recordOf('other-scan', quality) });
  }
  return aligned;
}

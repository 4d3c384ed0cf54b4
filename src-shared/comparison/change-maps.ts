// The maps of a comparison, with their colours.
import { scaleLinear } from 'd3-scale';
import type { Measure } from '../contract/results';
import { automaticRange, differenceRange } from '../display/automatic-range';
import { COLOUR_MAPS } from '../display/colour-maps';
import type { ColourScale, Range } from '../display/fusion';
import type { Volume } from '../imaging/grid';
import { BPND } from '../kinetics/methods/measures';
import type { Comparison } from './compare-scans';
import { isSizeable, LEAST_BINDING } from './regional-change';

/** As a share of the colour range. In a voxel with less, a per cent is mostly noise. */
const LEAST_SHARE_FOR_PERCENT = 0.1;
/** How far the middle of a small structure lies above its mean. */
const PEAK_OVER_MEAN = 1.25;

export interface ColouredMap {
  measure: Measure;
  volume: Volume;
  scale: ColourScale;
}

/** A round range that also reaches above each of some regional means. */
function reachingAbove([low, high]: Range, regionalMeans: readonly number[]): Range {
  const peaks = regionalMeans.filter(Number.isFinite).map((mean) => PEAK_OVER_MEAN * mean);
  const [start, end] = scaleLinear([low, Math.max(high, ...peaks)], [0, 1])
    .nice(8)
    .domain();
  return [start, end];
}

/**
 * One scale for several maps, so that a colour means one value in all of them. The striatum is too small a share
 * of a head for a map's own range, in which it would look as hot when blocked. So the regional means count too.
 */
export function sharedScale(maps: readonly Volume[], regionalMeans: readonly number[]): ColourScale {
  const ranges = maps.map(({ values }) => automaticRange(values));
  const low = Math.min(...ranges.map(([own]) => own));
  const high = Math.max(...ranges.map(([, own]) => own));
  // Most of a BPND map may lie just below 0, which is no reason to spend colours there.
  const hasPeak = regionalMeans.some((mean) => mean > -low);
  const range = reachingAbove([hasPeak ? 0 : low, high], regionalMeans);
  return { colours: COLOUR_MAPS.turbo.colours, range, threshold: null };
}

function changeScale(
  changes: Float32Array,
  regionalChanges: readonly number[],
  most = Infinity,
): ColourScale {
  const [, reach] = reachingAbove([0, differenceRange(changes)[1]], regionalChanges.map(Math.abs));
  const end = Math.min(most, reach);
  return { colours: COLOUR_MAPS.difference.colours, range: [-end, end], threshold: null };
}

/** Every scan's map, on one scale. None where they could not be registered. */
export function scanMaps({ aligned, measure, changes }: Comparison): ColouredMap[] {
  if (!aligned) return [];
  const means = changes.flatMap(({ regions }) =>
    regions.filter(isSizeable).flatMap(({ before, after }) => [before, after]),
  );
  const scale = sharedScale(aligned.maps, means);
  return aligned.maps.map((volume) => ({ measure, volume, scale }));
}

/** `after − before`, and that as a per cent of `before`. `at` is the later scan's place among `maps`. */
export function changeMaps(
  { measure, changes }: Comparison,
  maps: readonly ColouredMap[],
  at: number,
): Record<'difference' | 'percent', ColouredMap> {
  const { grid, values: before } = maps[0].volume;
  const least =
    measure.id === BPND.id ? LEAST_BINDING : LEAST_SHARE_FOR_PERCENT * Math.abs(automaticRange(before)[1]);
  const difference = maps[at].volume.values.map((value, voxel) => value - before[voxel]);
  const percent = difference.map((change, voxel) =>
    before[voxel] >= least ? (100 * change) / before[voxel] : NaN,
  );
  const regional = changes[at - 1].regions.filter(isSizeable).map((region) => region.difference.value);
  return {
    difference: {
      measure: { ...measure, id: `Δ${measure.id}`, title: `Change of ${measure.id}` },
      volume: { grid, values: difference },
      scale: changeScale(difference, regional),
    },
    percent: {
      measure: { id: 'Change', title: `Relative change of ${measure.id}`, unit: '%' },
      volume: { grid, values: percent },
      scale: changeScale(percent, [], 100),
    },
  };
}

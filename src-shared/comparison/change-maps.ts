// The maps of a comparison, with their colours.
import { scaleLinear } from 'd3-scale';
import type { Measure } from '../contract/results';
import { automaticRange } from '../display/automatic-range';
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

/**
 * One range for several maps, so that a colour means one value in all of them. It reaches above every regional
 * mean: the striatum is too small a share of a head for a map's own range, and would look as hot when blocked.
 */
function sharedRange(maps: readonly Float32Array[], regionalMeans: readonly number[]): Range {
  const ranges = maps.map(automaticRange);
  const peaks = regionalMeans.filter(Number.isFinite).map((mean) => PEAK_OVER_MEAN * mean);
  const ends = [
    Math.min(...ranges.map(([low]) => low)),
    Math.max(...ranges.map(([, high]) => high), ...peaks),
  ];
  const [low, high] = scaleLinear(ends, [0, 1]).nice(8).domain();
  return [low, high];
}

export const sharedScale = (maps: readonly Volume[], regionalMeans: readonly number[] = []): ColourScale => ({
  colours: COLOUR_MAPS.turbo.colours,
  range: sharedRange(
    maps.map(({ values }) => values),
    regionalMeans,
  ),
  threshold: null,
});

function changeScale(
  changes: Float32Array,
  regionalChanges: readonly number[],
  most = Infinity,
): ColourScale {
  const reach = Math.min(most, sharedRange([changes.map(Math.abs)], regionalChanges.map(Math.abs))[1]);
  return { colours: COLOUR_MAPS.difference.colours, range: [-reach, reach], threshold: null };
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

import type { Measure } from '../contract/results';
import { automaticRange, differenceRange } from '../display/automatic-range';
import { COLOUR_MAPS } from '../display/colour-maps';
import type { ColourScale, Range } from '../display/fusion';
import type { Volume } from '../imaging/grid';
import { BPND } from '../kinetics/methods/measures';
import { LEAST_BINDING } from './regional-change';

/** As a share of the colour range. In a voxel with less, a per cent is mostly noise. */
const LEAST_SHARE_FOR_PERCENT = 0.1;

export interface ColouredMap {
  measure: Measure;
  volume: Volume;
  scale: ColourScale;
}

/** The range that holds each map's own, so that one colour means one value in all of them. */
export function sharedRange(maps: readonly Volume[]): Range {
  const ranges = maps.map(({ values }) => automaticRange(values));
  return [Math.min(...ranges.map(([low]) => low)), Math.max(...ranges.map(([, high]) => high))];
}

export const valueScale = (range: Range): ColourScale => ({
  colours: COLOUR_MAPS.turbo.colours,
  range,
  threshold: null,
});

const changeScale = (reach: number): ColourScale => ({
  colours: COLOUR_MAPS.difference.colours,
  range: [-reach, reach],
  threshold: null,
});

/** `after − before`, and that as a per cent of `before`. Both maps are on one grid. */
export function changeMaps(
  before: Volume,
  after: Volume,
  measure: Measure,
): Record<'difference' | 'percent', ColouredMap> {
  const { grid } = before;
  const [, high] = automaticRange(before.values);
  const least = measure.id === BPND.id ? LEAST_BINDING : LEAST_SHARE_FOR_PERCENT * Math.abs(high);
  const difference = after.values.map((value, at) => value - before.values[at]);
  const percent = difference.map((change, at) =>
    before.values[at] >= least ? (100 * change) / before.values[at] : NaN,
  );
  const reachOf = (values: Float32Array) => differenceRange(values)[1];
  return {
    difference: {
      measure: { ...measure, id: `Δ${measure.id}`, title: `Change of ${measure.id}` },
      volume: { grid, values: difference },
      scale: changeScale(reachOf(difference)),
    },
    percent: {
      measure: { id: 'Change', title: `Relative change of ${measure.id}`, unit: '%' },
      volume: { grid, values: percent },
      scale: changeScale(Math.min(100, reachOf(percent))),
    },
  };
}

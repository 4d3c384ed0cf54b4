import type { Volume } from '../imaging/grid';
import { scoped } from '../numerics/simd/workspace';
import { valuesAndGradients } from './interpolation';
import type { PlacementCost } from './linear-moves';
import { pickPoints, pointCount, type Points } from './points';

/** Points of a head, each sorted into a class by one or more images: a range of uptake, or a region. */
export interface ClassedPoints {
  points: Points;
  /** For each image, every point's class. */
  classes: Uint8Array[];
  classCount: number;
}

export function pickClassed(
  { points, classes, classCount }: ClassedPoints,
  indices: number[],
): ClassedPoints {
  return {
    points: pickPoints(points, indices),
    classes: classes.map((ofImage) => new Uint8Array(indices.map((index) => ofImage[index]))),
    classCount,
  };
}

/** An image whose values run from 0 to 1. */
export type UnitImage = Volume;

const BRIGHTEST_SHARE = 0.005;
const BRIGHTEST_OVER_MEDIAN = 2.5;

/** Scales an image, so that a hot striatum or a few bright voxels do not crowd all others into one bin. */
export function unitImage({ grid, values }: Volume): UnitImage {
  const stride = 1 + 2 * Math.floor(values.length / 40_000);
  const sorted = Float32Array.from({ length: values.length / stride }, (_, at) => values[at * stride]).sort();
  const mean = sorted.reduce((sum, value) => sum + value, 0) / sorted.length;
  const tissue = sorted.filter((value) => value > mean);
  const brightest = sorted[Math.floor((1 - BRIGHTEST_SHARE) * sorted.length)];
  const top = Math.min(brightest, BRIGHTEST_OVER_MEDIAN * tissue[tissue.length >> 1]) || 1;
  const scaled = new Float32Array(values.length);
  for (let at = 0; at < values.length; at++) scaled[at] = Math.min(1, Math.max(0, values[at] / top));
  return { grid, values: scaled };
}

/**
 * Minus the mutual information, in nats, between the points' classes c and the image's values v there:
 *
 *     MI = Σ p(c, v) log( p(c, v) / p(c) p(v) )
 *
 * as a mean over the sets of classes. Each value is shared among three bins by a quadratic B-spline,
 * which gives the cost a derivative (Thévenaz and Unser 2000).
 */
export function informationCost(fixed: ClassedPoints, image: UnitImage, binCount: number): PlacementCost {
  const count = pointCount(fixed.points);
  const span = binCount - 3;
  const byValue = new Float32Array(count);

  function information(classes: Uint8Array, values: Float32Array): number {
    const joint = new Float64Array(fixed.classCount * binCount);
    for (let point = 0; point < count; point++) {
      const position = 1.5 + span * values[point];
      const bin = position | 0;
      const past = position - bin;
      const at = classes[point] * binCount + bin;
      joint[at - 1] += 0.5 * (1 - past) * (1 - past);
      joint[at] += 0.5 + past * (1 - past);
      joint[at + 1] += 0.5 * past * past;
    }
    const inClass = new Float64Array(fixed.classCount);
    const inBin = new Float64Array(binCount);
    for (let group = 0; group < inClass.length; group++) {
      for (let bin = 0; bin < binCount; bin++) {
        inClass[group] += joint[group * binCount + bin];
        inBin[bin] += joint[group * binCount + bin];
      }
    }
    const logRatios = new Float64Array(joint.length);
    let sum = 0;
    for (let group = 0; group < inClass.length; group++) {
      for (let bin = 0; bin < binCount; bin++) {
        const at = group * binCount + bin;
        if (joint[at] === 0) continue;
        logRatios[at] = Math.log((joint[at] * count) / (inClass[group] * inBin[bin]));
        sum += joint[at] * logRatios[at];
      }
    }

    for (let point = 0; point < count; point++) {
      const position = 1.5 + span * values[point];
      const bin = position | 0;
      const past = position - bin;
      const at = classes[point] * binCount + bin;
      byValue[point] +=
        (past - 1) * logRatios[at - 1] + (1 - 2 * past) * logRatios[at] + past * logRatios[at + 1];
    }
    return sum;
  }

  function cost(positions: Points, slopes: Points): number {
    const { values, gradients } = valuesAndGradients(image, positions);
    const scale = -1 / (Math.max(1, count) * fixed.classes.length);
    byValue.fill(0);
    let total = 0;
    for (const classes of fixed.classes) total += information(classes, values);
    for (let point = 0; point < count; point++) {
      const slope = scale * span * byValue[point];
      for (let at = 3 * point; at < 3 * point + 3; at++) slopes[at] = slope * gradients[at];
    }
    return scale * total;
  }

  return (positions, slopes) => scoped(() => cost(positions, slopes));
}

import type { Volume } from '../imaging/grid';
import { allocate, kernels, place, scoped } from '../numerics/simd/workspace';
import { addSlopesByPosition, valuesAndGradients } from './interpolation';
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

/** Fills `logRatios` with log( p(c, v) / p(c) p(v) ), from the joint counts of `count` points. Gives count · MI. */
function sumInformation(
  joint: Float64Array,
  binCount: number,
  count: number,
  logRatios: Float64Array,
): number {
  const inClass = new Float64Array(joint.length / binCount);
  const inBin = new Float64Array(binCount);
  for (let group = 0; group < inClass.length; group++) {
    for (let bin = 0; bin < binCount; bin++) {
      inClass[group] += joint[group * binCount + bin];
      inBin[bin] += joint[group * binCount + bin];
    }
  }
  let sum = 0;
  for (let group = 0; group < inClass.length; group++) {
    for (let bin = 0; bin < binCount; bin++) {
      const at = group * binCount + bin;
      logRatios[at] = joint[at] ? Math.log((joint[at] * count) / (inClass[group] * inBin[bin])) : 0;
      sum += joint[at] * logRatios[at];
    }
  }
  return sum;
}

/**
 * Minus the mutual information, in nats, between the points' classes c and the image's values v there:
 *
 *     MI = Σ p(c, v) log( p(c, v) / p(c) p(v) )
 *
 * as a mean over the sets of classes. Each value is shared among three bins by a quadratic B-spline,
 * which gives the cost a derivative (Thévenaz and Unser 2000). `weight` multiplies it all.
 */
export function informationCost(
  fixed: ClassedPoints,
  image: UnitImage,
  binCount: number,
  weight = 1,
): PlacementCost {
  const count = pointCount(fixed.points);
  const scale = -weight / (Math.max(1, count) * fixed.classes.length);

  function cost(positions: Points, slopes: Points): number {
    const { countJointly, addSlopesOfCounts } = kernels();
    const { values, gradients } = valuesAndGradients(image, positions);
    const joint = allocate(Float64Array, fixed.classCount * binCount);
    const logRatios = allocate(Float64Array, joint.length);
    const byValue = allocate(Float32Array, count).fill(0);
    let total = 0;
    for (const classes of fixed.classes) {
      const binned = [values.byteOffset, place(Uint8Array, classes).byteOffset, count, binCount];
      joint.fill(0);
      countJointly(...binned, joint.byteOffset);
      total += sumInformation(joint, binCount, count, logRatios);
      addSlopesOfCounts(...binned, logRatios.byteOffset, scale, byValue.byteOffset);
    }
    slopes.fill(0);
    addSlopesByPosition(slopes, byValue, gradients);
    return scale * total;
  }

  return (positions, slopes) => scoped(() => cost(positions, slopes));
}

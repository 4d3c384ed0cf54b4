import { CholeskyDecomposition, Matrix } from 'ml-matrix';
import { affineFromColumns, invert, voxelCount, type Grid, type Volume } from '../imaging/grid';
import { multiply } from '../numerics/simd/rows';
import { allocate, kernels, place, scoped } from '../numerics/simd/workspace';
import { addSlopesByPosition, interpolate, valuesAndGradients } from './interpolation';
import { findLesion } from './lesion';
import type { PlacementCost } from './linear-moves';
import { weightedSum } from './motion/weighted-sum';
import { indicesInView, movePoints, type Points } from './points';
import { blur } from './smoothing';

/** The template at one resolution: points in and around the brain, and the tissues' shares at each. */
export interface TissueModel {
  grid: Grid;
  /** Each point's voxel of `grid`. */
  voxels: Int32Array;
  points: Points;
  /** 1 in the brain, falling to 0 across its surface. */
  brain: Float32Array;
  /** For each tissue, its share at every point. */
  shares: Float32Array[];
}

/** What an image should show at the model's points, and how far each point is believed. */
export interface Prediction {
  image: Volume;
  expected: Float32Array;
  weights: Float32Array;
  /** The volume of what was left out as a lesion. */
  lesionMl: number;
}

/** The one settles a tissue that lies wholly out of view. The other outweighs the rounding of sums in single precision. */
const RIDGE = { absolute: 1e-3, relative: 1e-6 };

/** The weighted least-squares mixture of the tissues, times the gain, at every point. */
function bestMixture(model: TissueModel, seen: Float32Array, weights: Float32Array, gain: Float32Array) {
  return scoped(() => {
    const placedGain = place(Float32Array, gain);
    const columns = model.shares.map((shares) => {
      const column = place(Float32Array, shares);
      multiply(column, placedGain, column);
      return column;
    });
    const placedWeights = place(Float32Array, weights);
    const weightedDot = (a: Float32Array, b: Float32Array) =>
      kernels().sumOfProducts(placedWeights.byteOffset, a.byteOffset, b.byteOffset, seen.length);
    const normal = new Matrix(columns.length, columns.length);
    columns.forEach((column, a) => {
      for (let b = 0; b < a; b++) {
        const entry = weightedDot(column, columns[b]);
        normal.set(a, b, entry).set(b, a, entry);
      }
      normal.set(a, a, (1 + RIDGE.relative) * weightedDot(column, column) + RIDGE.absolute);
    });
    const placedSeen = place(Float32Array, seen);
    const moments = Matrix.columnVector(columns.map((column) => weightedDot(column, placedSeen)));
    const levels = new CholeskyDecomposition(normal).solve(moments).to1DArray();
    return weightedSum(columns, levels);
  });
}

const GAIN_CELLS: Grid = {
  size: [15, 17, 15],
  voxelToRas: affineFromColumns([15, 0, 0], [0, 15, 0], [0, 0, 15], [-105, -135, -95]),
};

/** The smooth factor g = blur(w·seen·expected) / blur(w·expected²), at points of the template. */
export function smoothGain(
  points: Points,
  seen: Float32Array,
  { expected, weights }: Pick<Prediction, 'expected' | 'weights'>,
  fwhmMm: number,
): Volume {
  const cells = movePoints(invert(GAIN_CELLS.voxelToRas), points);
  const [width, height] = GAIN_CELLS.size;
  // Starting both sums a little above 0 makes the gain 1 where nothing is seen.
  const products = new Float32Array(voxelCount(GAIN_CELLS)).fill(1e-3);
  const squares = products.slice();
  for (let point = 0; point < seen.length; point++) {
    const i = Math.round(cells[3 * point]);
    const j = Math.round(cells[3 * point + 1]);
    const k = Math.round(cells[3 * point + 2]);
    const cell = i + width * (j + height * k);
    products[cell] += weights[point] * seen[point] * expected[point];
    squares[cell] += weights[point] * expected[point] ** 2;
  }
  const above = blur({ grid: GAIN_CELLS, values: products }, fwhmMm).values;
  const below = blur({ grid: GAIN_CELLS, values: squares }, fwhmMm).values;
  return { grid: GAIN_CELLS, values: above.map((value, cell) => value / below[cell]) };
}

function productOf(a: Float32Array, b: Float32Array): Float32Array {
  const product = new Float32Array(a.length);
  for (let point = 0; point < a.length; point++) product[point] = a[point] * b[point];
  return product;
}

/** A residual of this many typical residuals halves a point's weight. */
const OUTLIER = 4;

/** Cauchy's weights, so that a small lesion, or a scalp unlike the template's, pulls little. */
function discountOutliers(seen: Float32Array, expected: Float32Array, weights: Float32Array): void {
  let sum = 0;
  let total = 0;
  for (let point = 0; point < seen.length; point++) {
    sum += weights[point] * Math.abs(seen[point] - expected[point]);
    total += weights[point];
  }
  const scale = (OUTLIER * sum) / total;
  if (!(scale > 0)) return;
  for (let point = 0; point < seen.length; point++) {
    weights[point] /= 1 + ((seen[point] - expected[point]) / scale) ** 2;
  }
}

/**
 * Whatever the tracer or the MR sequence, an image is near a mixture of the template's tissues Bₖ:
 *
 *     I(φ(p)) ≈ g(p) Σₖ aₖ Bₖ(p)
 *
 * This finds the levels aₖ and the smooth gain g (a coil's bias, or a slow change of uptake), with the
 * model's points p held at `positions`, φ(p). Without `gainFwhmMm`, g is 1 and no point is discounted.
 */
export function predict(
  model: TissueModel,
  image: Volume,
  positions: Points,
  gainFwhmMm?: number,
): Prediction {
  const seen = interpolate(image, positions);
  const weights = new Float32Array(seen.length);
  for (const point of indicesInView(positions, image.grid)) weights[point] = 1;
  const noGain = new Float32Array(seen.length).fill(1);
  let plain = bestMixture(model, seen, weights, noGain);
  if (!gainFwhmMm) return { image, expected: plain, weights, lesionMl: 0 };

  // The gain would explain a large lesion in part, and the warp would shrink the brain away from the rest.
  const lesion = findLesion(model, seen, plain, weights);
  for (const point of lesion.points) weights[point] = 0;
  if (lesion.points.length) plain = bestMixture(model, seen, weights, noGain);

  const inBrain = productOf(weights, model.brain);
  const gainField = smoothGain(model.points, seen, { expected: plain, weights: inBrain }, gainFwhmMm);
  const gain = interpolate(gainField, model.points);
  const gained = productOf(plain, gain);
  discountOutliers(seen, gained, weights);
  return { image, expected: bestMixture(model, seen, weights, gain), weights, lesionMl: lesion.coldMl };
}

/** Weighted means, variances and covariance of what is seen and what is expected. */
export function agreement(seen: Float32Array, expected: Float32Array, weights: Float32Array) {
  let total = 1e-12;
  let sumSeen = 0;
  let sumExpected = 0;
  let seenSquares = 0;
  let expectedSquares = 0;
  let products = 0;
  for (let point = 0; point < seen.length; point++) {
    const weight = weights[point];
    total += weight;
    sumSeen += weight * seen[point];
    sumExpected += weight * expected[point];
    seenSquares += weight * seen[point] * seen[point];
    expectedSquares += weight * expected[point] * expected[point];
    products += weight * seen[point] * expected[point];
  }
  const meanSeen = sumSeen / total;
  const meanExpected = sumExpected / total;
  // The floor makes a flat image uncorrelated, where it would be 0 / 0.
  const varianceSeen = seenSquares / total - meanSeen ** 2 + 1e-6;
  const varianceExpected = expectedSquares / total - meanExpected ** 2 + 1e-6;
  const covariance = products / total - meanSeen * meanExpected;
  const correlation = covariance / Math.sqrt(varianceSeen * varianceExpected);
  return { total, meanSeen, meanExpected, varianceSeen, varianceExpected, covariance, correlation };
}

/**
 * The mean over the images of ½ log(1 − r²), where r is an image's correlation with its prediction.
 * The logarithm weighs each image by its own noise, against the others and against any penalty.
 */
export function mismatchCost(predictions: Prediction[]): PlacementCost {
  function mismatch(positions: Points, slopes: Points): number {
    let cost = 0;
    slopes.fill(0);
    for (const { image, expected, weights } of predictions) {
      const { values, gradients } = valuesAndGradients(image, positions);
      const { total, meanSeen, meanExpected, varianceSeen, varianceExpected, covariance, correlation } =
        agreement(values, expected, weights);
      const unexplained = 1 - correlation ** 2;
      cost += (0.5 * Math.log(unexplained)) / predictions.length;

      const regression = covariance / varianceExpected;
      const scale = 1 / (total * varianceSeen * unexplained * predictions.length);
      const byValue = allocate(Float32Array, values.length);
      for (let point = 0; point < values.length; point++) {
        const deviation = values[point] - meanSeen;
        const residual = deviation - regression * (expected[point] - meanExpected);
        byValue[point] = scale * weights[point] * (residual - unexplained * deviation);
      }
      addSlopesByPosition(slopes, byValue, gradients);
    }
    return cost;
  }

  return (positions, slopes) => scoped(() => mismatch(positions, slopes));
}

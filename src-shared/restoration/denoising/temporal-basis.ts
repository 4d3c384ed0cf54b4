// A voxel's curve, with each frame divided by that frame's noise SD, lies close to a space of a few dimensions.
import { inverse } from 'ml-matrix';
import { curveThroughFrames, type Frames } from '../../acquisition/frames';
import { convolveOverFrames } from '../../kinetics/models/sampled-curve';
import {
  geometricSeries,
  normalised,
  principalShapes,
  product,
  scaled,
  sum,
  without,
} from '../../numerics/vectors';

/** Two main components, one minor, and three dimensions that show the noise. */
export const LEAST_FRAMES_TO_DENOISE = 6;
export const MAIN_COMPONENTS = 2;
const MOST_COMPONENTS = 6;
/** Frames are predicted from one another within groups of at most this many, which keeps the work linear. */
const MOST_IN_GROUP = 48;
/** A frame is taken to have at least this much noise, as a share of its size and of the largest frame's. */
const LEAST_NOISE = { ofFrame: 2e-3, ofLargest: 1e-5 };
const ITERATIONS = 40;
const RATES_PER_MIN = geometricSeries(0.005, 0.3, 12);
const HEAD_STARTS = [40, 20, 12, 8];
/** A block counts no more than one of the brightest hundredth, so that a marker cannot decide the shapes. */
const BRIGHTEST_SHARE = 0.01;

export interface TemporalBasis {
  /** Of each frame's noise, in a typical voxel. */
  noiseSds: number[];
  /** Orthonormal, and in order of how much of the divided curves each explains. */
  shapes: number[][];
  /** One more, in which the curves have nothing but noise. */
  noiseShape: number[];
}

/** Every frame is in one group, and each group spans the whole scan. */
export function frameGroups(frameCount: number): number[][] {
  const count = Math.ceil(frameCount / MOST_IN_GROUP);
  const frames = [...Array(frameCount).keys()];
  return Array.from({ length: count }, (_, group) => frames.filter((frame) => frame % count === group));
}

/** What the other frames cannot predict of a frame is its noise. `products` are each group's means over voxels. */
export function noiseSdsFrom(products: number[][][], frameCount: number): number[] {
  const sds = Array<number>(frameCount);
  const largest = Math.max(...products.flatMap((matrix) => matrix.map((row, i) => row[i])));
  frameGroups(frameCount).forEach((frames, group) => {
    const matrix = products[group];
    const floors = matrix.map(
      (row, i) => LEAST_NOISE.ofFrame ** 2 * row[i] + LEAST_NOISE.ofLargest ** 2 * largest,
    );
    const sizes = matrix.map((row, i) => Math.sqrt(row[i] + floors[i]));
    const correlations = matrix.map((row, i) =>
      row.map((entry, j) => (i === j ? 1 : entry / (sizes[i] * sizes[j]))),
    );
    const precision = inverse(correlations);
    frames.forEach((frame, i) => (sds[frame] = sizes[i] / Math.sqrt(precision.get(i, i))));
  });
  return sds;
}

/** Makes each vector at right angles to those before it, and of length 1. */
export function orthonormal(vectors: number[][]): number[][] {
  const ones = vectors[0].map(() => 1);
  const units: number[][] = [];
  const rest = (vector: number[]) => units.reduce((left, unit) => without(ones, left, unit), vector);
  // Twice, since one pass leaves rounding errors that are large beside a small remainder.
  for (const vector of vectors) units.push(normalised(ones, rest(rest(vector))).unit);
  return units;
}

function productsOfFrames(blocks: Float64Array[], noiseSds: number[]): number[][] {
  const sizes = new Float64Array(blocks[0].length);
  blocks.forEach((frame, t) => frame.forEach((value, b) => (sizes[b] += (value / noiseSds[t]) ** 2)));
  const limit = sizes.toSorted()[Math.floor((1 - BRIGHTEST_SHARE) * (sizes.length - 1))] || Infinity;
  const weights = sizes.map((size) => Math.sqrt(Math.min(1, limit / size)));
  const divided = blocks.map((frame, t) => frame.map((value, b) => (weights[b] * value) / noiseSds[t]));
  const products = divided.map(() => Array<number>(divided.length));
  divided.forEach((first, i) => {
    for (let j = 0; j <= i; j++) {
      const second = divided[j];
      let total = 0;
      for (let b = 0; b < first.length; b++) total += first[b] * second[b];
      products[i][j] = total;
      products[j][i] = total;
    }
  });
  return products;
}

/** The leading eigenvectors, by repeated multiplication. A full decomposition takes the cube of the frames. */
function leadingShapes(products: number[][], count: number): number[][] {
  const { length } = products;
  // Added to the diagonal, it keeps the vectors apart where the curves have fewer shapes than are asked for.
  const shift = 1e-11 * sum(products.map((row, i) => row[i])) || 1;
  let shapes = Array.from({ length: count }, (_, order) =>
    products.map((_, i) => Math.cos((Math.PI * order * (i + 0.5)) / length)),
  );
  for (let round = 0; round < ITERATIONS; round++) {
    shapes = orthonormal(
      shapes.map((shape) => products.map((row, i) => sum(product(row, shape)) + shift * shape[i])),
    );
  }
  return shapes;
}

/** The main ways in which a slower or faster tissue would differ from this one, whose whitened curve is `first`. */
function kineticShapes(first: number[], noiseSds: number[], frames: Frames): number[][] {
  const ones = first.map(() => 1);
  const curve = curveThroughFrames(frames, product(first, noiseSds));
  const others = RATES_PER_MIN.map((rate) => {
    const whitened = convolveOverFrames(curve, rate, frames).map((value, frame) => value / noiseSds[frame]);
    return without(ones, whitened, first);
  });
  return principalShapes(ones, others).map(({ shape }) => shape);
}

/**
 * On a slow tracer, tissues differ by less than the noise of a block, and the leading shapes would be the noise's.
 * So those that kinetics allows get a start of some times the noise. Where the scan shows more, it prevails.
 */
function withKineticsFavoured(products: number[][], count: number, noiseSds: number[], frames: Frames) {
  const shapes = leadingShapes(products, count);
  const powerOf = (shape: number[]) =>
    sum(
      product(
        shape,
        products.map((row) => sum(product(row, shape))),
      ),
    );
  const total = sum(products.map((row, i) => row[i]));
  const ofNoise = (total - sum(shapes.map(powerOf))) / (products.length - count);
  if (!(ofNoise > 0)) return products;
  const favoured = kineticShapes(shapes[0], noiseSds, frames).slice(0, HEAD_STARTS.length);
  return products.map((row, i) =>
    row.map(
      (entry, j) => entry + ofNoise * sum(favoured.map((shape, k) => HEAD_STARTS[k] * shape[i] * shape[j])),
    ),
  );
}

/** `blocks` are the frames summed over blocks of voxels, in which the signal stands far above the noise. */
export function temporalBasis(blocks: Float64Array[], noiseSds: number[], frames: Frames): TemporalBasis {
  const count = Math.min(MOST_COMPONENTS, Math.floor(noiseSds.length / 2));
  const products = withKineticsFavoured(productsOfFrames(blocks, noiseSds), count, noiseSds, frames);
  const [first, ...others] = leadingShapes(products, count);
  const shapes = [scaled(first, Math.sign(sum(first)) || 1), ...others];
  const alternating = noiseSds.map((_, frame) => (frame % 2 ? -1 : 1));
  return { noiseSds, shapes, noiseShape: orthonormal([...shapes, alternating])[count] };
}

/** What a curve is multiplied by, frame by frame, to give its amount of a shape. */
export const projectorOf = ({ noiseSds }: TemporalBasis, shape: number[]) =>
  shape.map((value, frame) => value / noiseSds[frame]);

/** The curve that each component stands for. */
export const curvesOf = ({ noiseSds, shapes }: TemporalBasis) =>
  shapes.map((shape) => product(shape, noiseSds));

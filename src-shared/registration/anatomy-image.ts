import type { Samples, Volume } from '../imaging/grid';
import { interpolate } from './interpolation';
import { blockMeans, blur } from './smoothing';
import { slicePositions } from './warp';
import { workingImage } from './working-image';

const AIR_HU = -1000;
/** Denser bone would blur over the scalp and the brain beside it. */
const BONE_HU = 300;

/** A prime, so that the sample keeps to no row or column. */
const SAMPLE_STEP = 61;

/** Air is −1000 in a CT image, and an MR image has nothing far below 0. */
export function isCt({ values }: Volume<Samples>): boolean {
  let airCount = 0;
  for (let at = 0; at < values.length; at += SAMPLE_STEP) if (values[at] < 0.8 * AIR_HU) airCount++;
  return airCount > (0.02 * values.length) / SAMPLE_STEP;
}

const BIAS_FWHM_MM = 90;

/** Divides an image by blur(I²) / blur(I): the broad level of its tissue, in which air has no weight. */
function flatten({ grid, values }: Volume): void {
  const broad = (of: Float32Array) => blur(blockMeans({ grid, values: of }, 10), BIAS_FWHM_MM);
  const squared = new Float32Array(values.length);
  const absolute = new Float32Array(values.length);
  for (let at = 0; at < values.length; at++) {
    squared[at] = values[at] * values[at];
    absolute[at] = Math.abs(values[at]);
  }
  const squares = broad(squared);
  const sums = broad(absolute);
  const level = {
    grid: sums.grid,
    values: squares.values.map((square, at) => (square + 1e-4) / (sums.values[at] + 1e-4)),
  };
  for (let k = 0; k < grid.size[2]; k++) {
    const levels = interpolate(level, slicePositions(grid, k));
    for (let at = 0; at < levels.length; at++) values[k * levels.length + at] /= levels[at];
  }
}

/** The working image of a CT, with air at 0, or of an MR image, with most of its coil's bias taken out. */
export function anatomyImage(source: Volume<Samples>): Volume | null {
  if (isCt(source)) {
    const values = new Float32Array(source.values);
    for (let at = 0; at < values.length; at++)
      values[at] = Math.min(BONE_HU, Math.max(AIR_HU, values[at])) - AIR_HU;
    return workingImage({ grid: source.grid, values });
  }
  const image = workingImage(source);
  if (!image) return null;
  // Smoothing understates a slope, so the second pass takes what the first has left.
  flatten(image);
  flatten(image);
  return image;
}

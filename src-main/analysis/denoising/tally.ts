// What the noisy copies of a scan, and the detail that denoising took out of it, say of its map's errors:
//
//   SE = peak² · √(scatter² + trimmed² + bias²)
//
// The scatter is the copies', around the voxel. They are made from the denoised scan, so they cannot show a lesion that it
// has lost. That is still in what was taken out: detail that would have raised a peak of the map, or deepened a dip, is trimmed.
// Even at low noise a little bias is left, most of all at edges. It is taken as no larger than the scatter.
// The error of DVR or VT grows with its square, so a voxel that is `peak` times its neighbours' mean has more than they pool.
import { addTo } from '#shared/imaging/coarse-series';
import { quantile, sortedFinite } from '#shared/numerics/statistics';
import { boxVoxelCount, newField, type Box, type Field } from '#shared/restoration/denoising/box';

/** Few copies are enough, since neighbouring voxels pool their errors under a Gaussian, of at least a voxel. */
const POOLING_SD_MM = 2.5;
/** A voxel's contrast is that of its pool with surroundings this many times as wide. */
const SURROUNDINGS = 2;
/** A normal variable's standard deviation over its mean size. */
const SD_PER_MEAN_SIZE = Math.sqrt(Math.PI / 2);
/**
 * Set on simulated heads with hot and cold lesions. Below its surroundings a voxel errs less than the copies scatter
 * around it. The trimmed detail is only what is left of a spot after smoothing.
 */
const WEIGHTS = { scatterInDips: 0.75, trimmed: 2.75 };
/** The bias is the larger of these shares. */
const BIAS = { ofContrast: 0.1, ofValue: 0.007 };
/** A voxel's value is held to a multiple of the map's high values. */
const WILD = { highQuantile: 0.995, value: 2 };
const HIGHEST_PEAK = 2;
const MOST_SAMPLES = 50_000;

/** Gives each voxel the sum of `values` over the sum of `weights`, under a Gaussian. The next call overwrites it. */
export type MeanAround = (values: Float32Array, weights: Uint8Array, sdMm: number) => Promise<Field>;

/** One method's map in a box, and how far from it the copies landed. */
export class Tally {
  readonly map: Float32Array;
  /** The map with the detail that denoising took out. */
  readonly detailed: Float32Array;
  /** Over the copies that had an estimate: their number, and the sum of their errors' sizes. */
  private readonly counts: Uint8Array;
  private readonly sizes: Field;

  constructor(
    private readonly box: Box,
    /** Other measures are linear in the data, and a peak's error is its neighbours'. */
    private readonly isDistributionVolume: boolean,
  ) {
    this.map = new Float32Array(boxVoxelCount(box)).fill(NaN);
    this.detailed = this.map.slice();
    this.counts = new Uint8Array(this.map.length);
    this.sizes = newField(box);
  }

  /** Enters a stretch of a copy's map. */
  add(values: Float32Array, start: number): void {
    for (let at = 0, v = start; at < values.length; at++, v++) {
      const error = values[at] - this.map[v];
      if (Number.isNaN(error)) continue;
      this.counts[v]++;
      this.sizes[v] += Math.abs(error);
    }
  }

  /** It uses up the tally. */
  async standardErrors(meanAround: MeanAround): Promise<Field> {
    const { spacingMm } = this.box;
    const poolingSdMm = Math.max(POOLING_SD_MM, spacingMm[0], spacingMm[1]);
    const errors = this.sizes;
    const meanSizes = await meanAround(this.sizes, this.counts, poolingSdMm);
    for (let v = 0; v < errors.length; v++) errors[v] = SD_PER_MEAN_SIZE * meanSizes[v];

    const high = this.highValue();
    const { map, counts, detailed: removed } = this;
    addTo(removed, -1, map);
    // As sums over the copies, which is what their counts divide.
    for (let v = 0; v < map.length; v++) map[v] = counts[v] && counts[v] * within(map[v], WILD.value * high);
    const near = (await meanAround(map, counts, poolingSdMm)).slice();
    const surroundings = await meanAround(map, counts, SURROUNDINGS * poolingSdMm);

    for (let v = 0; v < errors.length; v++) {
      const ofNeighbours = counts[v] * near[v];
      const isPeak = this.isDistributionVolume && ofNeighbours > 0 && map[v] > ofNeighbours;
      const peak = isPeak ? Math.min(HIGHEST_PEAK, map[v] / ofNeighbours) : 1;
      const contrast = near[v] - surroundings[v];
      const scatter = (contrast < 0 ? WEIGHTS.scatterInDips : 1) * errors[v];
      const trimmed = removed[v] * contrast > 0 ? WEIGHTS.trimmed * removed[v] : 0;
      const mostBias = Math.max(BIAS.ofContrast * Math.abs(contrast), BIAS.ofValue * Math.abs(near[v]));
      const bias = Math.min(mostBias, errors[v]);
      errors[v] = peak ** 2 * Math.sqrt(scatter ** 2 + trimmed ** 2 + bias ** 2);
    }
    return errors;
  }

  private highValue(): number {
    const { map } = this;
    const stride = Math.ceil(map.length / MOST_SAMPLES);
    const samples = Float32Array.from({ length: map.length / stride }, (_, at) => Math.abs(map[at * stride]));
    return quantile(sortedFinite(samples), WILD.highQuantile) || Infinity;
  }
}

const within = (value: number, limit: number) => Math.max(-limit, Math.min(limit, value));

import { AXES, planeLength, spacingMm, type Grid, type Volume } from './grid';
import type { Random } from '../numerics/random';

const FWHM_PER_SD = 2 * Math.sqrt(2 * Math.LN2);

/** From the centre outwards. The whole kernel sums to 1. */
export function gaussianTaps(fwhmVoxels: number, reachSds = 2.5): Float32Array {
  const sd = fwhmVoxels / FWHM_PER_SD;
  const length = Math.round(reachSds * sd) + 1;
  const taps = Float32Array.from({ length }, (_, i) => (i ? Math.exp(-(i * i) / (2 * sd * sd)) : 1));
  const total = 2 * taps.reduce((sum, tap) => sum + tap) - 1;
  return taps.map((tap) => tap / total);
}

/** Filters between entries `stride` apart. `from` starts and ends with a margin of the kernel's reach. */
function filter(from: Float32Array, to: Float32Array, taps: Float32Array, stride: number): void {
  const margin = (taps.length - 1) * stride;
  if (!margin) return to.set(from);
  // Two taps in a pass take half the time of one at a time.
  const centre = taps[0];
  for (let tap = 1; tap < taps.length; tap += 2) {
    const near = tap * stride;
    const far = Math.min(margin, near + stride);
    const nearWeight = taps[tap];
    const farWeight = far > near ? taps[tap + 1] : 0;
    for (let i = 0, at = margin; i < to.length; i++, at++) {
      to[i] =
        (tap === 1 ? centre * from[at] : to[i]) +
        nearWeight * (from[at - near] + from[at + near]) +
        farWeight * (from[at - far] + from[at + far]);
    }
  }
}

function isEmpty(values: Float32Array): boolean {
  for (let i = 0; i < values.length; i++) if (values[i]) return false;
  return true;
}

/** Filters each run of `count` entries of `stride` values in place, repeating the first and last. */
export function filterRuns(values: Float32Array, taps: Float32Array, count: number, stride: number): void {
  const length = count * stride;
  const margin = (taps.length - 1) * stride;
  const padded = new Float32Array(length + 2 * margin);
  for (let start = 0; start < values.length; start += length) {
    const run = values.subarray(start, start + length);
    if (isEmpty(run)) continue;
    padded.set(run, margin);
    for (let i = 0; i < margin; i++) {
      padded[i] = run[i % stride];
      padded[margin + length + i] = run[length - stride + (i % stride)];
    }
    filter(padded, run, taps, stride);
  }
}

/** Gaussian blur, in place. Beyond each face, the volume continues as it is at that face. */
export function blur({ grid, values }: Volume, fwhmMm: number): void {
  const strides = [1, grid.size[0], planeLength(grid)];
  for (const axis of AXES) {
    const taps = gaussianTaps(fwhmMm / spacingMm(grid)[axis]);
    if (taps.length > 1) filterRuns(values, taps, grid.size[axis], strides[axis]);
  }
}

function blend(target: Float32Array, kept: number, added: Float32Array, weight: number): void {
  for (let i = 0; i < target.length; i++) target[i] = kept * target[i] + weight * added[i];
}

/** The planes of one volume of noise with variance 1, as white noise is after a Gaussian filter. */
export function* noisePlanes(grid: Grid, fwhmMm: number, random: Random): Generator<Float32Array, never> {
  const [widthMm, heightMm, thicknessMm] = spacingMm(grid);
  const tapsX = gaussianTaps(fwhmMm / widthMm);
  const tapsY = gaussianTaps(fwhmMm / heightMm);
  const gain = (taps: Float32Array) =>
    Math.sqrt(taps.reduce((sum, tap, i) => sum + (i ? 2 : 1) * tap * tap, 0));
  const scale = 1 / (gain(tapsX) * gain(tapsY));
  // Between planes, a first-order recursion with the filter's reach stands in for it: it keeps one plane.
  const reachMm = (2 * fwhmMm) / FWHM_PER_SD;
  const carried = Math.exp(-(thicknessMm * Math.max(thicknessMm, reachMm)) / reachMm ** 2);
  const plane = new Float32Array(planeLength(grid));
  const fresh = new Float32Array(planeLength(grid));
  // Noise has no edges to keep, so rows run on into one another.
  const alongX = new Float32Array(plane.length + 2 * (tapsY.length - 1) * grid.size[0]);
  const white = new Float32Array(alongX.length + 2 * (tapsX.length - 1));
  for (let kept = 0; ; kept = carried) {
    random.fillNormal(white);
    filter(white, alongX, tapsX, 1);
    filter(alongX, fresh, tapsY, grid.size[0]);
    blend(plane, kept, fresh, scale * Math.sqrt(1 - kept * kept));
    yield plane;
  }
}

/** How much `noisePlanes` correlates adjacent voxels. */
export function neighbourCorrelation(fwhmVoxels: number): number {
  const half = gaussianTaps(fwhmVoxels);
  const taps = [...half.toReversed(), ...half.subarray(1)];
  const overlap = (shift: number) => taps.reduce((sum, tap, i) => sum + tap * (taps[i + shift] ?? 0), 0);
  return overlap(1) / overlap(0);
}

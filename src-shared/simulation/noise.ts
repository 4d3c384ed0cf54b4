import type { Frames } from '../acquisition/frames';
import type { Random } from '../numerics/random';

/** The noise level is the mean coefficient of variation of the frames after this time (Seo). */
const LEVEL_FROM_MIN = 5;

/** Counting noise grows with decay and falls with a frame's length: `SD = scale · factor · √C`. */
export const frameNoiseFactors = ({ midMin, durationMin }: Frames, halfLifeMin: number) =>
  midMin.map((mid, i) => Math.sqrt(2 ** (mid / halfLifeMin) / durationMin[i]));

/** The SD of each frame of a curve, at scale 1. */
export const noiseShape = (frames: Frames, curve: readonly number[], halfLifeMin: number) =>
  frameNoiseFactors(frames, halfLifeMin).map((factor, i) => factor * Math.sqrt(Math.max(curve[i], 0)));

/** The scale that gives `curve` this noise level, where 0.5 is 50%. */
export function scaleForLevel(frames: Frames, curve: readonly number[], halfLifeMin: number, level: number) {
  const late = noiseShape(frames, curve, halfLifeMin)
    .map((sd, i) => sd / curve[i])
    .filter((_, i) => frames.midMin[i] >= LEVEL_FROM_MIN);
  return (level * late.length) / late.reduce((sum, variation) => sum + variation);
}

export const addNoise = (curve: readonly number[], shape: readonly number[], scale: number, random: Random) =>
  curve.map((value, i) => value + scale * shape[i] * random.normal());

/** `count` noisy copies of a curve, as one image per frame. */
export const noisyImages = (
  curve: readonly number[],
  shape: readonly number[],
  scale: number,
  count: number,
  random: Random,
) =>
  curve.map((value, frame) => {
    const image = new Float32Array(count);
    const sd = scale * shape[frame];
    random.fillNormal(image);
    for (let i = 0; i < count; i++) image[i] = value + sd * image[i];
    return image;
  });

export function addCountingNoise(plane: Float32Array, unitNoise: Float32Array, factor: number): void {
  for (let i = 0; i < plane.length; i++) plane[i] += factor * Math.sqrt(plane[i]) * unitNoise[i];
}

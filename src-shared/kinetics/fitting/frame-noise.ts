import type { FitSetup } from '../../contract/results';
import { curveThroughFrames } from '../../acquisition/frames';
import { Curves } from '../kernels/curves';
import type { Neighbourhood } from '../kernels/neighbourhood';
import { place } from '../../numerics/simd/workspace';
import { convolveOverFrames, frameAverages } from '../models/sampled-curve';
import { geometricSeries, principalShapes, product } from '../../numerics/vectors';

/** More shapes would start to follow the noise of the long late frames. */
const MOST_SHAPES = 5;
const SHAPE_SMOOTHING_MM = 14;
const RATES_PER_MIN = geometricSeries(0.005, 0.5, 24);

/** Roughly how a frame's variance goes with its counts. Only the ratios between frames matter. */
export function relativeVariances({ frames, reference, meanCurve, halfLifeMin }: FitSetup): number[] {
  const level = (meanCurve ?? reference)!;
  const least = 0.1 * Math.max(...level);
  return level.map(
    (value, i) =>
      (Math.max(value, least) * 2 ** (frames.midMin[i] / (halfLifeMin ?? Infinity))) / frames.durationMin[i],
  );
}

/** The few shapes that best span all that compartments can make of the input, orthonormal under `weights`. */
function kineticShapes(setup: FitSetup, weights: number[]): number[][] {
  const { frames, input, plasma, reference } = setup;
  const inputCurve = input === 'plasma' ? plasma! : curveThroughFrames(frames, reference!);
  const direct = input === 'plasma' ? frameAverages(setup.wholeBlood ?? inputCurve, frames) : reference!;
  const family = [direct, ...RATES_PER_MIN.map((rate) => convolveOverFrames(inputCurve, rate, frames))];
  const count = Math.max(1, Math.min(MOST_SHAPES, Math.floor(weights.length / 2)));
  return principalShapes(weights, family)
    .slice(0, count)
    .map(({ shape }) => shape);
}

/**
 * A voxel's own amount of the main shape, with the finer shapes in the proportions of its surroundings.
 * Its own are mostly noise, which would pass for kinetics and make a Logan plot seem better determined.
 */
function withNeighboursShape([own, ...finer]: Float32Array[], neighbours: Neighbourhood): Float32Array[] {
  const smooth = (row: typeof own) => neighbours.mean(row, neighbours.pixels(SHAPE_SMOOTHING_MM));
  const around = smooth(own);
  const smoothed = finer.map(smooth);
  for (let v = 0; v < own.length; v++) {
    const ratio = Math.max(0, Math.min(2, own[v] / around[v])) || 0;
    for (const row of smoothed) row[v] *= ratio;
  }
  return [own, ...smoothed];
}

/**
 * Splits curves into a smooth part and frame noise, without assuming any one model. The noise is scaled
 * up by what the smooth part absorbs, so that its variance is the frame's own.
 */
export function noiseSeparator(setup: FitSetup) {
  const weights = relativeVariances(setup).map((variance) => 1 / variance);
  const shapes = kineticShapes(setup, weights);
  const projectors = shapes.map((shape) => product(shape, weights));
  const gains = weights.map((weight, i) => {
    const leverage = shapes.reduce((total, shape) => total + weight * shape[i] ** 2, 0);
    return 1 / Math.sqrt(Math.max(1 - leverage, 0.05));
  });

  return (curves: Curves, neighbours: Neighbourhood | null = null) => {
    const amounts = curves.project(projectors).map((row) => place(Float32Array, row));
    const steadied = neighbours ? withNeighboursShape(amounts, neighbours) : amounts;
    const smooth = new Curves(curves.count, curves.frameCount).clear();
    const noise = new Curves(curves.count, curves.frameCount).clear();
    gains.forEach((gain, frame) => {
      noise.addToFrame(frame, gain, curves.frame(frame));
      shapes.forEach((shape, k) => {
        smooth.addToFrame(frame, shape[frame], steadied[k]);
        noise.addToFrame(frame, -gain * shape[frame], amounts[k]);
      });
    });
    return { smooth, noise };
  };
}

import type { CurveReview, FitSetup } from '../../contract/results';
import { integrate, startsTooLate } from '../../acquisition/frames';
import { product, ratiosWherePositive, sum, weightedDot } from '../../numerics/vectors';
import type { Plot } from '../methods/method';
import { firstFrameFrom, frameWeights, integratedInput } from './setup';

/** `∫C/C` against `U/C`. Null for a scan that starts too late to give the integrals. */
const loganPlot: Plot = (setup, curve) => {
  if (setup.staticScan || startsTooLate(setup.frames, setup.reference ?? setup.meanCurve ?? curve))
    return null;
  const ofReference = setup.k2refPerMin ? '(∫R + R/k2′)' : '∫R';
  return {
    title: 'Logan plot',
    xLabel: `${setup.input === 'plasma' ? '∫P' : ofReference} / C (min)`,
    yLabel: '∫C / C (min)',
    x: ratiosWherePositive(integratedInput(setup), curve),
    y: ratiosWherePositive(integrate(setup.frames, curve), curve),
    firstFrame: firstFrameFrom(setup, setup.tstarMin),
  };
};

/** A tissue curve's points on a plot, with the weighted least-squares line through those from t*. */
export function graphicalPlot(setup: FitSetup, curve: number[], plot = loganPlot): CurveReview['graphical'] {
  const points = plot(setup, curve);
  if (!points) return null;
  const isFitted = (_: number, i: number) =>
    i >= points.firstFrame && Number.isFinite(points.x[i] + points.y[i]);
  const weights = frameWeights(setup, 'uniform').filter(isFitted);
  const x = points.x.filter(isFitted);
  const y = points.y.filter(isFitted);

  const meanX = sum(product(weights, x)) / sum(weights);
  const meanY = sum(product(weights, y)) / sum(weights);
  const centred = x.map((value) => value - meanX);
  const slope = weightedDot(weights, centred, y) / weightedDot(weights, centred, centred);
  return { ...points, slope, intercept: meanY - slope * meanX };
}

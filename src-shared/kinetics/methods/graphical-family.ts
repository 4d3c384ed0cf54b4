import type { FitSetup } from '../../contract/results';
import { integralCoefficients, integrate } from '../frames';
import { drive, fitWindow } from '../setup';
import { plusScaled, weightedDot } from '../vectors';
import { CITATIONS } from './citations';
import { volumeMeasures, volumeOf } from './measures';
import type { Method } from './method';

export const graphicalWindow = (setup: FitSetup, unknowns = 2) =>
  fitWindow(setup, 'uniform', unknowns, setup.tstarMin);

/** From t*, the curve that obeys `∫C = V·U + b·C` exactly, with the b that suits the measured one best. */
export function linePrediction(setup: FitSetup, curve: number[], volume: number): number[] {
  const { first, weights } = graphicalWindow(setup);
  const { whole, own } = integralCoefficients(setup.frames);
  const u = drive(setup);
  const excess = plusScaled(integrate(setup.frames, curve), -volume, u);
  const intercept = weightedDot(weights, excess, curve) / weightedDot(weights, curve, curve);
  let area = 0;
  return curve.map((measured, i) => {
    const predicted = i < first ? NaN : (volume * u[i] - area) / (own[i] - intercept);
    area += whole[i] * (i < first ? measured : predicted);
    return predicted;
  });
}

/** What all methods share that fit the straight part of Logan's plot. */
export const GRAPHICAL_FAMILY = {
  citation: CITATIONS.logan2011,
  inputs: ['plasma', 'reference'],
  needs: { k2ref: 'optional', tstar: 'required', integral: ['plasma', 'reference'] },
  parameters: [],
  defaultWeights: 'uniform',
  measures: volumeMeasures,
  model: (setup, curve, estimates) => linePrediction(setup, curve, estimates[volumeOf(setup.input).id]),
} satisfies Partial<Method>;

import type { FitSetup } from '../../contract/results';
import { integrate } from '../frames';
import type { Curves } from '../kernels/curves';
import { multilinearSummer } from '../kernels/sums';
import { fitWindow } from '../setup';
import { normalised, weightedDot, without } from '../vectors';
import { NEGLIGIBLE, type RawEstimates } from './method';

/**
 * The regression `∫C = β1·∫R + β2·R + β3·C`. The two exact columns are made orthonormal once:
 * `∫R = r11·a` and `R = r12·a + r22·b`. What is left of C and ∫C at right angles to both decides β3,
 * and that choice is all that tells least squares, MRTM and total least squares apart.
 */
export function multilinearSystem(setup: FitSetup) {
  const window = fitWindow(setup, 'duration', 3);
  const { weights } = window;
  const reference = setup.reference!;
  const { unit: a, length: r11 } = normalised(weights, integrate(setup.frames, reference));
  const { unit: b, length: r22 } = normalised(weights, without(weights, reference, a));
  const r12 = weightedDot(weights, reference, a);
  return { r11, r12, r22, frameCount: weights.length, sumsOf: multilinearSummer(window, a, b) };
}

export type MultilinearSystem = ReturnType<typeof multilinearSystem>;
export type Betas = [Float64Array, Float64Array, Float64Array];

/** Gives β3 from the sums of squares and products that are left of C and y = ∫C. */
export type Slope = (cc: number, cy: number, yy: number) => number;

/**
 * Solves for β where only C may be noisy. A curve proportional to the reference has no kinetics of its
 * own: β1 is then the ratio, and the others are NaN.
 */
export function solveMultilinear(
  system: MultilinearSystem,
  slope: Slope,
  curves: Curves,
  regressors = curves,
) {
  const [r12, per11, per22] = [system.r12, 1 / system.r11, 1 / system.r22];
  const sums = system.sumsOf(curves, regressors);
  const { aC, bC, aI, bI, CC, CI, II } = sums;
  const [beta1, beta2, beta3] = curves.rows(3);
  for (let v = 0; v < beta1.length; v++) {
    if (II[v] - aI[v] * aI[v] <= NEGLIGIBLE * II[v]) {
      beta1[v] = II[v] ? aI[v] * per11 : NaN;
      beta2[v] = beta3[v] = NaN;
      continue;
    }
    const cc = CC[v] - aC[v] * aC[v] - bC[v] * bC[v];
    const cy = CI[v] - aC[v] * aI[v] - bC[v] * bI[v];
    const yy = II[v] - aI[v] * aI[v] - bI[v] * bI[v];
    beta3[v] = cc > NEGLIGIBLE * CC[v] ? slope(cc, cy, yy) : NaN;
    beta2[v] = (bI[v] - beta3[v] * bC[v]) * per22;
    beta1[v] = (aI[v] - beta3[v] * aC[v] - r12 * beta2[v]) * per11;
  }
  return { sums, betas: [beta1, beta2, beta3] as Betas };
}

/** `β = (DVR, DVR/k2', −DVR/k2)`. The rows are reused. */
export function estimatesFromBetas([dvr, beta2, beta3]: Betas): RawEstimates {
  for (let v = 0; v < dvr.length; v++) {
    const inverse = -1 / beta3[v];
    beta2[v] = Number.isNaN(inverse) ? dvr[v] : beta2[v] * inverse;
    beta3[v] = dvr[v] * inverse;
  }
  return { values: { DVR: dvr, R1: beta2, k2: beta3 } };
}

import type { Curves } from '../kernels/curves';
import { solveMultilinear, type Betas, type MultilinearSystem } from './multilinear-system';

export interface TotalFit {
  sums: ReturnType<MultilinearSystem['sumsOf']>;
  betas: Betas;
  /** The diagonal of μP for the columns R and C. */
  shifts: [Float64Array, Float64Array];
}

/** As the determinant over the greater eigenvalue, which does not cancel. */
const leastEigenvalue = (cc: number, cy: number, yy: number) =>
  (2 * (cc * yy - cy * cy)) / (cc + yy + Math.sqrt((cc - yy) * (cc - yy) + 4 * cy * cy));

/** MTLS1: the column C is noisy, and so is y. */
export function withNoisyTissue(system: MultilinearSystem, curves: Curves): TotalFit {
  const slope = (cc: number, cy: number, yy: number) => cy / (cc - leastEigenvalue(cc, cy, yy));
  const { sums, betas } = solveMultilinear(system, slope, curves);
  const { aC, bC, aI, bI, CC, CI } = sums;
  const [none, mu] = curves.rows(2);
  for (let v = 0; v < mu.length; v++) {
    // β3 = cy/(cc − μ), turned round.
    mu[v] = CC[v] - aC[v] * aC[v] - bC[v] * bC[v] - (CI[v] - aC[v] * aI[v] - bC[v] * bI[v]) / betas[2][v];
  }
  return { sums, betas, shifts: [none.fill(0), mu] };
}

/** The least root of `μ³ − trace·μ² + minors·μ − determinant`. Newton's steps rise to it from zero. */
function leastRoot(trace: number, minors: number, determinant: number): number {
  let mu = 0;
  for (let round = 0; round < 60; round++) {
    const step = (((mu - trace) * mu + minors) * mu - determinant) / ((3 * mu - 2 * trace) * mu + minors);
    mu -= step;
    if (!(Math.abs(step) > 1e-12 * mu)) break;
  }
  return mu;
}

/** MTLS2: the column R is noisy too, so only ∫R is projected out. */
export function withNoisyReference(system: MultilinearSystem, curves: Curves): TotalFit {
  const { r11, r12, r22 } = system;
  // Least squares finds the singular voxels, and leaves them as they should stay.
  const { sums, betas } = solveMultilinear(system, (cc, cy) => cy / cc, curves);
  const { aC, bC, aI, bI, CC, CI, II } = sums;
  const [beta1, beta2, beta3] = betas;
  const [mu] = curves.rows(1);
  const rr = r22 * r22;
  for (let v = 0; v < mu.length; v++) {
    if (Number.isNaN(beta3[v])) continue;
    const rc = r22 * bC[v];
    const ry = r22 * bI[v];
    const cc = CC[v] - aC[v] * aC[v];
    const cy = CI[v] - aC[v] * aI[v];
    const yy = II[v] - aI[v] * aI[v];
    const determinant = rr * ((cc - bC[v] * bC[v]) * (yy - bI[v] * bI[v]) - (cy - bC[v] * bI[v]) ** 2);
    mu[v] = leastRoot(rr + cc + yy, rr * (cc + yy) - rc * rc - ry * ry + cc * yy - cy * cy, determinant);
    const pivot = (rr - mu[v]) * (cc - mu[v]) - rc * rc;
    beta2[v] = (ry * (cc - mu[v]) - rc * cy) / pivot;
    beta3[v] = (cy * (rr - mu[v]) - rc * ry) / pivot;
    beta1[v] = (aI[v] - beta3[v] * aC[v] - r12 * beta2[v]) / r11;
  }
  return { sums, betas, shifts: [mu, mu] };
}

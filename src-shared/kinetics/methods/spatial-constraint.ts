import type { MultilinearSystem } from './multilinear-system';
import type { TotalFit } from './total-least-squares';

function penalty(variance: number, beta: number, target: number): number {
  const square = (beta - target) * (beta - target);
  const least = 1e-12 * target * target;
  return variance / (square > least ? square : least);
}

/**
 * Draws each voxel's β towards its smoothed neighbourhood's, in place: the more so the noisier its fit
 * and the closer the two already are, so that true edges survive. With `A = XᵀWX − μP`, this solves
 * `(A + H)·δ = H·(βs − β0)` for the step δ, which keeps its precision where H is huge or tiny.
 */
export function constrain(system: MultilinearSystem, fit: TotalFit, targets: Float32Array[]): void {
  const { r11, r12, r22, frameCount } = system;
  const { aC, bC, bI, CC } = fit.sums;
  const { cc, cy, yy } = fit.remainders;
  const [beta1, beta2, beta3] = fit.betas;
  const [target1, target2, target3] = targets;
  const { mu } = fit;
  const onReference = Number(fit.noisyReference);
  const perFreedom = 1 / (frameCount - 3);
  const a12 = r11 * r12;

  for (let v = 0; v < beta1.length; v++) {
    const b3 = beta3[v];
    if (Number.isNaN(b3)) continue;
    const alongB = bI[v] - r22 * beta2[v] - bC[v] * b3;
    const variance = Math.abs(yy[v] - 2 * b3 * cy[v] + b3 * b3 * cc[v] + alongB * alongB) * perFreedom;

    const h1 = penalty(variance, beta1[v], target1[v]);
    const h2 = penalty(variance, beta2[v], target2[v]);
    const h3 = penalty(variance, b3, target3[v]);
    const g1 = h1 * (target1[v] - beta1[v]);
    const g2 = h2 * (target2[v] - beta2[v]);
    const g3 = h3 * (target3[v] - b3);

    // Gaussian elimination on the symmetric 3 × 3 system.
    const a13 = r11 * aC[v];
    const inverse1 = 1 / (r11 * r11 + h1);
    const l21 = a12 * inverse1;
    const l31 = a13 * inverse1;
    const inverse2 = 1 / (r12 * r12 + r22 * r22 - onReference * mu[v] + h2 - l21 * a12);
    const u23 = r12 * aC[v] + r22 * bC[v] - l21 * a13;
    const l32 = u23 * inverse2;
    const z2 = g2 - l21 * g1;
    const step3 = (g3 - l31 * g1 - l32 * z2) / (CC[v] - mu[v] + h3 - l31 * a13 - l32 * u23);
    const step2 = z2 * inverse2 - l32 * step3;
    beta1[v] += g1 * inverse1 - l21 * step2 - l31 * step3;
    beta2[v] += step2;
    beta3[v] += step3;
  }
}

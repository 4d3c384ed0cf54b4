import { twoSidedP } from '../numerics/distributions';

/** An estimated variance, or a part of one. */
export interface Variance {
  variance: number;
  degrees: number;
}

/** Of the trapezoid rule, in a variable whose sinh counts the SDs of logit B. */
const STEP = 0.125;
const STEPS_EACH_WAY = 36;

/**
 * The two-sided p of Behrens and Fisher, for a difference d whose variance is v₁ + v₂. Whatever the true variances,
 * it errs on the safe side (Robinson, Ann Stat 1976;4:963), which Welch's approximation does not do far in the tail.
 * With Student's T, ν = ν₁ + ν₂, and B from Beta(ν₁/2, ν₂/2):
 *
 *     p = P(|√v₁·T(ν₁) + √v₂·T(ν₂)| > |d|) = mean over B of P(|T(ν)| > |d| / √((v₁ν₁/B + v₂ν₂/(1 − B)) / ν))
 */
export function behrensFisherP(difference: number, first: Variance, second: Variance): number {
  const degrees = first.degrees + second.degrees;
  const centre = Math.log(first.degrees / second.degrees);
  const width = Math.sqrt(2 / first.degrees + 2 / second.degrees);
  let weighted = 0;
  let total = 0;
  for (let step = -STEPS_EACH_WAY; step <= STEPS_EACH_WAY; step++) {
    const logit = centre + width * Math.sinh(step * STEP);
    // ν₁/(ν·B) and ν₂/(ν·(1 − B)), which are both 1 at the centre.
    const ofFirst = (first.degrees / degrees) * (1 + Math.exp(-logit));
    const ofSecond = (second.degrees / degrees) * (1 + Math.exp(logit));
    const logDensity = -(first.degrees * Math.log(ofFirst) + second.degrees * Math.log(ofSecond)) / 2;
    const weight = Math.exp(logDensity) * Math.cosh(step * STEP);
    if (!weight) continue;
    const t = difference / Math.sqrt(first.variance * ofFirst + second.variance * ofSecond);
    weighted += weight * twoSidedP(t, degrees);
    total += weight;
  }
  return weighted / total;
}

import type { Frames, SampledCurve } from '../../acquisition/frames';
import { convolveOverFrames } from './sampled-curve';

/** K1 is in mL/cm³/min, the others in 1/min. Without k3 there is one tissue. */
export interface RateConstants {
  K1: number;
  k2: number;
  k3?: number;
  k4?: number;
}

export const distributionVolume = ({ K1, k2, k3 = 0, k4 = 0 }: RateConstants) =>
  (K1 / k2) * (k3 ? 1 + k3 / k4 : 1);

/** Ki, the rate at which a tissue without k4 traps the tracer. */
export const netInflux = ({ K1, k2, k3 = 0 }: RateConstants) => (K1 * k3) / (k2 + k3);

/** The frame averages of a tissue with `plasma` as its input. */
export function tissueCurve(plasma: SampledCurve, frames: Frames, rates: RateConstants): number[] {
  const { K1, k2, k3 = 0, k4 = 0 } = rates;
  if (!k3) return convolveOverFrames(plasma, k2, frames).map((value) => K1 * value);
  const sum = k2 + k3 + k4;
  const spread = Math.sqrt(sum * sum - 4 * k2 * k4);
  const slowRate = (sum - spread) / 2;
  const fastRate = (sum + spread) / 2;
  const slowShare = (k3 + k4 - slowRate) / spread;
  const fast = convolveOverFrames(plasma, fastRate, frames);
  return convolveOverFrames(plasma, slowRate, frames).map(
    (slow, i) => K1 * (slowShare * slow + (1 - slowShare) * fast[i]),
  );
}

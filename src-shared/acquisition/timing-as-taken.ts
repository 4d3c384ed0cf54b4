import type { Acquisition, Corrections } from '../contract/acquisition';
import { applyCorrections, checkAcquisition, everyFrame, resolveTiming, type Timing } from './timing';

/** The timing of every frame, whichever are fitted. Null where a frame was left out for a fault in its times. */
export function timingAsTaken(acquisition: Acquisition, corrections: Corrections): Timing | null {
  const frameCount = (corrections.startSec ?? acquisition.startSec).length || 1;
  const problems = checkAcquisition(applyCorrections(acquisition, corrections), frameCount);
  if (problems.some(({ severity }) => severity === 'error')) return null;
  return resolveTiming(acquisition, frameCount, everyFrame(corrections));
}

import { InputError } from '../../contract/problem';
import { fitOneTissue } from '../compartments';
import { makeFrames, type SampledCurve } from '../frames';
import { minimise } from '../minimise';
import { valuesAt } from '../sampled-curve';
import { where, type ScanFacts } from './samples';

export const MAX_FITTED_DELAY_SEC = 90;
/** One tissue describes any brain curve for about this long. */
const EARLY_MIN = 5;
const LEAST_FRAMES = 6;

/** The curve `delaySec` later. */
export function shift(curve: SampledCurve, delaySec: number): SampledCurve {
  if (!delaySec) return curve;
  const delayMin = delaySec / 60;
  const { timeMin, values } = where(curve, (min) => min + delayMin > 0);
  return {
    timeMin: [Math.max(0, delayMin), ...timeMin.map((min) => min + delayMin)],
    values: [delaySec > 0 ? 0 : valuesAt(curve, [-delayMin])[0], ...values],
  };
}

/** The delay under which one tissue with blood volume best fits the early whole-brain curve. */
export function fitDelay(plasma: SampledCurve, wholeBlood: SampledCurve | null, scan: ScanFacts) {
  const count = scan.frames.midMin.filter((mid) => mid < EARLY_MIN).length;
  if (!scan.wholeBrainCurve || count < LEAST_FRAMES) {
    throw new InputError(
      `The delay can be fitted only to a brain curve with ${LEAST_FRAMES} frames or more in the first ${EARLY_MIN} min. Give it in seconds instead.`,
    );
  }
  const frames = makeFrames(scan.frames.startMin.slice(0, count), scan.frames.durationMin.slice(0, count));
  const measured = scan.wholeBrainCurve.slice(0, count);
  const fitAt = (delaySec: number) =>
    fitOneTissue(
      frames,
      frames.durationMin,
      shift(plasma, delaySec),
      wholeBlood && shift(wholeBlood, delaySec),
      measured,
    ).model;
  const misfit = (delaySec: number) =>
    fitAt(delaySec).reduce((sum, value, i) => sum + frames.durationMin[i] * (value - measured[i]) ** 2, 0);
  const delaySec =
    Math.round(10 * minimise(misfit, -MAX_FITTED_DELAY_SEC, MAX_FITTED_DELAY_SEC, 60).at) / 10 || 0;
  const { midMin: timeMin } = frames;
  return { delaySec, measured: { timeMin, values: measured }, model: { timeMin, values: fitAt(delaySec) } };
}

import type { Problem } from '../../contract/problem';
import { counted, rounded } from '../../text/format';
import { integralsAt } from '../models/sampled-curve';
import { medianOf } from '../../numerics/statistics';
import { scaled } from '../../numerics/vectors';
import { BOLUS_MIN, isSampledAt, TOLERATED_DISAGREEMENT, samplesWhere, type NamedSamples } from './samples';

/** An autosampler's counts are noisy, so they are averaged this far to each side of a manual sample. */
const REACH_MIN = 10 / 60;
const LEAST_PAIRS = 2;

/** Scales an autosampler's whole blood to the manual samples, whose counter is the calibrated one. */
export function calibrate(automatic: NamedSamples, manual: NamedSamples, problems: Problem[]): NamedSamples {
  const covered = (min: number) =>
    [min - REACH_MIN, min, min + REACH_MIN].every((at) => isSampledAt(automatic, at));
  const shared = samplesWhere(manual, (min, value) => min > BOLUS_MIN && value > 0 && covered(min));
  if (shared.timeMin.length < LEAST_PAIRS) return automatic;
  const integralsUpTo = (offset: number) =>
    integralsAt(
      automatic,
      shared.timeMin.map((min) => min + offset),
    );
  const before = integralsUpTo(-REACH_MIN);
  const after = integralsUpTo(REACH_MIN);
  const factor = medianOf(shared.values.map((value, i) => (2 * REACH_MIN * value) / (after[i] - before[i])));
  if (!(factor > 0 && factor < Infinity)) return automatic;
  const large = Math.abs(factor - 1) > TOLERATED_DISAGREEMENT;
  const message = `${automatic.name} is multiplied by ${rounded(factor)}, to agree with ${counted(shared.values.length, 'sample')} in ${manual.name}.${large ? ' That is a large factor: check both calibrations and units.' : ''}`;
  problems.push({ severity: large ? 'warning' : 'note', code: 'autosampler-calibrated', message });
  return { ...automatic, values: scaled(automatic.values, factor) };
}

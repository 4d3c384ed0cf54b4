// After the bolus, blood curves are smooth against log time on a log scale. What a parabola through three
// samples cannot foretell of the fourth is their noise.
import type { SampledCurve } from '../../acquisition/frames';
import type { PlasmaError } from '../../contract/blood';
import { product, sum } from '../../numerics/vectors';

const BOLUS_ENDS_MIN = 2;
const SAMPLES_IN_DIFFERENCE = 4;
/** A sample's noise is pooled from the differences this near it, since an autosampler's is not a manual sample's. */
const POOLED_TO_EITHER_SIDE = 6;
const MOST_ERRORS = 16;

/** The third divided difference of four samples, scaled to the variance of one. */
function roughness(x: number[], y: number[]): number {
  const weights = x.map(
    (own, i) => 1 / x.reduce((total, other, j) => (j === i ? total : total * (own - other)), 1),
  );
  return sum(product(weights, y)) / Math.hypot(...weights);
}

/** Each sample's noise, as a share of its value. Null where too few samples follow the bolus. */
function relativeSds({ timeMin, values }: SampledCurve): number[] | null {
  const late = [...timeMin.keys()].filter(
    (i) => timeMin[i] >= BOLUS_ENDS_MIN && values[i] > 0 && timeMin[i] !== timeMin[i - 1],
  );
  const squares = late.slice(0, Math.max(0, late.length - SAMPLES_IN_DIFFERENCE + 1)).map((_, at) => {
    const four = late.slice(at, at + SAMPLES_IN_DIFFERENCE);
    const logOf = (series: readonly number[]) => four.map((i) => Math.log(series[i]));
    return roughness(logOf(timeMin), logOf(values)) ** 2;
  });
  if (!squares.length) return null;
  return timeMin.map((_, i) => {
    const centre = Math.max(0, Math.min(squares.length - 1, i - late[0] - 1));
    const near = squares.slice(
      Math.max(0, centre - POOLED_TO_EITHER_SIDE),
      centre + POOLED_TO_EITHER_SIDE + 1,
    );
    return Math.sqrt(sum(near) / near.length);
  });
}

/** The independent errors that the noise of some samples gives a curve through them. Many samples are grouped. */
export function sampleErrors(samples: SampledCurve, delayMin: number): PlasmaError[] {
  const sds = relativeSds(samples);
  if (!sds) return [];
  const { timeMin } = samples;
  // Groups are of equal length in the root of time: a late sample weighs more than a second of the bolus.
  const groupOf = (min: number) => Math.floor(MOST_ERRORS * Math.sqrt(Math.max(0, min) / timeMin.at(-1)!));
  const groups = [...new Set(timeMin.map(groupOf))].map((group) =>
    [...timeMin.keys()].filter((i) => groupOf(timeMin[i]) === group),
  );
  const peaks = groups.map((members) => delayMin + sum(members.map((i) => timeMin[i])) / members.length);
  return groups.map((members, at) => ({
    fromMin: peaks[at - 1] ?? peaks[at],
    peakMin: peaks[at],
    toMin: peaks[at + 1] ?? peaks[at],
    relativeSd: Math.hypot(...members.map((i) => sds[i])) / members.length,
  }));
}

/** One such error at one standard deviation. The first and the last go on beyond their samples. */
export function plasmaChange(
  plasma: SampledCurve,
  { fromMin, peakMin, toMin, relativeSd }: PlasmaError,
): number[] {
  return plasma.timeMin.map((min, i) => {
    const span = min < peakMin ? peakMin - fromMin : toMin - peakMin;
    const share = span ? Math.max(0, 1 - Math.abs(min - peakMin) / span) : 1;
    return share * relativeSd * plasma.values[i];
  });
}

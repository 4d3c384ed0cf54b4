import { fQuantile } from '../numerics/distributions';
import { meanAndSd } from '../numerics/statistics';
import { sum } from '../numerics/vectors';
import { ALPHA, intervalOf, NO_INTERVAL, type Interval } from './interval';

export type Pair = readonly [test: number, retest: number];

export interface Repeatability {
  pairCount: number;
  testMean: number;
  retestMean: number;
  /** The mean of 200·(retest − test)/(retest + test). */
  changePercent: Interval;
  /** The mean of its absolute value. */
  variabilityPercent: number;
  icc: Interval;
}

/**
 * The one-way ICC(1,1) of Shrout and Fleiss, Psychol Bull 1979;86:420, from the mean squares between and within
 * participants. Its interval is that of their ratio F.
 *
 *     ICC = (MSB − MSW) / (MSB + MSW) = 1 − 2 / (F + 1)
 */
function intraclassCorrelation(pairs: readonly Pair[]): Interval {
  const count = pairs.length;
  if (count < 2) return NO_INTERVAL;
  const between = 2 * meanAndSd(pairs.map(([test, retest]) => (test + retest) / 2)).sd ** 2;
  const within = sum(pairs.map(([test, retest]) => (retest - test) ** 2 / 2)) / count;
  const iccOf = (f: number) => 1 - 2 / (f + 1);
  const f = between / within;
  return {
    value: iccOf(f),
    low: iccOf(f / fQuantile(1 - ALPHA / 2, count - 1, count)),
    high: iccOf(f * fQuantile(1 - ALPHA / 2, count, count - 1)),
  };
}

/** Of the pairs that have both values. Per cents are given only where every pair's mean exceeds `leastValue`. */
export function repeatabilityOf(all: readonly Pair[], leastValue = 0): Repeatability {
  const pairs = all.filter(([test, retest]) => Number.isFinite(test + retest));
  const changes = pairs.map(([test, retest]) =>
    (test + retest) / 2 > leastValue ? (200 * (retest - test)) / (retest + test) : NaN,
  );
  const { mean, sd } = meanAndSd(changes);
  return {
    pairCount: pairs.length,
    testMean: meanAndSd(pairs.map(([test]) => test)).mean,
    retestMean: meanAndSd(pairs.map(([, retest]) => retest)).mean,
    changePercent: intervalOf(mean, sd / Math.sqrt(pairs.length), pairs.length - 1),
    variabilityPercent: meanAndSd(changes.map(Math.abs)).mean,
    icc: intraclassCorrelation(pairs),
  };
}

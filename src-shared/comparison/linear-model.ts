// Differences between groups, adjusted for covariates.
import { Matrix, SingularValueDecomposition } from 'ml-matrix';
import { twoSidedP } from '../numerics/distributions';
import { meanAndSd } from '../numerics/statistics';
import { sum } from '../numerics/vectors';
import { behrensFisherP, type Variance } from './behrens-fisher';
import { intervalOf, type Interval } from './interval';

/** Of the design's singular values, the largest over the smallest. Beyond it, a column repeats the others. */
const WORST_CONDITION = 1e4;
/** Welch's test finds too much where a group is smaller than this, and the other is over so many times its size. */
const LOPSIDED = { size: 8, ratio: 1.5 };

/** A row for each participant. */
export interface Design {
  /** From 0, which is the group that the others are compared with. */
  groups: number[];
  groupCount: number;
  /** By column. */
  covariates: number[][];
}

export interface Contrast {
  difference: Interval;
  t: number;
  degrees: number;
  p: number;
  /** Holds far into the tail, where a correction for many tests looks. It is never below `p`. */
  pStrict: number;
}

/** A column for each group's level, and then the covariates, in units of their SD. */
function designMatrix({ groups, groupCount, covariates }: Design): Matrix {
  const levels = Array.from({ length: groupCount }, (_, group) => groups.map((own) => Number(own === group)));
  const standardised = covariates.map((column) => {
    const { mean, sd } = meanAndSd(column);
    return column.map((value) => (sd > 1e-12 * Math.abs(mean) ? (value - mean) / sd : 0));
  });
  return new Matrix([...levels, ...standardised]).transpose();
}

/** Null where the columns do not determine their coefficients, or leave nothing to estimate the noise from. */
function solverOf(matrix: Matrix): Matrix | null {
  if (matrix.rows <= matrix.columns) return null;
  const decomposition = new SingularValueDecomposition(matrix);
  return decomposition.condition < WORST_CONDITION ? decomposition.inverse() : null;
}

export const isEstimable = (design: Design) => solverOf(designMatrix(design)) !== null;

/** A sum of variances, with Satterthwaite's degrees of freedom. */
function sumOfVariances(parts: readonly Variance[]): Variance {
  const variance = sum(parts.map((part) => part.variance));
  const uncertainty = sum(parts.map((part) => part.variance ** 2 / part.degrees));
  return { variance, degrees: uncertainty ? variance ** 2 / uncertainty : parts[0].degrees };
}

function contrastOf(difference: number, { variance, degrees }: Variance): Contrast {
  const standardError = Math.sqrt(variance);
  const t = difference / standardError;
  const p = twoSidedP(t, degrees);
  return { difference: intervalOf(difference, standardError, degrees), t, degrees, p, pStrict: p };
}

function isLopsided(sizes: readonly number[]): boolean {
  const smaller = Math.min(...sizes);
  return smaller < LOPSIDED.size && Math.max(...sizes) > LOPSIDED.ratio * smaller;
}

/**
 * Each group against group 0, by least squares in: value = level of the group + Σ slope·covariate + noise.
 *
 * A difference is a weighted sum of the values, Σ w·y. With residuals e and leverages h, each group g has
 *
 *     ν = Σ (1 − h),   s² = Σ e² / ν,   v = s²·Σ w²,   and then   SE² = Σ v,   degrees = (Σ v)² / Σ (v²/ν)
 *
 * Without covariates that is Welch's test. But a small group that happens to vary little would then be given the
 * degrees of the large one, and too small a p. So lopsided groups get the lesser ν, which is safe whatever the
 * variances (Mickey and Brown, Ann Math Stat 1966;37:639).
 *
 * With `equalVariances` all participants share one s², which is the classical analysis of covariance.
 * Null where the design cannot be estimated.
 */
export function contrastsOf(
  values: readonly number[],
  design: Design,
  equalVariances: boolean,
): Contrast[] | null {
  const matrix = designMatrix(design);
  const solver = solverOf(matrix);
  if (!solver) return null;
  const fitted = matrix.mmul(solver.mmul(Matrix.columnVector([...values])));
  const everyone = [...values.keys()];
  const leverages = everyone.map((at) => matrix.getRowVector(at).dot(solver.getColumnVector(at)));
  const pools = equalVariances
    ? [everyone]
    : Array.from({ length: design.groupCount }, (_, group) =>
        everyone.filter((at) => design.groups[at] === group),
      );
  const noises = pools.map((members) => {
    const degrees = sum(members.map((at) => 1 - leverages[at]));
    return {
      members,
      degrees,
      variance: sum(members.map((at) => (values[at] - fitted.get(at, 0)) ** 2)) / degrees,
    };
  });
  if (noises.some(({ degrees }) => degrees < 1e-6)) return null;

  return Array.from({ length: design.groupCount - 1 }, (_, other) => {
    const weights = everyone.map((at) => solver.get(other + 1, at) - solver.get(0, at));
    const difference = sum(everyone.map((at) => weights[at] * values[at]));
    const parts = noises.map(({ members, variance, degrees }) => ({
      variance: variance * sum(members.map((at) => weights[at] ** 2)),
      degrees,
    }));
    const whole = sumOfVariances(parts);
    if (equalVariances) return contrastOf(difference, whole);

    const own = parts[other + 1];
    const isWelch = !isLopsided([pools[0].length, pools[other + 1].length]);
    const degrees = isWelch ? whole.degrees : Math.min(own.degrees, parts[0].degrees);
    const contrast = contrastOf(difference, { ...whole, degrees });
    // Through the covariates' slopes, the other groups add a little to the control's part.
    const rest = sumOfVariances(parts.toSpliced(other + 1, 1));
    return { ...contrast, pStrict: Math.max(contrast.p, behrensFisherP(difference, own, rest)) };
  });
}

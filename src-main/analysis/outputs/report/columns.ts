// How a table writes one measure's numbers.
import type { CurveFit, Measure } from '#shared/contract/results';
import { Status, STATUS_NAMES } from '#shared/kinetics/fitting/status';
import { standardErrorOf } from '#shared/kinetics/methods/measures';
import { quantile, sortedFinite } from '#shared/numerics/statistics';
import { fixed, rounded } from '#shared/text/format';

const MOST_DECIMALS = 5;

export const headingOf = ({ id, unit }: Measure) => (unit ? `${id} (${unit})` : id);

/**
 * Gives a column's larger values three figures, and all others as many decimals. So the points line up, and a
 * reference region's binding reads 0.00 and not −3.11e-9.
 */
export function columnFormat(values: readonly number[]): (value: number) => string {
  const large = quantile(sortedFinite(values.map(Math.abs)), 0.75) || 1;
  const decimals = Math.max(0, Math.min(MOST_DECIMALS, 2 - Math.floor(Math.log10(large))));
  return (value) => (Number.isFinite(value) ? fixed(value, decimals) : '–');
}

/** Writes a fit's estimate of one measure, with its standard error. */
export function estimateFormat(fits: readonly CurveFit[], measure: Measure): (fit: CurveFit) => string {
  const format = columnFormat(fits.map(({ estimates }) => estimates[measure.id]));
  const smallest = Number(format(0).replace(/0$/, '1'));
  return ({ estimates }) => {
    const estimate = format(estimates[measure.id]);
    const error = estimates[standardErrorOf(measure).id];
    if (!Number.isFinite(error)) return estimate;
    // An error below the last decimal keeps one figure, unless it is only the arithmetic's.
    const isFine = error < smallest && error > smallest / 100;
    // The spaces do not break.
    return `${estimate}\u00a0±\u00a0${isFine ? rounded(error, 1) : format(error)}`;
  };
}

export const withStatus = (text: string, { status }: CurveFit) =>
  status === Status.fitted ? text : `${text} (${STATUS_NAMES[status]})`;

/** The finite values in ascending order. */
export const sortedFinite = (values: ArrayLike<number>) =>
  between(new Float64Array(values).sort(), -Number.MAX_VALUE, Number.MAX_VALUE);

/** NaN, which sorting puts last, is never between. */
function between(sorted: Float64Array, low: number, high: number): Float64Array {
  let start = 0;
  let end = sorted.length;
  while (end && !(sorted[end - 1] <= high)) end--;
  while (start < end && sorted[start] < low) start++;
  return sorted.subarray(start, end);
}

/** Interpolated between the two nearest of the sorted values; NaN for none. */
export function quantile(sorted: ArrayLike<number>, share: number): number {
  const position = share * (sorted.length - 1);
  const below = Math.floor(position);
  return sorted[below] + (position - below) * (sorted[Math.ceil(position)] - sorted[below]);
}

export const medianOf = (values: ArrayLike<number>) => quantile(sortedFinite(values), 0.5);

/** Half the range from the 16th to the 84th percentile: the SD of a normal sample, unmoved by outliers. */
export const robustSd = (sorted: ArrayLike<number>) => (quantile(sorted, 0.84) - quantile(sorted, 0.16)) / 2;

/** The same for a handful of values, whose extremes lie nearer the middle than their ranks suggest (Blom 1958). */
export function robustSdOfFew(sorted: ArrayLike<number>): number {
  const share = (0.16 * (sorted.length + 0.25) - 0.625) / (sorted.length - 1);
  return (quantile(sorted, 1 - share) - quantile(sorted, share)) / 2;
}

/** Without the values beyond 1.5 interquartile ranges of the quartiles, as in Seo 2015. */
export function inliers(sorted: Float64Array): Float64Array {
  const low = quantile(sorted, 0.25);
  const high = quantile(sorted, 0.75);
  return between(sorted, low - 1.5 * (high - low), high + 1.5 * (high - low));
}

export function meanAndSd(values: ArrayLike<number>): { mean: number; sd: number } {
  let total = 0;
  let squares = 0;
  for (let at = 0; at < values.length; at++) total += values[at];
  const mean = total / values.length;
  for (let at = 0; at < values.length; at++) squares += (values[at] - mean) ** 2;
  return { mean, sd: values.length > 1 ? Math.sqrt(squares / (values.length - 1)) : NaN };
}

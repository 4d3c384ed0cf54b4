// P-values adjusted for the number of tests. NaN stands for a test that was not made, and does not count.

const ascending = (pValues: readonly number[]) =>
  [...pValues.keys()].filter((at) => !Number.isNaN(pValues[at])).sort((a, b) => pValues[a] - pValues[b]);

/**
 * Bounds the chance of any false finding, however the tests are related. Holm, Scand J Stat 1979;6:65.
 *
 *     the i-th smallest of m becomes the largest (m − j + 1)·p(j) with j ≤ i
 */
export function holm(pValues: readonly number[]): number[] {
  const order = ascending(pValues);
  const adjusted = [...pValues];
  let largest = 0;
  order.forEach((at, rank) => {
    largest = Math.max(largest, (order.length - rank) * pValues[at]);
    adjusted[at] = Math.min(1, largest);
  });
  return adjusted;
}

/**
 * Bounds the expected share of false findings among all findings. Benjamini and Hochberg, J R Stat Soc B 1995;57:289.
 *
 *     the i-th smallest of m becomes the smallest m·p(j)/j with j ≥ i
 */
export function benjaminiHochberg(pValues: readonly number[]): number[] {
  const order = ascending(pValues);
  const adjusted = [...pValues];
  let smallest = 1;
  for (let rank = order.length; rank > 0; rank--) {
    const at = order[rank - 1];
    smallest = Math.min(smallest, (order.length * pValues[at]) / rank);
    adjusted[at] = smallest;
  }
  return adjusted;
}

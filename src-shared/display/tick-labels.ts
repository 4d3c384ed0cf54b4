// Keeps the numbers along an axis or a colour bar short, and apart.
import { scaleLinear } from 'd3-scale';
import { rounded } from '../text/format';

/** A tick's number, on an axis whose values reach `largest`: `0.25`, `30k`, `4M` or `2e-5`. */
export function tickText(value: number, largest: number): string {
  if (value === 0) return '0';
  if (largest >= 3e9 || largest < 3e-3) return Number(value.toPrecision(4)).toExponential().replace('+', '');
  if (largest >= 3e6) return `${rounded(value / 1e6, 4)}M`;
  return largest >= 3e3 && Math.abs(value) >= 1e3 ? `${rounded(value / 1e3, 4)}k` : rounded(value, 4);
}

/** Leaves out each tick whose label would touch an earlier one. `extentOf` is a label's size along the axis. */
export function keptApart<Tick extends { pixel: number }>(
  ticks: Tick[],
  extentOf: (tick: Tick) => number,
): Tick[] {
  const kept: Tick[] = [];
  for (const tick of ticks) {
    const touches = (other: Tick) =>
      Math.abs(other.pixel - tick.pixel) < (extentOf(other) + extentOf(tick)) / 2;
    if (!kept.some(touches)) kept.push(tick);
  }
  return kept;
}

/** A colour bar's two ends, and the round numbers for which there is room between them. `pixel` is from its bottom. */
export function colourBarTicks([low, high]: readonly number[], heightPx: number, linePx: number) {
  const scale = scaleLinear([low, high], [0, heightPx]);
  const between = scale.ticks(Math.min(5, Math.floor(heightPx / (2.5 * linePx))));
  const largest = Math.max(Math.abs(low), Math.abs(high));
  const ticks = [high, low, ...between].map((value) => ({
    value,
    pixel: scale(value),
    text: tickText(value, largest),
  }));
  return keptApart(ticks, () => linePx).sort((a, b) => a.value - b.value);
}

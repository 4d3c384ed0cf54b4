import { rgb } from 'd3-color';
import type { Rgb } from './colour-maps';

/** An outline is a light line on this, so that one of the two stands out from whatever colour lies beneath. */
export const CASING = '#000000';

/** Black has a contrast of 3 against a luminance from 0.1 up, and this has it against all below. */
const LEAST_LUMINANCE = 0.4;

/** Relative luminance, as WCAG defines it. */
export function luminance(colour: Rgb): number {
  const [red, green, blue] = colour
    .map((level) => level / 255)
    .map((share) => (share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** A region's colour, with as much white as its line needs. */
export function lineColour(regionColour: string): string {
  const { r, g, b } = rgb(regionColour);
  const paler = (level: number) => Math.ceil(level + (255 - level) / 20);
  let line: Rgb = [r, g, b];
  while (luminance(line) < LEAST_LUMINANCE) line = [paler(line[0]), paler(line[1]), paler(line[2])];
  return rgb(...line).formatHex();
}

/** More would bury the map, so they are hidden at a scan's first fit. */
export const MOST_OUTLINES_OVER_A_MAP = 12;

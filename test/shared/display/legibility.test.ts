import { rgb } from 'd3-color';
import { expect, test } from 'vitest';
import { regionColour } from '#shared/contract/ipc/records';
import { COLOUR_MAPS } from '#shared/display/colour-maps';
import { CASING, lineColour, luminance } from '#shared/display/outline-colours';
import { colourBarTicks, keptApart, tickText } from '#shared/display/tick-labels';

test('an outline of any colour has a contrast of 3 against every colour of every map', () => {
  const ofText = (text) => luminance([rgb(text).r, rgb(text).g, rgb(text).b]);
  const contrast = (a, b) => (Math.max(a, b) + 0.05) / (Math.min(a, b) + 0.05);
  expect(contrast(ofText('#767676'), ofText('#ffffff'))).toBeCloseTo(4.54, 2);
  const grounds = Object.values(COLOUR_MAPS).flatMap(({ colours }) => colours.map(luminance));
  for (const colour of [...Array.from({ length: 9 }, (_, at) => regionColour(at)), '#000000', '#0000ff']) {
    const lines = [CASING, lineColour(colour)].map(ofText);
    const best = grounds.map((ground) => Math.max(...lines.map((line) => contrast(line, ground))));
    expect(Math.min(...best)).toBeGreaterThanOrEqual(3);
  }
  expect(lineColour('#efb118')).toBe('#efb118');
});

test.each([
  [0.25, 1, '0.25'],
  [1500, 2000, '1500'],
  [-30_000, 40_000, '-30k'],
  [2.5e7, 4e7, '25M'],
  [4e15, 8e15, '4e15'],
  [0.00002, 0.0001, '2e-5'],
  [0, 1e-9, '0'],
])('%d is short on an axis that reaches %d', (value, largest, text) => {
  expect(tickText(value, largest)).toBe(text);
});

test('a colour bar of any height has its ends, and no two numbers on one line', () => {
  for (let height = 16; height < 500; height += 7) {
    for (const range of [
      [0, 3],
      [-4, 4],
      [0.93, 2.07],
      [0, 45_000],
    ]) {
      const ticks = colourBarTicks(range, height, 16);
      expect([ticks[0].value, ticks.at(-1).value]).toEqual(range);
      expect(ticks.slice(1).every(({ pixel }, at) => pixel - ticks[at].pixel >= 16)).toBe(true);
    }
  }
  expect(colourBarTicks([0, 3], 300, 16)).toHaveLength(7);
});

test('of two labels that would touch, the earlier stays', () => {
  const ticks = [0, 8, 30, 45, 70].map((pixel) => ({ pixel }));
  expect(keptApart(ticks, () => 20).map(({ pixel }) => pixel)).toEqual([0, 30, 70]);
});

import { expect, test } from 'vitest';
import { Tally } from '#main/analysis/denoising/tally';
import { Random } from '#shared/numerics/random';

const LENGTH = 2000;
const VOXEL_MM = 2;
const NOISE_SD = 0.05;
const box = { corner: [0, 0, 0], size: [LENGTH, 1, 1], spacingMm: [VOXEL_MM, VOXEL_MM, VOXEL_MM] };
/** Structures 10 mm wide, every 200 mm. */
const MAP = Float32Array.from({ length: LENGTH }, (_, v) => (Math.abs((v % 100) - 50) <= 2 ? 4 : 1));

function meansOf(values, weights, sdMm) {
  return values.map((_, v) => {
    let sum = 0;
    let total = 0;
    for (let near = Math.max(0, v - 12); near <= Math.min(LENGTH - 1, v + 12); near++) {
      const tap = Math.exp(-0.5 * (((near - v) * VOXEL_MM) / sdMm) ** 2);
      sum += tap * values[near];
      total += tap * weights[near];
    }
    return sum / total;
  });
}

const ONES = new Uint8Array(LENGTH).fill(1);
const FAR = 99;
const MIDDLE = 50;

/** The standard errors of a map whose copies all miss it by `scatter`, and from which `removed` was taken. */
function errorsOf(map, { scatter = NOISE_SD, removed = 0, isVolume = false } = {}) {
  const tally = new Tally(box, isVolume);
  tally.map.set(map);
  tally.detailed.set(map.map((value) => value + removed));
  for (const sign of [1, -1])
    tally.add(
      map.map((value) => value + sign * scatter),
      0,
    );
  return tally.standardErrors(async (...given) => meansOf(...given));
}

test('copies that only scatter give that scatter', async () => {
  const random = new Random(2);
  const tally = new Tally(box, true);
  tally.map.fill(1);
  for (let copy = 0; copy < 3; copy++)
    tally.add(
      tally.map.map((value) => value + NOISE_SD * random.normal()),
      0,
    );
  const errors = await tally.standardErrors(async (...given) => meansOf(...given));
  expect(errors.reduce((a, b) => a + b) / LENGTH).toBeCloseTo(NOISE_SD, 2);
});

test.each([
  ['peak', MAP, 0.2],
  ['dip', MAP.map((value) => 5 - value), -0.2],
])(
  'the interval of a %s holds what was trimmed off it, and ignores the opposite',
  async (_, map, removed) => {
    const plain = (await errorsOf(map))[MIDDLE];
    expect(plain).toBeLessThan(Math.abs(removed) / 2);
    expect((await errorsOf(map, { removed }))[MIDDLE]).toBeGreaterThan(Math.abs(removed));
    expect((await errorsOf(map, { removed: -removed }))[MIDDLE]).toBe(plain);
    expect((await errorsOf(map, { removed: NaN }))[MIDDLE]).toBe(plain);
  },
);

test.each([1, 1e6])(
  'a hot structure’s error is wider, but less than twice, beside a voxel of %d',
  async (wild) => {
    const errors = await errorsOf(MAP.with(25, wild));
    expect(errors[MIDDLE] / errors[FAR]).toBeGreaterThan(1.3);
    expect(errors[MIDDLE] / errors[FAR]).toBeLessThan(2);
  },
);

test('without noise, an edge has no error', async () => {
  expect(Math.max(...(await errorsOf(MAP, { scatter: 0 })))).toBe(0);
});

test.each([
  [1.5, (1.5 / meansOf(MAP.with(99, 1.5), ONES, 2.5)[99]) ** 2],
  [0.5, 1],
  [7, 4],
])(
  'a voxel of %d among volumes of 1 has %d times the error that it has among ratios',
  async (value, factor) => {
    const map = MAP.with(99, value);
    const [errors, ofRatios] = [await errorsOf(map, { isVolume: true }), await errorsOf(map)];
    expect(errors[99] / ofRatios[99]).toBeCloseTo(factor, 3);
  },
);

import { expect, test } from 'vitest';
import { automaticRange, automaticWindow, differenceRange } from '#shared/display/automatic-range';

const ramp = (from, to) => Float32Array.from({ length: 1001 }, (_, at) => from + ((to - from) * at) / 1000);

test("a map's range is stretched neither by wild voxels nor by empty ones", () => {
  expect(automaticRange(ramp(1, 3.9))).toEqual([0, 4]);
  expect(automaticRange(ramp(1, 3.9).fill(1e6, -5))[1]).toBeLessThan(6);
  const sparse = new Float32Array(500_000).fill(NaN);
  sparse.set(ramp(1, 3.9), 7);
  expect(automaticRange(sparse)).toEqual([0, 4]);
  expect(automaticRange(ramp(-3.9, -1))[0]).toBe(-4);
});

test('CT gets a window for the brain', () => {
  expect(automaticWindow(ramp(-1000, 1500))).toEqual([-10, 110]);
  expect(automaticWindow(ramp(0, 1000))[1]).toBeCloseTo(999);
});

test('a difference is scaled by its bulk, though one map has failed in a tenth of the voxels', () => {
  expect(differenceRange(ramp(0.1, 0.3).fill(-40, 0, 100))).toEqual([-0.7, 0.7]);
  expect(differenceRange(ramp(-0.19, 0.19))).toEqual([-0.2, 0.2]);
  expect(differenceRange(ramp(0, 0.019).fill(0, 0, 900))).toEqual([-0.02, 0.02]);
  expect(differenceRange(Float32Array.of(0, NaN))).toEqual([-1, 1]);
});

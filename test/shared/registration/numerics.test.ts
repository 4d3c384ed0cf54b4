import { describe, expect, it } from 'vitest';
import { boxGrid, TEMPLATE_SPACE } from '#shared/atlas/atlas';
import { compose, invert, transform, voxelCount } from '#shared/imaging/grid';
import { descend } from '#shared/registration/descent';
import { linearSampler } from '#shared/imaging/resample';
import { filtered } from '#shared/numerics/simd/axis-filter';
import { interpolate } from '#shared/registration/interpolation';
import { pointAt } from '#shared/registration/points';
import { informationCost, unitImage } from '#shared/registration/information';
import { rotationBy, shiftBy } from '#shared/imaging/pose';
import type { PlacementCost } from '#shared/registration/linear-moves';
import { mismatchCost } from '#shared/registration/mixture';
import { splineFilters } from '#shared/registration/spline';
import {
  chainWarp,
  towardsPatient,
  towardsPatientDirectly,
  towardsTemplate,
  type Warp,
} from '#shared/registration/warp';
import { workingImage } from '#shared/registration/working-image';
import { Random } from '#shared/numerics/random';
import { ANATOMY, centredGrid, drawn, SCAN, storedSagittally } from '#test/support/heads';

const random = new Random(3);
const draws = (count: number, size: number) =>
  Float32Array.from({ length: count }, () => size * (2 * random.uniform() - 1));
const inner = (a: Float32Array, b: Float32Array) => a.reduce((sum, value, at) => sum + value * b[at], 0);
const image = drawn(
  centredGrid([31, 30, 29], 2),
  ([x, y, z]) => 2 + Math.sin(x / 9) + Math.cos(y / 7) * Math.sin(z / 11),
);

it('interpolates as the resampler does, within the grid and beyond it', () => {
  const points = draws(3 * 1001, 40);
  const toVoxel = invert(image.grid.voxelToRas);
  const valueAt = linearSampler(image);
  interpolate(image, points).forEach((value, point) =>
    expect(value).toBeCloseTo(valueAt(...transform(toVoxel, pointAt(points, point))), 4),
  );
});

describe('a cost', () => {
  const points = draws(3 * 2000, 25);
  const expected = Float32Array.from({ length: 2000 }, (_, at) => Math.sin(points[3 * at] / 8));
  const classes = [Uint8Array.from(expected, (value) => 4 + 3.9 * value)];

  it.each<[string, PlacementCost]>([
    ['mismatch', mismatchCost([{ image, expected, weights: draws(2000, 1).map(Math.abs) }])],
    ['information', informationCost({ points, classes, classCount: 8 }, unitImage(image), 16)],
  ])('of %s has the slopes that differences give', (_, cost) => {
    const slopes = new Float32Array(points.length);
    cost(points, slopes);
    const direction = slopes.map((slope) => 0.002 * Math.sign(slope));
    const costAt = (sign: number) =>
      cost(
        points.map((mm, at) => mm + sign * direction[at]),
        slopes.slice(),
      );
    expect((costAt(1) - costAt(-1)) / 2 / inner(slopes, direction)).toBeCloseTo(1, 1);
  });
});

it("descends to the bottom of Rosenbrock's valley", () => {
  const valley = ([x, y]: Float64Array) => ({
    cost: (1 - x) ** 2 + 100 * (y - x * x) ** 2,
    gradient: Float64Array.of(2 * (x - 1) - 400 * x * (y - x * x), 200 * (y - x * x)),
  });
  const { parameters } = descend(valley, Float64Array.of(0, 1), {
    iterations: 200,
    longestStep: 1,
    tolerance: 1e-9,
  });
  expect([...parameters]).toEqual([expect.closeTo(1, 4), expect.closeTo(1, 4)]);
});

it('makes one working image of any axis order', () => {
  expect(workingImage(storedSagittally(image), 4)).toEqual(workingImage(image, 4));
});

describe('a warp', () => {
  const knots = boxGrid(12, 12);
  const warp: Warp = {
    from: TEMPLATE_SPACE,
    to: ANATOMY,
    affine: compose(shiftBy([90, -20, 5]), rotationBy([20, 0, -10])),
    knots,
    tenthsMm: [...draws(3 * voxelCount(knots), 50)],
  };

  it('has a spline whose two directions are transposes', () => {
    const grid = boxGrid(9, 0);
    const { toVectors, toKnots } = splineFilters(knots, grid);
    const coefficients = draws(3 * voxelCount(knots), 1);
    const slopes = draws(3 * voxelCount(grid), 1);
    const forwards = inner(filtered(coefficients, toVectors), slopes);
    expect(inner(filtered(slopes, toKnots), coefficients)).toBeCloseTo(forwards, 3);
  });

  it('moves points alike through its table and directly', () => {
    const points = draws(3000, 60);
    const direct = towardsPatientDirectly(warp)(points);
    const errors = towardsPatient(warp)(points).map((mm, at) => Math.abs(mm - direct[at]));
    expect(errors.reduce((sum, mm) => sum + mm) / errors.length).toBeLessThan(0.1);
  });

  it('is undone by its inverse', () => {
    const points = draws(3000, 60);
    const errors = towardsTemplate(warp)(towardsPatient(warp)(points)).map((mm, at) =>
      Math.abs(mm - points[at]),
    );
    expect(errors.reduce((sum, mm) => sum + mm) / errors.length).toBeLessThan(0.1);
    expect(Math.max(...errors)).toBeLessThan(0.6);
  });

  it('goes on only through a transform that starts where it ends', () => {
    const affine = shiftBy([1, 0, 0]);
    expect(chainWarp(warp, { from: ANATOMY, to: SCAN, affine })).toMatchObject({
      from: TEMPLATE_SPACE,
      to: SCAN,
    });
    expect(() => chainWarp(warp, { from: SCAN, to: ANATOMY, affine })).toThrow(/cannot be followed/);
  });
});

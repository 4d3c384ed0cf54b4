import { integralCoefficients, type Frames } from '../frames';
import type { Curves } from './curves';
import { kernels, place } from './workspace';

/** The frames of a regression: those from `first` are fitted, and earlier ones only add to the integral. */
export interface FitWindow {
  frames: Frames;
  first: number;
  /** Zero before `first`. */
  weights: number[];
}

function frameTable({ frames, weights }: FitWindow, ...columns: (readonly number[] | undefined)[]): number[] {
  const { whole, own } = integralCoefficients(frames);
  return weights
    .flatMap((weight, i) => [whole[i], own[i], weight, ...[0, 1, 2].map((at) => columns[at]?.[i] ?? 0)])
    .flatMap((value) => [value, value]);
}

/**
 * Weighted sums of products of a curve C, its integral I and the fixed columns a and b. `regressors`
 * stands in for C, though not inside the integral.
 */
export function multilinearSummer(window: FitWindow, a: readonly number[], b?: readonly number[]) {
  const weighted = (column?: readonly number[]) => column?.map((value, i) => value * window.weights[i]);
  const table = frameTable(window, weighted(a), weighted(b));
  return (curves: Curves, regressors = curves) => {
    const [aC, bC, aI, bI, CC, CI, II] = curves.rows(7);
    kernels().multilinearSums(
      curves.values.byteOffset,
      regressors.values.byteOffset,
      curves.count,
      curves.stride,
      place(Float64Array, table).byteOffset,
      window.first,
      curves.frameCount,
      aC.byteOffset,
    );
    return { aC, bC, aI, bI, CC, CI, II };
  };
}

/** Weighted sums for a graphical plot: `x = drive/C`, `y = ∫C/C` and `z = fixed + overCurve/C`. */
export function ratioSummer(
  window: FitWindow,
  drive: readonly number[],
  z: { fixed?: readonly number[]; overCurve?: readonly number[] } = {},
) {
  const table = frameTable(window, drive, z.fixed, z.overCurve);
  const total = window.weights.reduce((sum, weight) => sum + weight, 0);
  return (curves: Curves) => {
    const [x, y, z, xx, xy, yy, zx, zy, zz] = curves.rows(9);
    kernels().ratioSums(
      curves.values.byteOffset,
      curves.count,
      curves.stride,
      place(Float64Array, table).byteOffset,
      window.first,
      curves.frameCount,
      x.byteOffset,
    );
    return { total, x, y, z, xx, xy, yy, zx, zy, zz };
  };
}

export type MultilinearSums = ReturnType<ReturnType<typeof multilinearSummer>>;
export type RatioSums = ReturnType<ReturnType<typeof ratioSummer>>;

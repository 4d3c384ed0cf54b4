// The geometric transfer matrix (Rousset 1998): mean(i) = Σ_j W(i, j)·T(j). W(i, j) is the mean, over compartment i,
// of compartment j's blurred indicator, and T is each compartment's true activity.
import { LuDecomposition, Matrix } from 'ml-matrix';
import { InputError } from '../../contract/problem';
import { planeLength } from '../../imaging/grid';
import { sum } from '../../numerics/vectors';
import { REST } from './compartments';
import { forEachSpread, type BlurModel } from './spread';

/** One slice's part of W before it is averaged: sums of shares, by `i · count + j`. */
export interface Transfers {
  cells: Uint32Array;
  sums: Float64Array;
}

/** Only voxels that are seen count, as in the measured means. */
export function transfersInSlice(model: BlurModel, isSeen: Uint8Array, slice: number): Transfers {
  const { values, count } = model.compartments;
  const start = slice * planeLength(model.grid);
  const all = new Float64Array(count * count);
  const cells: number[] = [];
  forEachSpread(model, slice, (pixel, source, share) => {
    if (!isSeen[start + pixel]) return;
    const cell = values[start + pixel] * count + source;
    if (!all[cell]) cells.push(cell);
    all[cell] += share;
  });
  return { cells: Uint32Array.from(cells), sums: Float64Array.from(cells, (cell) => all[cell]) };
}

/** T, as a curve per compartment, from each compartment's measured mean curve. */
export function trueActivities(
  slices: readonly Transfers[],
  measured: readonly { voxelCount: number; values: number[] }[],
): number[][] {
  const count = measured.length;
  const W = measured.map(() => Array<number>(count).fill(0));
  for (const { cells, sums } of slices) {
    cells.forEach((cell, at) => {
      const row = Math.floor(cell / count);
      W[row][cell % count] += sums[at] / measured[row].voxelCount;
    });
  }
  for (const row of W) row[REST] = 1 - sum(row);
  // Regions that fill the image leave no rest to measure.
  const means = measured.map(({ voxelCount, values }) => (voxelCount ? values : values.map(() => 0)));
  const system = new LuDecomposition(W);
  if (system.isSingular())
    throw new InputError('The regions are too thin to be told apart at this resolution. Join some of them.');
  return system.solve(new Matrix(means)).to2DArray();
}

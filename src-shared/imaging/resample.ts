import {
  compose,
  invert,
  planeLength,
  sameGrid,
  voxelCount,
  type Grid,
  type Samples,
  type Volume,
} from './grid';

// Ties between two source voxels are common (1 mm labels on a 2 mm grid). Breaking them towards the
// patient's right, front and top makes the result the same however either image is stored.
const TIE_BREAK_MM = [1.1e-3, 1.3e-3, 1.7e-3];

/** Returns a function that fills a plane with slice `k` of `target`, by nearest neighbour. */
export function nearestSlicer<T extends Samples>(source: Volume<T>, target: Grid, outside = 0) {
  const nudged = structuredClone(target.voxelToRas);
  nudged.forEach((row, axis) => (row[3] += TIE_BREAK_MM[axis]));
  const [x, y, z] = compose(invert(source.grid.voxelToRas), nudged);
  const [nx, ny, nz] = source.grid.size;
  const [width, height] = target.size;
  const { values } = source;
  const identical = sameGrid(source.grid, target);

  return (k: number, plane: T): void => {
    if (identical) return plane.set(values.subarray(k * nx * ny, (k + 1) * nx * ny));
    for (let j = 0, at = 0; j < height; j++) {
      const u0 = x[1] * j + x[2] * k + x[3] + 0.5;
      const v0 = y[1] * j + y[2] * k + y[3] + 0.5;
      const w0 = z[1] * j + z[2] * k + z[3] + 0.5;
      for (let i = 0; i < width; i++, at++) {
        const u = u0 + x[0] * i;
        const v = v0 + y[0] * i;
        const w = w0 + z[0] * i;
        const inside = u >= 0 && u < nx && v >= 0 && v < ny && w >= 0 && w < nz;
        plane[at] = inside ? values[(u | 0) + nx * ((v | 0) + ny * (w | 0))] : outside;
      }
    }
  };
}

export const samplesLike = <T extends Samples>(like: T, length: number) =>
  new (like.constructor as new (length: number) => T)(length);

/** Nearest-neighbour resampling through world space. It is exact for a change of axis order. */
export function resampleNearest<T extends Samples>(source: Volume<T>, target: Grid, outside = 0): Volume<T> {
  if (sameGrid(source.grid, target)) return { grid: target, values: source.values };
  const values = samplesLike(source.values, voxelCount(target));
  const fill = nearestSlicer(source, target, outside);
  const length = planeLength(target);
  for (let k = 0; k < target.size[2]; k++) fill(k, values.subarray(k * length, (k + 1) * length) as T);
  return { grid: target, values };
}

import { eachAxis, planeLength, spacingMm, voxelIndex, type Grid, type Vec3 } from '#shared/imaging/grid';
import { countVoxels, setFromMask, sliceOfSet, stackSlices, type VoxelSet } from '#shared/imaging/voxel-set';

export function containsVoxel(set: VoxelSet, index: number): boolean {
  let low = 0;
  let high = set.length / 2;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (index < set[2 * middle]) high = middle;
    else if (index < set[2 * middle] + set[2 * middle + 1]) return true;
    else low = middle + 1;
  }
  return false;
}

export const sameSet = (a: VoxelSet, b: VoxelSet) =>
  a.length === b.length && a.every((entry, at) => entry === b[at]);

/** A set with some of its slices read again from a mask of the whole grid. */
export function withSlicesOf(
  set: VoxelSet,
  mask: Uint8Array,
  grid: Grid,
  slices: readonly number[],
): VoxelSet {
  const length = planeLength(grid);
  const part = (k: number) =>
    slices.includes(k)
      ? setFromMask(mask.subarray(k * length, (k + 1) * length), grid.size[0])
      : sliceOfSet(set, grid, k);
  return stackSlices(
    Array.from({ length: grid.size[2] }, (_, k) => part(k)),
    grid,
  );
}

/** A voxel of the set, near its centre. Unlike the centroid, it is inside even where the set is curved or in two parts. */
export function centralVoxel(set: VoxelSet, { size: [nx, ny] }: Grid): Vec3 {
  const middles = Array.from({ length: set.length / 2 }, (_, run): Vec3 => {
    const index = set[2 * run] + (set[2 * run + 1] >> 1);
    return [index % nx, Math.floor(index / nx) % ny, Math.floor(index / (nx * ny))];
  });
  const count = countVoxels(set);
  const centroid = eachAxis(
    (axis) => middles.reduce((sum, voxel, run) => sum + voxel[axis] * set[2 * run + 1], 0) / count,
  );
  const distance = (voxel: Vec3) => Math.hypot(...voxel.map((at, axis) => at - centroid[axis]));
  return middles.reduce((best, voxel) => (distance(voxel) < distance(best) ? voxel : best));
}

/** The indices of the voxels of a ball, or of the disc that does not reach along `flatAxis`. */
export function voxelsWithin(grid: Grid, centre: Vec3, radiusMm: number, flatAxis: number | null): number[] {
  const spacing = spacingMm(grid);
  const [columns, rows, slices] = eachAxis((axis) => {
    const reach = axis === flatAxis ? 0 : radiusMm / spacing[axis];
    return [...Array(grid.size[axis]).keys()].filter((at) => Math.abs(at - centre[axis]) <= reach);
  });
  const box = slices.flatMap((k) => rows.flatMap((j) => columns.map((i): Vec3 => [i, j, k])));
  const distanceMm = (voxel: Vec3) =>
    Math.hypot(...eachAxis((axis) => (voxel[axis] - centre[axis]) * spacing[axis]));
  return box.filter((voxel) => distanceMm(voxel) <= radiusMm).map((voxel) => voxelIndex(grid, voxel));
}

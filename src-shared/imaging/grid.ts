export type Vec3 = [number, number, number];
type Row = [number, number, number, number];
/** The top three rows of a homogeneous matrix. */
export type Affine = [Row, Row, Row];

/** World space is RAS millimetres: x grows to the patient's right, y forwards, z upwards. */
export interface Grid {
  size: Vec3;
  voxelToRas: Affine;
}

export type Samples = Float32Array | Float64Array | Uint8Array | Uint16Array | Int16Array | Int32Array;

/** The first axis runs fastest. */
export interface Volume<T extends Samples = Float32Array> {
  grid: Grid;
  values: T;
}

export const AXES = [0, 1, 2] as const;
export const eachAxis = <T>(at: (axis: 0 | 1 | 2) => T): [T, T, T] => [at(0), at(1), at(2)];

export const planeLength = ({ size }: Grid) => size[0] * size[1];
export const voxelCount = (grid: Grid) => planeLength(grid) * grid.size[2];
/** The grid of a single slice. */
export const planeGrid = (grid: Grid): Grid => ({ ...grid, size: [grid.size[0], grid.size[1], 1] });
export const voxelIndex = ({ size }: Grid, [i, j, k]: Vec3) => i + size[0] * (j + size[1] * k);

export const column = (affine: Affine, index: number): Vec3 => eachAxis((row) => affine[row][index]);
export const dot = (a: Vec3, b: Vec3) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = (a: Vec3, b: Vec3): Vec3 =>
  eachAxis((i) => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);

export const affineFromColumns = (i: Vec3, j: Vec3, k: Vec3, origin: Vec3): Affine =>
  eachAxis((row): Row => [i[row], j[row], k[row], origin[row]]);

const rowTimes = (row: Row, x: number, y: number, z: number) => row[0] * x + row[1] * y + row[2] * z;

export const transform = ([toX, toY, toZ]: Affine, [x, y, z]: Vec3): Vec3 => [
  rowTimes(toX, x, y, z) + toX[3],
  rowTimes(toY, x, y, z) + toY[3],
  rowTimes(toZ, x, y, z) + toZ[3],
];

export const determinant = (affine: Affine) =>
  dot(column(affine, 0), cross(column(affine, 1), column(affine, 2)));

/** `inner` applies first. */
export function compose(outer: Affine, inner: Affine): Affine {
  const entry = (row: Row, at: number) => rowTimes(row, inner[0][at], inner[1][at], inner[2][at]);
  const rowOf = (row: Row): Row => [entry(row, 0), entry(row, 1), entry(row, 2), entry(row, 3) + row[3]];
  return [rowOf(outer[0]), rowOf(outer[1]), rowOf(outer[2])];
}

export function invert(affine: Affine): Affine {
  const scale = 1 / determinant(affine);
  return eachAxis((row): Row => {
    const normal = cross(column(affine, (row + 1) % 3), column(affine, (row + 2) % 3));
    return [...eachAxis((i) => normal[i] * scale), -dot(normal, column(affine, 3)) * scale];
  });
}

/** Turns an affine into RAS to one into LPS, DICOM's and Cornerstone's space, or back. */
export const swapRasLps = (affine: Affine): Affine =>
  compose(affineFromColumns([-1, 0, 0], [0, -1, 0], [0, 0, 1], [0, 0, 0]), affine);

export const spacingMm = (grid: Grid): Vec3 =>
  eachAxis((axis) => Math.hypot(...column(grid.voxelToRas, axis)));
export const voxelVolumeMl = (grid: Grid) => Math.abs(determinant(grid.voxelToRas)) / 1000;

/** True where no voxel of one grid is further than a hundredth of a voxel from its place in the other. */
export function sameGrid(a: Grid, b: Grid): boolean {
  const aToB = compose(invert(b.voxelToRas), a.voxelToRas);
  return AXES.every((row) => {
    const drift = AXES.map((axis) => Math.abs(aToB[row][axis] - Number(row === axis)) * a.size[axis]);
    return a.size[row] === b.size[row] && drift[0] + drift[1] + drift[2] + Math.abs(aToB[row][3]) < 0.01;
  });
}

import { affineFromColumns, AXES, column, eachAxis, spacingMm, type Grid, type Vec3 } from './grid';

const ORDERS: Vec3[] = [
  [0, 1, 2],
  [1, 0, 2],
  [0, 2, 1],
  [2, 0, 1],
  [1, 2, 0],
  [2, 1, 0],
];

/** The voxel axes that run closest to left-right, front-back and head-foot, in that order. */
export function anatomicalAxes(grid: Grid): Vec3 {
  const spacing = spacingMm(grid);
  const alignment = (order: Vec3) =>
    order.reduce((sum, axis, world) => sum + Math.abs(grid.voxelToRas[world][axis]) / spacing[axis], 0);
  return ORDERS.reduce((best, order) => (alignment(order) > alignment(best) ? order : best));
}

/** The same voxels with the axes ordered so that slices are transaxial. No axis is flipped. */
export function transaxialGrid(grid: Grid): Grid {
  const order = anatomicalAxes(grid);
  const axes = eachAxis((axis) => column(grid.voxelToRas, order[axis]));
  return {
    size: eachAxis((axis) => grid.size[order[axis]]),
    voxelToRas: affineFromColumns(...axes, column(grid.voxelToRas, 3)),
  };
}

/** Where each voxel axis points, as `RAS` or `LPS`. */
export function orientationCode(grid: Grid): string {
  const order = anatomicalAxes(grid);
  return AXES.map((axis) => {
    const world = order.indexOf(axis);
    return (grid.voxelToRas[world][axis] > 0 ? 'RAS' : 'LPI')[world];
  }).join('');
}

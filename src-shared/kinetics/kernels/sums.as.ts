import { addProduct, twoAsDoubles } from './lanes.as';

// `table` has a row of float64 per frame, each value twice so that it loads as a vector:
// the integral's two coefficients, the weight, and three values that belong to the kernel.
const ROW: usize = 96;
const WHOLE: usize = 0;
const OWN: usize = 16;
const WEIGHT: usize = 32;
const FIRST: usize = 48;
const SECOND: usize = 64;
const THIRD: usize = 80;

function areaOver(curves: usize, rowBytes: usize, table: usize, tableEnd: usize): v128 {
  let area = f64x2.splat(0);
  for (; table < tableEnd; table += ROW, curves += rowBytes) {
    area = addProduct(area, twoAsDoubles(curves), v128.load(table, WHOLE));
  }
  return area;
}

/**
 * With C from `regressors`, I the running integral of `curves`, and the weighted columns a and b as FIRST
 * and SECOND, writes seven rows: ΣaC, ΣbC, ΣaI, ΣbI, ΣwCC, ΣwCI, ΣwII over the frames from `first`.
 */
export function multilinearSums(
  curves: usize,
  regressors: usize,
  count: usize,
  stride: usize,
  table: usize,
  first: usize,
  frames: usize,
  out: usize,
): void {
  const rowBytes = stride << 2;
  const tableEnd = table + frames * ROW;
  for (let voxel: usize = 0; voxel < count; voxel += 2) {
    let area = areaOver(curves + (voxel << 2), rowBytes, table, table + first * ROW);
    const zero = f64x2.splat(0);
    let aC = zero,
      bC = zero,
      aI = zero,
      bI = zero,
      cc = zero,
      ci = zero,
      ii = zero;
    let at = (voxel << 2) + first * rowBytes;
    for (let row = table + first * ROW; row < tableEnd; row += ROW, at += rowBytes) {
      const measured = twoAsDoubles(curves + at);
      const integral = addProduct(area, measured, v128.load(row, OWN));
      area = addProduct(area, measured, v128.load(row, WHOLE));
      const c = twoAsDoubles(regressors + at);
      const a = v128.load(row, FIRST);
      aC = addProduct(aC, a, c);
      aI = addProduct(aI, a, integral);
      const b = v128.load(row, SECOND);
      bC = addProduct(bC, b, c);
      bI = addProduct(bI, b, integral);
      const weight = v128.load(row, WEIGHT);
      const weighted = f64x2.mul(weight, c);
      cc = addProduct(cc, weighted, c);
      ci = addProduct(ci, weighted, integral);
      ii = addProduct(ii, f64x2.mul(weight, integral), integral);
    }
    const to = out + (voxel << 3);
    const next = stride << 3;
    v128.store(to, aC);
    v128.store(to + next, bC);
    v128.store(to + 2 * next, aI);
    v128.store(to + 3 * next, bI);
    v128.store(to + 4 * next, cc);
    v128.store(to + 5 * next, ci);
    v128.store(to + 6 * next, ii);
  }
}

/**
 * With x = FIRST/C, y = ∫C/C and z = SECOND + THIRD/C, writes nine rows of weighted sums:
 * x, y, z, xx, xy, yy, zx, zy, zz over the frames from `first`.
 */
export function ratioSums(
  curves: usize,
  count: usize,
  stride: usize,
  table: usize,
  first: usize,
  frames: usize,
  out: usize,
): void {
  const rowBytes = stride << 2;
  const tableEnd = table + frames * ROW;
  for (let voxel: usize = 0; voxel < count; voxel += 2) {
    let area = areaOver(curves + (voxel << 2), rowBytes, table, table + first * ROW);
    const zero = f64x2.splat(0);
    let sx = zero,
      sy = zero,
      sz = zero,
      xx = zero,
      xy = zero,
      yy = zero,
      zx = zero,
      zy = zero,
      zz = zero;
    let at = curves + (voxel << 2) + first * rowBytes;
    for (let row = table + first * ROW; row < tableEnd; row += ROW, at += rowBytes) {
      const c = twoAsDoubles(at);
      const inverse = f64x2.div(f64x2.splat(1), c);
      const y = addProduct(v128.load(row, OWN), area, inverse);
      area = addProduct(area, c, v128.load(row, WHOLE));
      const x = f64x2.mul(v128.load(row, FIRST), inverse);
      const z = addProduct(v128.load(row, SECOND), v128.load(row, THIRD), inverse);
      const wx = f64x2.mul(v128.load(row, WEIGHT), x);
      sx = f64x2.add(sx, wx);
      xx = addProduct(xx, wx, x);
      xy = addProduct(xy, wx, y);
      zx = addProduct(zx, wx, z);
      const wy = f64x2.mul(v128.load(row, WEIGHT), y);
      sy = f64x2.add(sy, wy);
      yy = addProduct(yy, wy, y);
      zy = addProduct(zy, wy, z);
      const wz = f64x2.mul(v128.load(row, WEIGHT), z);
      sz = f64x2.add(sz, wz);
      zz = addProduct(zz, wz, z);
    }
    const to = out + (voxel << 3);
    const next = stride << 3;
    v128.store(to, sx);
    v128.store(to + next, sy);
    v128.store(to + 2 * next, sz);
    v128.store(to + 3 * next, xx);
    v128.store(to + 4 * next, xy);
    v128.store(to + 5 * next, yy);
    v128.store(to + 6 * next, zx);
    v128.store(to + 7 * next, zy);
    v128.store(to + 8 * next, zz);
  }
}

// Trilinear interpolation of a float32 volume, four points at a time. Points and gradients are x, y, z in turn.
import { combine, everyThird, storeAsTriples } from './points.as';

function between(low: v128, high: v128, share: v128): v128 {
  return f32x4.add(low, f32x4.mul(share, f32x4.sub(high, low)));
}

/** The nearest index from 0 to `last`. NaN gives `last`, so that no read leaves the volume. */
function within(index: v128, last: i32): v128 {
  return f32x4.pmax(f32x4.splat(0), f32x4.pmin(f32x4.splat(<f32>last), index));
}

/** The values at two addresses, each followed by its neighbour's. */
function twoPairs(first: usize, second: usize): v128 {
  return v128.load64_lane(second, v128.load64_zero(first), 1);
}

function starts(first: v128, last: v128): v128 {
  return v128.shuffle<f32>(first, last, 0, 2, 4, 6);
}

function ends(first: v128, last: v128): v128 {
  return v128.shuffle<f32>(first, last, 1, 3, 5, 7);
}

/**
 * The volume's values at `count` points, and unless `gradients` is 0, their derivatives by the points' coordinates.
 * `toVoxel` is the 3 × 4 matrix from a point to its indices, row by row. Beyond the volume, which needs two
 * voxels along each axis, its edge's value goes on.
 */
export function interpolateLinearly(
  volume: usize,
  width: i32,
  height: i32,
  depth: i32,
  toVoxel: usize,
  points: usize,
  count: usize,
  values: usize,
  gradients: usize,
): void {
  const row = width << 2;
  const plane = row * height;
  for (let point: usize = 0; point < count; point += 4) {
    const x = everyThird(points + 12 * point);
    const y = everyThird(points + 12 * point + 4);
    const z = everyThird(points + 12 * point + 8);
    const u = f32x4.add(combine(toVoxel, 4, x, y, z), v128.load32_splat(toVoxel, 12));
    const v = f32x4.add(combine(toVoxel + 16, 4, x, y, z), v128.load32_splat(toVoxel, 28));
    const w = f32x4.add(combine(toVoxel + 32, 4, x, y, z), v128.load32_splat(toVoxel, 44));
    const heldU = within(u, width - 1);
    const heldV = within(v, height - 1);
    const heldW = within(w, depth - 1);
    const i = f32x4.floor(within(u, width - 2));
    const j = f32x4.floor(within(v, height - 2));
    const k = f32x4.floor(within(w, depth - 2));
    const du = f32x4.sub(heldU, i);
    const dv = f32x4.sub(heldV, j);
    const dw = f32x4.sub(heldW, k);

    let corners = i32x4.add(i32x4.splat(<i32>volume), i32x4.shl(i32x4.trunc_sat_f32x4_s(i), 2));
    corners = i32x4.add(corners, i32x4.mul(i32x4.trunc_sat_f32x4_s(j), i32x4.splat(row)));
    corners = i32x4.add(corners, i32x4.mul(i32x4.trunc_sat_f32x4_s(k), i32x4.splat(plane)));
    const a = <usize>i32x4.extract_lane(corners, 0);
    const b = <usize>i32x4.extract_lane(corners, 1);
    const c = <usize>i32x4.extract_lane(corners, 2);
    const d = <usize>i32x4.extract_lane(corners, 3);

    // The cell's four edges along i, named by their j and k: each one's rise, and its value at du.
    let first = twoPairs(a, b);
    let last = twoPairs(c, d);
    const rise00 = f32x4.sub(ends(first, last), starts(first, last));
    const edge00 = f32x4.add(starts(first, last), f32x4.mul(du, rise00));
    first = twoPairs(a + row, b + row);
    last = twoPairs(c + row, d + row);
    const rise10 = f32x4.sub(ends(first, last), starts(first, last));
    const edge10 = f32x4.add(starts(first, last), f32x4.mul(du, rise10));
    first = twoPairs(a + plane, b + plane);
    last = twoPairs(c + plane, d + plane);
    const rise01 = f32x4.sub(ends(first, last), starts(first, last));
    const edge01 = f32x4.add(starts(first, last), f32x4.mul(du, rise01));
    first = twoPairs(a + row + plane, b + row + plane);
    last = twoPairs(c + row + plane, d + row + plane);
    const rise11 = f32x4.sub(ends(first, last), starts(first, last));
    const edge11 = f32x4.add(starts(first, last), f32x4.mul(du, rise11));

    const lower = between(edge00, edge10, dv);
    const upper = between(edge01, edge11, dv);
    v128.store(values + 4 * point, between(lower, upper, dw));
    if (!gradients) continue;

    const riseU = between(between(rise00, rise10, dv), between(rise01, rise11, dv), dw);
    const riseV = between(f32x4.sub(edge10, edge00), f32x4.sub(edge11, edge01), dw);
    const alongU = v128.and(riseU, f32x4.eq(u, heldU));
    const alongV = v128.and(riseV, f32x4.eq(v, heldV));
    const alongW = v128.and(f32x4.sub(upper, lower), f32x4.eq(w, heldW));
    storeAsTriples(
      gradients + 12 * point,
      combine(toVoxel, 16, alongU, alongV, alongW),
      combine(toVoxel + 4, 16, alongU, alongV, alongW),
      combine(toVoxel + 8, 16, alongU, alongV, alongW),
    );
  }
}

// Whole volumes of float32, the first axis fastest.
import { sumShifted } from './shrinkage.as';

function sumOfLanes(lanes: v128): f32 {
  const pairs = f32x4.add(lanes, v128.shuffle<f32>(lanes, lanes, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

/** Σ a·b·c. Stretches of 64 are summed in single precision, and their sums in double. */
export function sumOfProducts(a: usize, b: usize, c: usize, count: usize): f64 {
  const bytes = count << 2;
  let total: f64 = 0;
  let at: usize = 0;
  while (at + 256 <= bytes) {
    let lanes = f32x4.splat(0);
    for (const end = at + 256; at < end; at += 16)
      lanes = f32x4.add(lanes, f32x4.mul(f32x4.mul(v128.load(a + at), v128.load(b + at)), v128.load(c + at)));
    total += <f64>sumOfLanes(lanes);
  }
  for (; at < bytes; at += 4) total += <f64>(load<f32>(a + at) * load<f32>(b + at) * load<f32>(c + at));
  return total;
}

/**
 * Filters `blocks` blocks of `blockLength` values, and writes the outcomes end to end. `table` lists the stretches
 * of one outcome: each is its length, its number of taps, and the taps as `sumShifted` takes them.
 */
export function filterLines(
  from: usize,
  blockLength: usize,
  blocks: usize,
  table: usize,
  tableLength: usize,
  to: usize,
): void {
  const tableEnd = table + (tableLength << 2);
  for (let block: usize = 0; block < blocks; block++, from += blockLength << 2) {
    for (let stretch = table; stretch < tableEnd;) {
      const count = load<usize>(stretch);
      const tapCount = load<usize>(stretch, 4);
      const taps = stretch + 8;
      stretch = taps + (tapCount << 3);
      if (count > 1) sumShifted(from, taps, tapCount, false, to, count);
      else {
        let sum: f32 = 0;
        for (let tap = taps; tap < stretch; tap += 8)
          sum += load<f32>(tap, 4) * load<f32>(from + load<usize>(tap));
        store<f32>(to, sum);
      }
      to += count << 2;
    }
  }
}

/** Keys' weights of the four voxels around a position that lies `past` the second of them. */
function cubicWeights(past: f64): v128 {
  const t = f32x4.splat(<f32>past);
  let weights = f32x4(-0.5, 1.5, -1.5, 0.5);
  weights = f32x4.add(f32x4.mul(weights, t), f32x4(1, -2.5, 2, -0.5));
  weights = f32x4.add(f32x4.mul(weights, t), f32x4(-0.5, 0, 0.5, 0));
  return f32x4.add(f32x4.mul(weights, t), f32x4(0, 1, 0, 0));
}

function weightedSum(weights: v128, a: v128, b: v128, c: v128, d: v128): v128 {
  let sum = f32x4.mul(a, v128.shuffle<f32>(weights, weights, 0, 0, 0, 0));
  sum = f32x4.add(sum, f32x4.mul(b, v128.shuffle<f32>(weights, weights, 1, 1, 1, 1)));
  sum = f32x4.add(sum, f32x4.mul(c, v128.shuffle<f32>(weights, weights, 2, 2, 2, 2)));
  return f32x4.add(sum, f32x4.mul(d, v128.shuffle<f32>(weights, weights, 3, 3, 3, 3)));
}

function fourRows(weights: v128, first: usize, rowBytes: usize): v128 {
  const third = first + 2 * rowBytes;
  return weightedSum(
    weights,
    v128.load(first),
    v128.load(first + rowBytes),
    v128.load(third),
    v128.load(third + rowBytes),
  );
}

/**
 * Cubic interpolation at `count` positions along a line. `padded` holds a volume of `width` × `height` × `depth`
 * with a margin of two voxels on every side. `line` is six doubles: the first position in voxels, and the step.
 */
export function cubicAlongLine(
  padded: usize,
  width: i32,
  height: i32,
  depth: i32,
  line: usize,
  count: i32,
  outside: f32,
  out: usize,
): void {
  const rowBytes = (width + 4) << 2;
  const planeBytes = rowBytes * (height + 4);
  for (let at = 0; at < count; at++, out += 4) {
    const x = load<f64>(line) + load<f64>(line, 24) * at;
    const y = load<f64>(line, 8) + load<f64>(line, 32) * at;
    const z = load<f64>(line, 16) + load<f64>(line, 40) * at;
    if (!(
      x >= -0.5 &&
      x < <f64>width - 0.5 &&
      y >= -0.5 &&
      y < <f64>height - 0.5 &&
      z >= -0.5 &&
      z < <f64>depth - 0.5
    )) {
      store<f32>(out, outside);
      continue;
    }
    const i = floor(x);
    const j = floor(y);
    const k = floor(z);
    const corner = padded + ((<i32>i + 1) << 2) + (<i32>j + 1) * rowBytes + (<i32>k + 1) * planeBytes;
    const alongY = cubicWeights(y - j);
    const row = weightedSum(
      cubicWeights(z - k),
      fourRows(alongY, corner, rowBytes),
      fourRows(alongY, corner + planeBytes, rowBytes),
      fourRows(alongY, corner + 2 * planeBytes, rowBytes),
      fourRows(alongY, corner + 3 * planeBytes, rowBytes),
    );
    store<f32>(out, sumOfLanes(f32x4.mul(row, cubicWeights(x - i))));
  }
}

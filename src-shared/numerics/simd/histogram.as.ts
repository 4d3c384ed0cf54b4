// Tables of doubles with a row of `binCount` bins to each class. A float32 value from 0 to 1 is shared among
// three bins by a quadratic B-spline. Classes are bytes.

function positionOf(value: f32, binCount: i32): f64 {
  // NaN counts as 0, so that no write leaves the table.
  return 1.5 + <f64>(binCount - 3) * (value > 0 ? <f64>value : 0);
}

/** The address of the first of a point's three bins. */
function firstBin(table: usize, group: u8, position: f64, binCount: i32): usize {
  return table + ((<i32>group * binCount + <i32>position - 1) << 3);
}

/** Adds each point to `joint`. */
export function countJointly(values: usize, classes: usize, count: usize, binCount: i32, joint: usize): void {
  for (let point: usize = 0; point < count; point++) {
    const position = positionOf(load<f32>(values + 4 * point), binCount);
    const past = position - floor(position);
    const at = firstBin(joint, load<u8>(classes + point), position, binCount);
    store<f64>(at, load<f64>(at) + 0.5 * (1 - past) * (1 - past));
    store<f64>(at, load<f64>(at, 8) + 0.5 + past * (1 - past), 8);
    store<f64>(at, load<f64>(at, 16) + 0.5 * past * past, 16);
  }
}

/** Adds to `slopes` the derivative of `scale · Σ joint · table` by each point's value. */
export function addSlopesOfCounts(
  values: usize,
  classes: usize,
  count: usize,
  binCount: i32,
  table: usize,
  scale: f64,
  slopes: usize,
): void {
  for (let point: usize = 0; point < count; point++, slopes += 4) {
    const position = positionOf(load<f32>(values + 4 * point), binCount);
    const past = position - floor(position);
    const at = firstBin(table, load<u8>(classes + point), position, binCount);
    const byPosition =
      (past - 1) * load<f64>(at) + (1 - 2 * past) * load<f64>(at, 8) + past * load<f64>(at, 16);
    store<f32>(slopes, load<f32>(slopes) + <f32>(scale * <f64>(binCount - 3) * byPosition));
  }
}

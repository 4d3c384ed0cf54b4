import { addProduct, twoAsDoubles } from './lanes.as';

/** Writes a float64 row per vector: its dot product with each curve. `scratch` holds 8 doubles per frame. */
export function project(
  curves: usize,
  count: usize,
  stride: usize,
  frames: usize,
  vectors: usize,
  vectorCount: usize,
  scratch: usize,
  out: usize,
): void {
  const scratchEnd = scratch + (frames << 6);
  for (let voxel: usize = 0; voxel < count; voxel += 8) {
    for (let to = scratch, from = curves + (voxel << 2); to < scratchEnd; to += 64, from += stride << 2) {
      v128.store(to, twoAsDoubles(from));
      v128.store(to, twoAsDoubles(from + 8), 16);
      v128.store(to, twoAsDoubles(from + 16), 32);
      v128.store(to, twoAsDoubles(from + 24), 48);
    }
    let coefficient = vectors;
    for (let vector: usize = 0; vector < vectorCount; vector++) {
      const zero = f64x2.splat(0);
      let s0 = zero,
        s1 = zero,
        s2 = zero,
        s3 = zero;
      for (let from = scratch; from < scratchEnd; from += 64, coefficient += 8) {
        const factor = v128.load64_splat(coefficient);
        s0 = addProduct(s0, factor, v128.load(from));
        s1 = addProduct(s1, factor, v128.load(from, 16));
        s2 = addProduct(s2, factor, v128.load(from, 32));
        s3 = addProduct(s3, factor, v128.load(from, 48));
      }
      const to = out + ((vector * stride + voxel) << 3);
      v128.store(to, s0);
      v128.store(to, s1, 16);
      v128.store(to, s2, 32);
      v128.store(to, s3, 48);
    }
  }
}

function keepBetter(best: usize, score: v128, index: v128): void {
  const size = f64x2.abs(score);
  const better = f64x2.gt(size, v128.load(best));
  v128.store(best, f64x2.pmax(v128.load(best), size));
  v128.store(best, v128.bitselect(index, v128.load(best, 64), better), 64);
}

/**
 * For each voxel, the index (as float64) of the candidate whose dot product with the voxel's `rank`
 * coordinates is largest in size. `scratch` holds 16 doubles.
 */
export function bestMatch(
  coordinates: usize,
  count: usize,
  stride: usize,
  rank: usize,
  candidates: usize,
  candidateCount: usize,
  scratch: usize,
  out: usize,
): void {
  const rowBytes = stride << 3;
  for (let voxel: usize = 0; voxel < count; voxel += 8) {
    const zero = f64x2.splat(0);
    for (let at: usize = 0; at < 128; at += 16) v128.store(scratch + at, zero);
    const start = coordinates + (voxel << 3);
    const end = start + rank * rowBytes;
    let coefficient = candidates;
    for (let candidate: usize = 0; candidate < candidateCount; candidate++) {
      let s0 = zero,
        s1 = zero,
        s2 = zero,
        s3 = zero;
      for (let from = start; from < end; from += rowBytes, coefficient += 8) {
        const factor = v128.load64_splat(coefficient);
        s0 = addProduct(s0, factor, v128.load(from));
        s1 = addProduct(s1, factor, v128.load(from, 16));
        s2 = addProduct(s2, factor, v128.load(from, 32));
        s3 = addProduct(s3, factor, v128.load(from, 48));
      }
      const index = f64x2.splat(<f64>candidate);
      keepBetter(scratch, s0, index);
      keepBetter(scratch + 16, s1, index);
      keepBetter(scratch + 32, s2, index);
      keepBetter(scratch + 48, s3, index);
    }
    for (let at: usize = 0; at < 64; at += 16)
      v128.store(out + (voxel << 3) + at, v128.load(scratch + at, 64));
  }
}

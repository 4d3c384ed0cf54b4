// Sums over rows of float32 in the kernels' memory.
import { allocate, kernels, place, scoped } from './workspace';

/** A weight, and how many entries further on the value lies that it multiplies. */
export interface Tap {
  shift: number;
  weight: number;
}

/** Taps as the kernel reads them. */
export function placeTaps(taps: readonly Tap[]): Int32Array {
  const placed = allocate(Int32Array, 2 * taps.length);
  const weights = new Float32Array(placed.buffer, placed.byteOffset, placed.length);
  taps.forEach(({ shift, weight }, at) => {
    placed[2 * at] = 4 * shift;
    weights[2 * at + 1] = weight;
  });
  return placed;
}

/** `to = Σ weight·from[shift]` over the length of `to`. Both are in the kernels' memory. */
export function sumShifted(from: Float32Array, taps: readonly Tap[], to: Float32Array, adds = false): void {
  scoped(() => {
    const placed = placeTaps(taps);
    kernels().sumShifted(from.byteOffset, placed.byteOffset, taps.length, +adds, to.byteOffset, to.length);
  });
}

const CHUNK = 4096;

export function dotProduct(a: Float32Array, b: Float32Array): number {
  return scoped(() => {
    const products = allocate(Float32Array, CHUNK).byteOffset;
    const run = place(Uint32Array, [0, 0]);
    let total = 0;
    for (let start = 0; start < a.length; start += CHUNK) {
      run[1] = Math.min(CHUNK, a.length - start);
      kernels().multiply(a.byteOffset + 4 * start, b.byteOffset + 4 * start, products, run[1]);
      total += kernels().sumRuns(products, run.byteOffset, 1);
    }
    return total;
  });
}

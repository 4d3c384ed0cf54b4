import { allocate, kernels, scoped } from '../../numerics/simd/workspace';

/** Σ weightⱼ·imageⱼ, of one image or more. */
export function weightedSum(images: readonly Float32Array[], weights: readonly number[]): Float32Array {
  return scoped(() => {
    const sum = allocate(Float32Array, images[0].length).fill(0);
    const term = allocate(Float32Array, sum.length);
    images.forEach((image, at) => {
      term.set(image);
      kernels().addScaled(sum.byteOffset, term.byteOffset, sum.length, weights[at]);
    });
    return sum.slice();
  });
}

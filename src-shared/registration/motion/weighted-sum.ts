import { allocate, kernels, resident, scoped } from '../../numerics/simd/workspace';

/** Σ weightⱼ·imageⱼ, of one image or more. */
export function weightedSum(images: readonly Float32Array[], weights: readonly number[]): Float32Array {
  return scoped(() => {
    const sum = allocate(Float32Array, images[0].length).fill(0);
    images.forEach((image, at) =>
      scoped(() => kernels().addScaled(sum.byteOffset, resident(image).byteOffset, sum.length, weights[at])),
    );
    return sum.slice();
  });
}

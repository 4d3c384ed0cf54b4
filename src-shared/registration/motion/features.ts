import { CholeskyDecomposition, EigenvalueDecomposition, inverse, Matrix } from 'ml-matrix';
import { kernels, place, scoped } from '../../numerics/simd/workspace';
import type { HeadImages } from './head-images';
import { poseColumns } from './register-frame';

/**
 * Of what a movement changes in an image, the share that is structure and not noise, for the movement in
 * which that share is least. Two images with independent noise have changes A and B, a column to each way of moving:
 *
 *     min over m of  mᵀ AᵀB m / mᵀ ½(AᵀA + BᵀB) m
 *
 * It is near 1 for a head. A cylinder that turns about its axis changes only in its noise, and has 0.
 */
export function structureShare(head: HeadImages, one: Float32Array, other: Float32Array): number {
  return scoped(() => {
    const weights = place(Float32Array, head.weights);
    const products = (left: Float32Array[], right: Float32Array[]) =>
      new Matrix(
        left.map((a) =>
          right.map((b) =>
            kernels().sumOfProducts(weights.byteOffset, a.byteOffset, b.byteOffset, weights.length),
          ),
        ),
      );
    const a = poseColumns(head, one);
    const b = poseColumns(head, other);
    const ofA = products(a, a);
    const ofB = products(b, b);
    // The two images may be of different brightness.
    const scale = Math.sqrt(ofA.trace() / ofB.trace());
    if (!Number.isFinite(scale) || scale === 0) return 0;
    const symmetric = (matrix: Matrix) => matrix.add(matrix.transpose()).div(2);
    const whole = new CholeskyDecomposition(symmetric(ofA.div(scale).add(ofB.mul(scale)).div(2)));
    if (!whole.isPositiveDefinite()) return 0;
    const whitening = inverse(whole.lowerTriangularMatrix);
    const shared = symmetric(whitening.mmul(products(a, b)).mmul(whitening.transpose()));
    return Math.min(...new EigenvalueDecomposition(shared).realEigenvalues);
  });
}

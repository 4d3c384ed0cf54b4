import { Curves } from '../../kinetics/kernels/curves';
import { passOf } from '../../numerics/simd/rows';
import type { Box, Field, RunsInBox } from './box';

/** A denoised scan within a box: each voxel's curve is `Σ amounts[k]·curves[k]`. */
export interface Components {
  box: Box;
  /** Over the fitted frames, decay-corrected. */
  curves: number[][];
  amounts: Field[];
  /** 1 where a voxel has no usable curve, and so was not denoised. */
  missing: Uint8Array;
}

/** `to = Σ weights[k]·frame k` */
export function combineFrames(curves: Curves, weights: readonly number[], to: Float32Array): void {
  const taps = weights.map((weight, frame) => ({ shift: frame * curves.stride, weight }));
  passOf(taps)(curves.values, to);
}

/** The denoised curves of some voxels, and the places among them of those that have none. */
export function denoisedCurves(
  { curves, amounts, missing }: Components,
  voxels: RunsInBox,
): { curves: Curves; lacking: number[] } {
  const packed = new Curves(voxels.count, amounts.length).clear();
  amounts.forEach((field, k) => voxels.gather(field, packed.frame(k)));
  const result = new Curves(voxels.count, curves[0].length);
  for (let frame = 0; frame < result.frameCount; frame++) {
    const weights = curves.map((curve) => curve[frame]);
    combineFrames(packed, weights, result.frame(frame));
  }
  const lacks = voxels.gather(missing, new Uint8Array(voxels.count).fill(1));
  const lacking: number[] = [];
  for (let v = lacks.indexOf(1); v >= 0; v = lacks.indexOf(1, v + 1)) lacking.push(v);
  return { curves: result, lacking };
}

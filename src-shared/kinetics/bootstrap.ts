import type { FitSetup } from '../contract/results';
import { Random } from '../simulation/random';
import { noiseSeparator } from './frame-noise';
import { Curves } from './kernels/curves';
import { allocate, scoped } from './kernels/workspace';
import type { Batch } from './methods/method';
import { robustSd } from './statistics';

const REPLICATES = 48;
const SEED = 2015;

/**
 * Standard errors by the wild bootstrap: each replicate is the smooth curve plus the frame noise with
 * random signs, and goes through the whole method. A frame's sign is shared by all voxels, which keeps
 * the noise's spatial correlation, and the same in every slice, so threads do not affect the result.
 */
export function bootstrap(setup: FitSetup, estimate: (batch: Batch) => Float32Array) {
  const separate = noiseSeparator(setup);
  const random = new Random(SEED);
  const signs = Array.from({ length: REPLICATES }, () =>
    setup.frames.midMin.map(() => (random.uniform() < 0.5 ? -1 : 1)),
  );

  return ({ curves, neighbours }: Batch, estimates: Float32Array): Float32Array => {
    const errors = allocate(Float32Array, curves.count);
    scoped(() => {
      const { smooth, noise } = separate(curves);
      const replicate = new Curves(curves.count, curves.frameCount);
      const results = allocate(Float32Array, curves.count * REPLICATES);
      signs.forEach((frameSigns, round) => {
        replicate.values.set(smooth.values);
        frameSigns.forEach((sign, frame) => replicate.addToFrame(frame, sign, noise.frame(frame)));
        scoped(() => results.set(estimate({ curves: replicate, neighbours }), round * curves.count));
      });
      const own = new Float32Array(REPLICATES);
      for (let v = 0; v < errors.length; v++) {
        let valid = 0;
        for (let at = v; at < results.length; at += errors.length)
          if (!Number.isNaN(results[at])) own[valid++] = results[at];
        errors[v] =
          Number.isNaN(estimates[v]) || valid < REPLICATES / 4
            ? NaN
            : robustSd(own.subarray(0, valid).sort());
      }
    });
    return errors;
  };
}

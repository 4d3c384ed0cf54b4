import { blur, noisePlanes } from '../imaging/gaussian';
import { planeLength, type Volume } from '../imaging/grid';
import type { Random } from '../numerics/random';

/** A part of the scan, with the kinetics that its own curve has. */
export interface Tissue {
  curve: number[];
  noiseSd: number[];
  truth: number;
  /** Whether its voxels count; the others only give their neighbours a setting. */
  scored: boolean;
}

/** A scan in which each voxel has its tissue's curve, and noise like the real scan's. */
export class SimulatedCopy {
  constructor(
    /** Tissues are numbered from 1, and 0 is outside the head. */
    readonly tissueOf: Volume<Uint16Array>,
    readonly tissues: Tissue[],
    private readonly correlationMm: number,
  ) {}

  /** The filter that correlates a scan's noise blurs its signal too. */
  private image(valueOf: (tissue: Tissue) => number): Float32Array {
    const { grid, values: tissueOf } = this.tissueOf;
    const byTissue = Float32Array.of(0, ...this.tissues.map(valueOf));
    const values = new Float32Array(tissueOf.length);
    for (let v = 0; v < values.length; v++) values[v] = byTissue[tissueOf[v]];
    blur({ grid, values }, this.correlationMm);
    return values;
  }

  truth(): Float32Array {
    return this.image(({ truth }) => truth);
  }

  /** One noisy scan, frame by frame. */
  *frames(random: Random): Generator<Float32Array> {
    const { grid, values: tissueOf } = this.tissueOf;
    for (const frame of this.tissues[0].curve.keys()) {
      const values = this.image(({ curve }) => curve[frame]);
      const sds = Float32Array.of(0, ...this.tissues.map(({ noiseSd }) => noiseSd[frame]));
      const noises = noisePlanes(grid, this.correlationMm, random);
      for (let start = 0; start < values.length; start += planeLength(grid)) {
        const noise = noises.next().value;
        for (let at = 0; at < noise.length; at++) values[start + at] += sds[tissueOf[start + at]] * noise[at];
      }
      yield values;
    }
  }
}

import { AXES, eachAxis, type Vec3 } from '../../imaging/grid';
import type { Tap } from '../../numerics/simd/rows';
import { shares } from '../../numerics/vectors';
import { voxelsIn, type Box } from './box';

/** A separable filter: its taps along each axis. */
export type Filter = [Tap[], Tap[], Tap[]];

/** The voxel size, in mm, at which the denoiser's scales begin. Finer voxels add finer scales. */
const USUAL_VOXEL_MM = 2;
/** Below 1 mm, a scan has neither signal nor independent noise. */
const FINEST_OCTAVE = -1;

const UNCHANGED: Tap[] = [{ shift: 0, weight: 1 }];

/** One level of the wavelet transform. */
export interface Scale {
  /** The distance between the voxels that it compares is about `2 mm · 2^octave`. */
  octave: number;
  /** That distance in voxels; 0 along an axis whose voxels are longer. */
  steps: Vec3;
}

/** From the finest that the voxels allow, up to `lastOctave`. */
export function scalesOf({ size, spacingMm }: Box, lastOctave: number): Scale[] {
  const firstOctaves = eachAxis((axis) =>
    size[axis] > 1 ? Math.round(Math.log2(spacingMm[axis] / USUAL_VOXEL_MM)) : Infinity,
  );
  const scales: Scale[] = [];
  for (let octave = Math.max(FINEST_OCTAVE, Math.min(...firstOctaves)); octave <= lastOctave; octave++) {
    const steps = eachAxis((axis) => Math.floor(2 ** (octave - firstOctaves[axis])));
    scales.push({ octave, steps });
  }
  return scales;
}

/** The mean of two voxels `step` apart, or with `sign` −1, half their difference. */
function haarTaps(step: number, sign: number): Tap[] {
  if (!step) return UNCHANGED;
  const first = -Math.floor(step / 2);
  return [
    { shift: first, weight: 0.5 },
    { shift: first + step, weight: 0.5 * sign },
  ];
}

export const haarMean = ({ steps }: Scale): Filter => eachAxis((axis) => haarTaps(steps[axis], 1));

/** The seven bands of detail that the mean leaves out; fewer where an axis has no step. */
export function haarDetails({ steps }: Scale): Filter[] {
  const differsAlong = (band: number, axis: number) => (band >> axis) & 1;
  return [1, 2, 3, 4, 5, 6, 7]
    .filter((band) => AXES.every((axis) => steps[axis] || !differsAlong(band, axis)))
    .map((band) => eachAxis((axis) => haarTaps(steps[axis], differsAlong(band, axis) ? -1 : 1)));
}

/** The transpose. The bands of a scale, each put through its own, add up to the image again. */
export const mirrored = (filter: Filter): Filter =>
  eachAxis((axis) => filter[axis].map(({ shift, weight }) => ({ shift: -shift, weight })));

/** Weights from one end to the other, `stride` voxels apart, scaled to add up to one. */
function centredTaps(weights: number[], stride: number): Tap[] {
  const reach = (weights.length - 1) / 2;
  return stride ? shares(weights).map((weight, at) => ({ shift: (at - reach) * stride, weight })) : UNCHANGED;
}

/** `[1 2 1] / 4` at a scale's steps. */
export const triangle = ({ steps }: Scale): Filter => eachAxis((axis) => centredTaps([1, 2, 1], steps[axis]));

/** The mean over `reachMm` to either side, from at most five voxels along each axis, and no closer than a scale's steps. */
export function boxMean({ size, spacingMm }: Box, { steps }: Scale, reachMm: number): Filter {
  return eachAxis((axis) => {
    if (size[axis] === 1) return UNCHANGED;
    const stride = Math.max(1, steps[axis], voxelsIn(reachMm / 2, spacingMm[axis]));
    const reach = Math.min(2, voxelsIn(reachMm, stride * spacingMm[axis]));
    return centredTaps(Array<number>(2 * reach + 1).fill(1), stride);
  });
}

export function gaussian({ size, spacingMm }: Box, sdMm: number): Filter {
  return eachAxis((axis) => {
    const reach = size[axis] > 1 ? voxelsIn(2.2 * sdMm, spacingMm[axis]) : 0;
    const weightAt = (shift: number) => Math.exp(-0.5 * ((shift * spacingMm[axis]) / sdMm) ** 2);
    return centredTaps(
      Array.from({ length: 2 * reach + 1 }, (_, at) => weightAt(at - reach)),
      1,
    );
  });
}

/** How far a value spreads along each axis when it goes through these filters in turn. */
export function reachOf(...filters: Filter[]): Vec3 {
  const own = (taps: Tap[]) => Math.max(...taps.map(({ shift }) => Math.abs(shift)));
  return eachAxis((axis) => filters.reduce((total, filter) => total + own(filter[axis]), 0));
}

import { InputError } from '../../contract/problem';
import type { Grid } from '../../imaging/grid';
import type { ExperimentOutline } from '../experiments/experiment';
import { headGrid } from '../phantom/grids';
import type { Binding } from './textured-head';

const PLANE = [88, 108];
const VOXEL_MM = 2;
const SLICES = { quick: 6, full: 64 };
const curvesIn = (slices: number) => PLANE[0] * PLANE[1] * slices;

export const DENOISING: ExperimentOutline = {
  title: 'Denoising: against a Gaussian filter and HYPR-LR',
  description:
    'A head made from the atlas, with uneven binding and 8 mm lesions, is fitted by the default method: as published, after a 4 mm Gaussian filter, after HYPR-LR, and denoised. Truth is the same method without noise. The quick run is a thin slab, in which every filter has less to work with.',
  fullCount: curvesIn(SLICES.full),
  quickCount: curvesIn(SLICES.quick),
};

export const BINDINGS: Binding[] = [
  { name: 'striatal', k2ref: 0.14, dvr: { cortex: 1.15, white: 1.1, striatum: 4, thalamus: 1.4 } },
  { name: 'cortical', k2ref: 0.14, dvr: { cortex: 2, white: 1.5, striatum: 2, thalamus: 1.5 } },
  { name: 'slow', k2ref: 0.06, dvr: { cortex: 1.4, white: 0.9, striatum: 2.6, thalamus: 2.9 } },
];

export interface Noise {
  level: number;
  correlationMm: number;
}

export const NOISES: Noise[] = [
  { level: 0.5, correlationMm: 0 },
  { level: 0.25, correlationMm: 4 },
  { level: 0.5, correlationMm: 4 },
  { level: 0.05, correlationMm: 4 },
];
export const REGIONAL_NOISE: Noise = { level: 0.3, correlationMm: 4 };

/** The slab about the striatum that holds this many curves. */
export function gridFor(count: number): Grid {
  if (count < curvesIn(1)) throw new InputError(`One slice of this simulation has ${curvesIn(1)} curves.`);
  const size: Grid['size'] = [PLANE[0], PLANE[1], Math.floor(count / curvesIn(1))];
  return headGrid(size, [size[0] * VOXEL_MM, size[1] * VOXEL_MM, size[2] * VOXEL_MM]);
}

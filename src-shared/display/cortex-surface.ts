// The template's cortex as it is seen from outside. The template is symmetric, so one hemisphere serves for both.
import { ATLAS_GRID, type Atlas } from '../atlas/atlas';
import { labelAt, nearestAtlasVoxels } from '../atlas/labels';
import { isCortex, labelsOf, labelTable } from '../atlas/structures';
import { blur } from '../imaging/gaussian';
import {
  affineFromColumns,
  dot,
  eachAxis,
  transform,
  voxelCount,
  type Grid,
  type Vec3,
} from '../imaging/grid';
import { linearSampler, resample } from '../imaging/resample';
import type { Points } from '../registration/points';

export type Aspect = 'lateral' | 'medial' | 'superior';

/** The left hemisphere from one direction, at a millimetre to the pixel. */
export interface Surface {
  width: number;
  height: number;
  /** From 0 to 1; NaN beside the brain. */
  shading: Float32Array;
  /** Places in the template, beneath the surface. Each has the pixel that it lies under, and its share of grey matter. */
  points: Points;
  pixels: Int32Array;
  weights: Float32Array;
}

/** The left half of the template's cerebrum, and a margin. */
const HALF: Grid = {
  size: [81, 190, 146],
  voxelToRas: affineFromColumns([1, 0, 0], [0, 1, 0], [0, 0, 1], [-76, -112, -56]),
};

/** For each aspect: the axis and the sign of its pixels across, of its pixels down, and of the line of sight. */
const SIGHTS: Record<Aspect, [axis: 0 | 1 | 2, sign: number][]> = {
  lateral: [
    [1, -1],
    [2, -1],
    [0, 1],
  ],
  medial: [
    [1, 1],
    [2, -1],
    [0, -1],
  ],
  superior: [
    [0, 1],
    [1, -1],
    [2, -1],
  ],
};

const CUT_FACE_SHADE = 0.35;
const SMOOTHING_FWHM_MM = 3;
/** A map is read this far beneath the surface, which takes in the cortex and the walls of its folds. */
export const DEPTHS_MM = [1, 3, 5, 7];

const DEEP_STRUCTURES = labelTable(
  labelsOf(
    ...['Cerebral-White-Matter', 'Lateral-Ventricle', 'Inf-Lat-Vent', 'Thalamus', 'Caudate', 'Putamen'],
    ...['Pallidum', 'Hippocampus', 'Amygdala', 'Accumbens-area', 'VentralDC'],
  ),
);

/** 1 within the hemisphere and 0 outside it, with a smooth edge. */
function hemisphereOf(atlas: Atlas) {
  const values = new Float32Array(voxelCount(ATLAS_GRID));
  const [width] = ATLAS_GRID.size;
  for (let voxel = 0; voxel < values.length; voxel++) {
    if (voxel % width >= (width - 1) / 2 || !atlas.brain[voxel]) continue;
    const label = labelAt(atlas, voxel);
    if (isCortex(label) || DEEP_STRUCTURES[label]) values[voxel] = 1;
  }
  const half = resample({ grid: ATLAS_GRID, values }, HALF, { interpolation: 'labels' });
  blur(half, SMOOTHING_FWHM_MM);
  return linearSampler(half);
}

type Field = ReturnType<typeof hemisphereOf>;

const along = (from: Vec3, direction: Vec3, mm: number) =>
  eachAxis((axis) => from[axis] + mm * direction[axis]);

/** Where a line of sight enters the hemisphere, or null if it passes by. */
function entry(inside: Field, start: Vec3, sight: Vec3, lengthMm: number): Vec3 | null {
  let before = 0;
  for (let mm = 0; mm < lengthMm; mm++) {
    const level = inside(start[0] + mm * sight[0], start[1] + mm * sight[1], start[2] + mm * sight[2]);
    if (level >= 0.5) return along(start, sight, mm - (level - 0.5) / (level - before));
    before = level;
  }
  return null;
}

/** The direction in which the hemisphere's field rises, over this distance either way. */
function inwardsAt(inside: Field, place: Vec3, reachMm: number): Vec3 {
  const at = (axis: number, mm: number) => inside(...(place.with(axis, place[axis] + mm) as Vec3));
  const slope = eachAxis((axis) => at(axis, reachMm) - at(axis, -reachMm));
  const length = Math.hypot(...slope) || 1;
  return eachAxis((axis) => slope[axis] / length);
}

function surfaceOf(atlas: Atlas, inside: Field, aspect: Aspect): Surface {
  const [width, height, depth] = SIGHTS[aspect].map(([axis]) => HALF.size[axis]);
  const [, , [sightAxis, sightSign]] = SIGHTS[aspect];
  const sight = eachAxis((axis) => (axis === sightAxis ? sightSign : 0));
  const shading = new Float32Array(width * height).fill(NaN);
  const points: number[] = [];
  const pixels: number[] = [];
  const weights: number[] = [];
  for (let pixel = 0; pixel < shading.length; pixel++) {
    const steps = [pixel % width, Math.floor(pixel / width), 0];
    const start: Vec3 = [0, 0, 0];
    SIGHTS[aspect].forEach(([axis, sign], at) => {
      start[axis] = sign > 0 ? steps[at] : HALF.size[axis] - 1 - steps[at];
    });
    const place = entry(inside, start, sight, depth);
    if (!place) continue;
    // The light comes from the viewer.
    shading[pixel] = Math.max(0, dot(inwardsAt(inside, place, 1), sight)) ** 1.5;
    const inwards = inwardsAt(inside, place, 2);
    const beneath = DEPTHS_MM.map((mm) => transform(HALF.voxelToRas, along(place, inwards, mm)));
    const voxels = [...nearestAtlasVoxels(Float32Array.from(beneath.flat()))];
    // The corpus callosum and the thalamus are cut faces, and stay grey.
    if (aspect === 'medial' && !voxels.slice(0, 2).some((voxel) => isCortex(labelAt(atlas, voxel)))) {
      shading[pixel] *= CUT_FACE_SHADE;
      continue;
    }
    voxels.forEach((voxel, at) => {
      points.push(...beneath[at]);
      pixels.push(pixel);
      weights.push(Math.max(1, atlas.grey[voxel]) / 100);
    });
  }
  return {
    width,
    height,
    shading,
    points: Float32Array.from(points),
    pixels: Int32Array.from(pixels),
    weights: Float32Array.from(weights),
  };
}

export function cortexSurfaces(atlas: Atlas): Record<Aspect, Surface> {
  const inside = hemisphereOf(atlas);
  return {
    lateral: surfaceOf(atlas, inside, 'lateral'),
    medial: surfaceOf(atlas, inside, 'medial'),
    superior: surfaceOf(atlas, inside, 'superior'),
  };
}

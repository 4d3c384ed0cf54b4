// A patient's map on the template's cortex, seen from the sides, from the midline and from above.
import { invert, type Vec3, type Volume } from '../imaging/grid';
import { movePoints, pointAt } from '../registration/points';
import type { PointMap } from '../registration/warp';
import type { Aspect, Surface } from './cortex-surface';
import { samplerOf, type Slice } from './slices';

/** A picture of the cortex whose points lie in the patient's space. */
export interface CortexView extends Surface {
  title: string;
  /** The sides of the patient at its left and right, and then perhaps at its top and bottom. */
  sides: string[];
}

/** The right hemisphere, as the mirror image of the left. */
function mirrored(surface: Surface): Surface {
  const { width, shading, points, pixels } = surface;
  const opposite = (pixel: number) => pixel + width - 1 - 2 * (pixel % width);
  return {
    ...surface,
    shading: shading.map((_, pixel) => shading[opposite(pixel)]),
    points: points.map((mm, at) => (at % 3 ? mm : -mm)),
    pixels: pixels.map(opposite),
  };
}

/** Two hemispheres that are seen from above, with their inner margins laid over each other. */
function joined(left: Surface, right: Surface): Surface {
  const MARGINS_PX = 7;
  const width = 2 * left.width - MARGINS_PX;
  const shading = new Float32Array(width * left.height).fill(NaN);
  const pixels = [left, right].flatMap((half, side) => {
    const placed = (pixel: number) =>
      (pixel % half.width) + side * (width - half.width) + width * Math.floor(pixel / half.width);
    half.shading.forEach((light, pixel) => {
      if (!Number.isNaN(light)) shading[placed(pixel)] = light;
    });
    return Array.from(half.pixels, placed);
  });
  return {
    width,
    height: left.height,
    shading,
    points: Float32Array.from([...left.points, ...right.points]),
    pixels: Int32Array.from(pixels),
    weights: Float32Array.from([...left.weights, ...right.weights]),
  };
}

/** The right hemisphere comes first, as it does in the planes. The view from above is last. */
export function cortexViews({ lateral, medial, superior }: Record<Aspect, Surface>, toPatient: PointMap) {
  const views: CortexView[] = [
    { ...mirrored(lateral), title: 'Right lateral', sides: ['P', 'A'] },
    { ...lateral, title: 'Left lateral', sides: ['A', 'P'] },
    { ...mirrored(medial), title: 'Right medial', sides: ['A', 'P'] },
    { ...medial, title: 'Left medial', sides: ['P', 'A'] },
    { ...joined(superior, mirrored(superior)), title: 'From above', sides: ['L', 'R', 'A', 'P'] },
  ];
  return views.map((view) => ({ ...view, points: toPatient(view.points) }));
}

/**
 * Each pixel is the mean of the map beneath it, weighted by grey matter:  Σ gᵢ vᵢ / Σ gᵢ.
 * A maximum would find the white matter of an amyloid scan, and hide a negative z-score.
 */
export function cortexSlice({ width, height, points, pixels, weights }: Surface, map: Volume): Slice {
  const sample = samplerOf(map, 'linear');
  const voxels = movePoints(invert(map.grid.voxelToRas), points);
  const sums = new Float32Array(width * height);
  const totals = new Float32Array(width * height);
  pixels.forEach((pixel, at) => {
    const value = sample(voxels[3 * at], voxels[3 * at + 1], voxels[3 * at + 2]);
    if (Number.isNaN(value)) return;
    sums[pixel] += weights[at] * value;
    totals[pixel] += weights[at];
  });
  return { width, height, samplesPerVoxel: 1, values: sums.map((sum, pixel) => sum / totals[pixel]) };
}

/** The second of the places that are read beneath a pixel, or null where there is none. */
export function placeBeneath({ pixels, points }: Surface, pixel: number): Vec3 | null {
  const outermost = pixels.indexOf(pixel);
  return outermost < 0 ? null : pointAt(points, outermost + 1);
}

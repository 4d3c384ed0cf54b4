import {
  affineFromColumns,
  AXES,
  compose,
  eachAxis,
  spacingMm,
  voxelIndex,
  type Grid,
  type Vec3,
  type Volume,
} from '../../imaging/grid';
import { shiftBy } from '../../imaging/pose';
import { MASK, quantileOfPlanes } from '../../imaging/mask';
import { axisFilter, filtered, type AxisFilter, type Stencil } from '../../numerics/simd/axis-filter';
import { centroid, movePoints } from '../points';
import { stridesOf } from '../smoothing';
import { positionsOf } from '../working-image';
import { weightedSum } from './weighted-sum';

/** Small, smooth images of a head, and the voxels on which they are compared. */
export interface HeadImages {
  /** Cropped to the head. */
  grid: Grid;
  images: Float32Array[];
  /** The same without their broad pattern. They register more truly, but only from a start that is near. */
  edges: Float32Array[];
  /** Indices of voxels in and just around the head. None is on the grid's border. */
  points: Int32Array;
  /** For each point, the inverse of its noise's variance, up to a factor. */
  weights: Float32Array;
  /** Three for each point, from `centreMm`. */
  positionsMm: Float32Array;
  centreMm: Vec3;
}

/** Why no movement can be measured, as a clause. */
export type NoHead = string;

/** A block this many times the level of the head's outline is no activity, and would decide its frame's pose alone. */
const WILD_FACTOR = 5000;
const MARGIN_MM = 16;
const BROAD_SD_MM = 4.5;
const THINNEST_MM = 40;
const FULLEST_SLICE = 0.97;
/** Of the part that stands out from the background. A child's brain is above the one, and a chest beyond the others. */
const HEAD = { leastMl: 200, mostWidthMm: 270, mostSectionCm2: 400 };
/** A head narrows towards its top and its neck, where a cylinder does not. */
const CYLINDER = { sectionShare: 0.93, leastLengthMm: 70, ofLength: 0.85 };

const positionOf = (at: number, size: Vec3): Vec3 => [
  at % size[0],
  Math.floor(at / size[0]) % size[1],
  Math.floor(at / (size[0] * size[1])),
];

const BINOMIAL = [0.25, 0.5, 0.25];

/** Weights 1, 2, 1 along each axis. The value at each end of a line stands in for its missing neighbour. */
function smoothing(size: Vec3): AxisFilter[] {
  return AXES.filter((axis) => size[axis] > 1).map((axis) => {
    const stencils: Stencil[] = [
      { first: 0, weights: [0.75, 0.25] },
      ...Array.from({ length: size[axis] - 2 }, (_, first) => ({ first, weights: BINOMIAL })),
      { first: size[axis] - 2, weights: [0.25, 0.75] },
    ];
    return axisFilter(stencils, size[axis], stridesOf(size)[axis]);
  });
}

/** The part of an image within a box, counting as nothing what is not finite, or not within ±`limit`. */
function cropped(image: Float32Array, grid: Grid, low: Vec3, size: Vec3, limit = Infinity): Float32Array {
  const part = new Float32Array(size[0] * size[1] * size[2]);
  const first = voxelIndex(grid, low);
  for (let line = 0; line < size[1] * size[2]; line++) {
    const from = first + grid.size[0] * ((line % size[1]) + grid.size[1] * Math.floor(line / size[1]));
    for (let x = 0; x < size[0]; x++)
      if (Math.abs(image[from + x]) < limit) part[line * size[0] + x] = image[from + x];
  }
  return part;
}

/**
 * Where one structure fades and another brightens over the scan, the broad pattern seems to move and the edges
 * do not. So a blurred copy is taken off.
 */
function edgesOf(image: Float32Array, grid: Grid): Float32Array {
  // Each pass adds a variance of half a squared voxel.
  const passes = Math.max(1, Math.round(2 * (BROAD_SD_MM / spacingMm(grid)[0]) ** 2));
  const blurred = filtered(image, Array<AxisFilter[]>(passes).fill(smoothing(grid.size)).flat());
  return weightedSum([image, blurred], [1, -1]);
}

/** The voxels above a level, without those on the grid's border. */
function interiorAbove({ grid, values }: Volume, level: number): Int32Array {
  const [width, height, depth] = grid.size;
  const voxels: number[] = [];
  for (let k = 1; k < depth - 1; k++) {
    for (let j = 1; j < height - 1; j++) {
      const row = width * (j + height * k);
      for (let at = row + 1; at < row + width - 1; at++) if (values[at] > level) voxels.push(at);
    }
  }
  return new Int32Array(voxels);
}

function outline(mean: Float32Array, grid: Grid, level: number) {
  const low: Vec3 = [...grid.size];
  const high: Vec3 = [-1, -1, -1];
  const perSlice = Array<number>(grid.size[2]).fill(0);
  for (let at = 0; at < mean.length; at++) {
    if (!(mean[at] > level)) continue;
    const position = positionOf(at, grid.size);
    perSlice[position[2]]++;
    for (const axis of AXES) {
      low[axis] = Math.min(low[axis], position[axis]);
      high[axis] = Math.max(high[axis], position[axis]);
    }
  }
  return { low, high, perSlice };
}

function whyNoHead({ low, high, perSlice }: ReturnType<typeof outline>, spacing: Vec3): NoHead | null {
  const sectionsCm2 = perSlice.filter(Boolean).map((count) => (count * spacing[0] * spacing[1]) / 100);
  const lengthMm = sectionsCm2.length * spacing[2];
  if (lengthMm < THINNEST_MM) return `that needs at least ${THINNEST_MM / 10} cm of slices`;
  if (sectionsCm2.reduce((total, section) => total + section) * spacing[2] * 0.1 < HEAD.leastMl)
    return 'the scan shows something smaller than a head';
  // The median, since shoulders may show in the lowest slices of a head's scan.
  const usualCm2 = sectionsCm2.toSorted((a, b) => a - b)[sectionsCm2.length >> 1];
  const widthMm = Math.min((high[0] - low[0]) * spacing[0], (high[1] - low[1]) * spacing[1]);
  if (usualCm2 > HEAD.mostSectionCm2 || widthMm > HEAD.mostWidthMm)
    return 'the scan shows something larger than a head';
  const widest = Math.max(...sectionsCm2);
  const evenMm =
    sectionsCm2.filter((section) => section > CYLINDER.sectionShare * widest).length * spacing[2];
  const isCylinder =
    evenMm > CYLINDER.leastLengthMm && evenMm > CYLINDER.ofLength * (lengthMm - 2 * spacing[2]);
  return isCylinder ? 'the scan shows a cylinder or a trunk, and not a head' : null;
}

/** Where a sum of frames in blocks of some mm stands out from its background; or why that is no head. */
export function findHead({ grid, values }: Volume) {
  const level = MASK.fraction * quantileOfPlanes([values], MASK.percentile);
  const found = outline(values, grid, Math.max(level, 0));
  // A head is round, and leaves the corners of a slice empty. Noise alone would be registered at random.
  const fullest = Math.max(...found.perSlice) / (grid.size[0] * grid.size[1]);
  const objection =
    whyNoHead(found, spacingMm(grid)) ??
    (fullest > FULLEST_SLICE ? 'the scan shows no outline of a head' : null);
  return objection ?? { ...found, level };
}

/** `images` are on `grid`, and `weights` say how much each counts in finding the head. */
export function headImages(
  grid: Grid,
  images: readonly Float32Array[],
  weights: readonly number[],
): HeadImages | NoHead {
  const spacing = spacingMm(grid);
  const whole = weightedSum(images, weights);
  // A block that has no value in some frame counts by the others.
  const sum = whole.every(Number.isFinite)
    ? whole
    : weightedSum(
        images.map((image) => cropped(image, grid, [0, 0, 0], grid.size)),
        weights,
      );
  const found = findHead({ grid, values: sum });
  if (typeof found === 'string') return found;

  const { level } = found;
  const margin = eachAxis((axis) => Math.ceil(MARGIN_MM / spacing[axis]));
  const low = eachAxis((axis) => Math.max(0, found.low[axis] - margin[axis]));
  const size = eachAxis((axis) => Math.min(grid.size[axis], found.high[axis] + margin[axis] + 1) - low[axis]);
  const box = {
    size,
    voxelToRas: compose(grid.voxelToRas, affineFromColumns([1, 0, 0], [0, 1, 0], [0, 0, 1], low)),
  };
  const filters = smoothing(size);
  const head = filtered(cropped(sum, grid, low, size), filters);
  const points = interiorAbove({ grid: box, values: head }, level / 2);
  const positions = positionsOf(box, points);
  const centreMm = centroid(positions);
  const positionsMm = movePoints(shiftBy(eachAxis((axis) => -centreMm[axis])), positions);
  const limit = (WILD_FACTOR * level) / weights.reduce((total, weight) => total + weight);
  const smoothed = images.map((image) => filtered(cropped(image, grid, low, size, limit), filters));
  return {
    grid: box,
    images: smoothed,
    edges: smoothed.map((image) => edgesOf(image, box)),
    points,
    weights: Float32Array.from(points, (at) => 1 / (head[at] + 2 * level)),
    positionsMm,
    centreMm,
  };
}

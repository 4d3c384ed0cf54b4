import { InputError } from '#shared/contract/problem';
import {
  affineFromColumns,
  cross,
  dot,
  eachAxis,
  swapRasLps,
  type Grid,
  type Vec3,
} from '#shared/imaging/grid';
import type { Attributes } from './attributes';
import type { Slice } from './slices';

const SAME_POSITION_MM = 0.02;
/** As a share of the slice spacing. Scanners round positions to as little as a tenth of a millimetre. */
const POSITION_TOLERANCE = 0.1;

export interface Layout {
  grid: Grid;
  /** For each slice of the grid, ascending along the normal, the images at its position. */
  positions: Slice[][];
  /** False where some images lie off the grid. */
  even: boolean;
}

const scaled = (vector: Vec3, factor: number) => eachAxis((axis) => vector[axis] * factor);

function groupByDepth(slices: readonly Slice[], normal: Vec3): { depthMm: number; slices: Slice[] }[] {
  const sorted = slices
    .map((slice) => ({ slice, depthMm: dot(slice.positionLps, normal) }))
    .sort((a, b) => a.depthMm - b.depthMm);
  const groups: { depthMm: number; slices: Slice[] }[] = [];
  for (const { slice, depthMm } of sorted) {
    const last = groups.at(-1);
    if (last && depthMm - last.depthMm < SAME_POSITION_MM) last.slices.push(slice);
    else groups.push({ depthMm, slices: [slice] });
  }
  return groups;
}

/**
 * Puts images on an evenly spaced grid, in which a missing slice is a position without images.
 * `sparse` is for segmentations, which leave out empty slices and state the spacing instead.
 */
export function layOut(title: string, image: Attributes, slices: readonly Slice[], sparse = false): Layout {
  const cosines = image.numbers('ImageOrientationPatient');
  const [rowSpacingMm, columnSpacingMm] = image.numbers('PixelSpacing');
  const alongRow = eachAxis((axis) => cosines[axis]);
  const downColumn = eachAxis((axis) => cosines[3 + axis]);
  const normal = cross(alongRow, downColumn);
  const isPlaced = slices.every(({ positionLps }) => positionLps.every(Number.isFinite));
  if (!(Math.abs(Math.hypot(...normal) - 1) < 0.01 && rowSpacingMm > 0 && columnSpacingMm > 0 && isPlaced)) {
    throw new InputError(`${title} has no usable position, orientation or pixel spacing.`);
  }

  const groups = groupByDepth(slices, normal);
  const first = groups[0];
  const last = groups[groups.length - 1];
  const gapsMm = groups.slice(1).map(({ depthMm }, at) => depthMm - groups[at].depthMm);
  const statedMm = Math.abs(image.number('SpacingBetweenSlices') || image.number('SliceThickness') || 1);
  const smallestMm = gapsMm.reduce((a, b) => Math.min(a, b), sparse ? statedMm : Infinity);
  // Counted gap by gap, so that rounding in the smallest does not add up over a long stack.
  const indices = [0];
  gapsMm.forEach((gapMm, at) => indices.push(indices[at] + Math.round(gapMm / smallestMm)));
  const steps = indices[indices.length - 1];
  if (steps > 100 * groups.length + 2000)
    throw new InputError(`The slices of ${title} are not evenly spaced.`);

  // From the positions rather than the normal, so that a tilted gantry keeps its shear.
  const origin = first.slices[0].positionLps;
  const step = steps
    ? eachAxis((axis) => (last.slices[0].positionLps[axis] - origin[axis]) / steps)
    : scaled(normal, statedMm);
  const toleranceMm = POSITION_TOLERANCE * Math.hypot(...step);
  const isOnGrid = ({ positionLps }: Slice, k: number) =>
    Math.hypot(...eachAxis((axis) => positionLps[axis] - origin[axis] - k * step[axis])) < toleranceMm;

  const positions = Array.from({ length: steps + 1 }, (): Slice[] => []);
  groups.forEach((group, at) => (positions[indices[at]] = group.slices));
  const voxelToLps = affineFromColumns(
    scaled(alongRow, columnSpacingMm),
    scaled(downColumn, rowSpacingMm),
    step,
    origin,
  );
  return {
    grid: {
      size: [image.uint16('Columns') ?? 0, image.uint16('Rows') ?? 0, positions.length],
      voxelToRas: swapRasLps(voxelToLps),
    },
    positions,
    even: positions.every((images, k) => images.every((slice) => isOnGrid(slice, k))),
  };
}

import { boxGrid } from '../atlas/atlas';
import {
  compose,
  eachAxis,
  invert,
  planeGrid,
  voxelCount,
  type Affine,
  type Grid,
  type Volume,
} from '../imaging/grid';
import { shiftBy } from '../imaging/pose';
import { chain, type Space, type Transform } from '../imaging/space';
import { filtered } from '../numerics/simd/axis-filter';
import { interpolate } from './interpolation';
import { movePoints, pickPoints, pointCount, type Points } from './points';
import { displacedBySpline, splineFilters } from './spline';
import { allPositions } from './working-image';

/**
 * Takes a position p in the template to the same place of a patient's head. It is plain JSON.
 *
 *     φ(p) = affine(p + u(p)),  where u is a cubic B-spline over `knots`
 */
export interface Warp {
  from: Space;
  to: Space;
  affine: Affine;
  knots: Grid;
  /** The spline's coefficients in whole tenths of a mm: x, y and z of each knot, the first axis fastest. */
  tenthsMm: number[];
}

/** The warp, and then a transform: from the template to the anatomy, say, and on to the scan. */
export function chainWarp(warp: Warp, next: Transform): Warp {
  const { to, affine } = chain(warp, next);
  return { ...warp, to, affine };
}

/** Moves many points at once. */
export type PointMap = (points: Points) => Points;

/** Vectors are tabulated on this grid, between whose voxels a spline is as good as linear. */
const TABLE = boxGrid(4, 12);

function components(vectors: Float32Array): Volume[] {
  return eachAxis((axis) => {
    const values = new Float32Array(voxelCount(TABLE));
    for (let voxel = 0; voxel < values.length; voxel++) values[voxel] = vectors[3 * voxel + axis];
    return { grid: TABLE, values };
  });
}

/** p ↦ p + field(p) */
function displacedBy(field: Volume[], points: Points): Points {
  const moved = points.slice();
  field.forEach((component, axis) => {
    const values = interpolate(component, points);
    for (let point = 0; point < values.length; point++) moved[3 * point + axis] += values[point];
  });
  return moved;
}

const coefficientsOf = ({ tenthsMm }: Warp) => tenthsMm.map((tenths) => tenths / 10);

const displacementOf = (warp: Warp): Volume[] =>
  components(filtered(coefficientsOf(warp), splineFilters(warp.knots, TABLE).toVectors));

/** φ: from the template to the patient. */
export function towardsPatient(warp: Warp): PointMap {
  const field = displacementOf(warp);
  return (points) => movePoints(warp.affine, displacedBy(field, points));
}

/** The same without the table, and so without WebAssembly, which the window's page may not run. It is slower. */
export function towardsPatientDirectly(warp: Warp): PointMap {
  const coefficients = coefficientsOf(warp);
  return (points) => movePoints(warp.affine, displacedBySpline(warp.knots, coefficients, points));
}

const INVERSION = { steps: 80, toleranceMm: 0.03 };

/** Solves p + u(p) = q for each q by p ← p + s (q − p − u(p)), with s small enough for a fivefold stretch. */
function undisplaced(field: Volume[], targets: Points): Points {
  const solved = targets.slice();
  let open = Array.from({ length: pointCount(targets) }, (_, point) => point);
  for (let step = 0; step < INVERSION.steps && open.length; step++) {
    const share = step < 6 ? 0.9 : 0.35;
    const guesses = pickPoints(solved, open);
    const reached = displacedBy(field, guesses);
    const stillOpen: number[] = [];
    for (let at = 0; at < open.length; at++) {
      let worst = 0;
      for (let axis = 0; axis < 3; axis++) {
        const error = targets[3 * open[at] + axis] - reached[3 * at + axis];
        solved[3 * open[at] + axis] += share * error;
        worst = Math.max(worst, Math.abs(error));
      }
      if (worst > INVERSION.toleranceMm) stillOpen.push(open[at]);
    }
    open = stillOpen;
  }
  return solved;
}

/** φ⁻¹: from the patient to the template. Making it takes a moment, so keep it for all points. */
export function towardsTemplate(warp: Warp): PointMap {
  const nodes = allPositions(TABLE);
  const vectors = undisplaced(displacementOf(warp), nodes);
  for (let at = 0; at < vectors.length; at++) vectors[at] -= nodes[at];
  const field = components(vectors);
  const withoutAffine = invert(warp.affine);
  return (points) => displacedBy(field, movePoints(withoutAffine, points));
}

/** The positions of all voxels of slice `k`. */
export function slicePositions(grid: Grid, k: number): Points {
  return allPositions({
    size: planeGrid(grid).size,
    voxelToRas: compose(grid.voxelToRas, shiftBy([0, 0, k])),
  });
}

import { AXES, eachAxis, spacingMm, type Grid } from '../imaging/grid';
import { axisFilter, type AxisFilter, type Stencil } from '../numerics/simd/axis-filter';
import type { Points } from './points';

function cubicBSpline(distance: number): number {
  const d = Math.abs(distance);
  if (d >= 2) return 0;
  return d < 1 ? 2 / 3 - d * d + (d * d * d) / 2 : (2 - d) ** 3 / 6;
}

/** Gives the four knots along one axis that reach a position. */
function stencilsAlong(knots: Grid, axis: number): (mm: number) => Stencil {
  const knotCount = knots.size[axis];
  const spacing = spacingMm(knots)[axis];
  return (mm) => {
    // Beyond the knots, the field keeps the value that it has at their edge.
    const position = Math.min(knotCount - 2, Math.max(1, (mm - knots.voxelToRas[axis][3]) / spacing));
    const first = Math.min(knotCount - 4, Math.floor(position) - 1);
    return { first, weights: [0, 1, 2, 3].map((tap) => cubicBSpline(position - first - tap)) };
  };
}

/** From each voxel's knots to each knot's voxels, which lie side by side. */
function transposed(stencils: readonly Stencil[], knotCount: number): Stencil[] {
  return Array.from({ length: knotCount }, (_, knot) => {
    const reaches = ({ first }: Stencil) => knot >= first && knot < first + 4;
    return {
      first: Math.max(0, stencils.findIndex(reaches)),
      weights: stencils.filter(reaches).map(({ first, weights }) => weights[knot - first]),
    };
  });
}

/**
 * A field of vectors on a grid, as a cubic B-spline over knots (Rueckert 1999):
 *
 *     u(x, y, z) = Σᵢⱼₖ cᵢⱼₖ β(x − xᵢ) β(y − yⱼ) β(z − zₖ)
 *
 * Both grids run along the template's axes, so the sum is taken one axis at a time. Coefficients and
 * vectors are stored as x, y, z in turn.
 */
export interface SplineFilters {
  /** From the coefficients to the vectors. */
  toVectors: AxisFilter[];
  /** Its transpose: from a cost's derivative by each vector to its derivative by each coefficient. */
  toKnots: AxisFilter[];
}

export function splineFilters(knots: Grid, grid: Grid): SplineFilters {
  const [width, height] = grid.size;
  const strides = [3, 3 * width, 3 * width * height];
  const spacing = spacingMm(grid);
  const stencils = eachAxis((axis) =>
    Array.from(
      { length: grid.size[axis] },
      (_, voxel) => grid.voxelToRas[axis][3] + voxel * spacing[axis],
    ).map(stencilsAlong(knots, axis)),
  );
  return {
    toVectors: AXES.map((axis) => axisFilter(stencils[axis], knots.size[axis], strides[axis])),
    toKnots: AXES.map((axis) =>
      axisFilter(transposed(stencils[axis], knots.size[axis]), grid.size[axis], strides[axis]),
    ).reverse(),
  };
}

/** p + u(p) at scattered points, each from its own 64 knots. */
export function displacedBySpline(knots: Grid, coefficients: readonly number[], points: Points): Points {
  const [width, height] = knots.size;
  const stencils = eachAxis((axis) => stencilsAlong(knots, axis));
  const moved = points.slice();
  const vector = new Float64Array(3);
  for (let at = 0; at < points.length; at += 3) {
    const [x, y, z] = eachAxis((axis) => stencils[axis](points[at + axis]));
    vector.fill(0);
    for (let k = 0; k < 4; k++) {
      for (let j = 0; j < 4; j++) {
        for (let i = 0; i < 4; i++) {
          const knot = x.first + i + width * (y.first + j + height * (z.first + k));
          const weight = x.weights[i] * y.weights[j] * z.weights[k];
          vector[0] += weight * coefficients[3 * knot];
          vector[1] += weight * coefficients[3 * knot + 1];
          vector[2] += weight * coefficients[3 * knot + 2];
        }
      }
    }
    for (let axis = 0; axis < 3; axis++) moved[at + axis] += vector[axis];
  }
  return moved;
}

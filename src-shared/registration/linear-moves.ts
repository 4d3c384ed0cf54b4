import { AXES, compose, eachAxis, transform, type Affine } from '../imaging/grid';
import { about, rotationBy, shiftBy } from '../imaging/pose';
import { allocate, kernels, resident, scoped } from '../numerics/simd/workspace';
import { descend, type DescentLimits } from './descent';
import { centroid, pointCount, type Points } from './points';

/** The cost of putting some points at `positions`. It fills `slopes` with its derivative by each position. */
export type PlacementCost = (positions: Points, slopes: Points) => number;

/** A family of affines about the origin. All zeros is no move, and a unit moves the cortex by about 1 mm. */
export interface Moves {
  parameterCount: number;
  affine(parameters: Float64Array): Affine;
}

const HEAD_RADIUS_MM = 60;

const SHIFTS: Moves = {
  parameterCount: 3,
  affine: (parameters) => shiftBy(eachAxis((axis) => parameters[axis])),
};

export const RIGID_MOVES: Moves = {
  parameterCount: 6,
  affine(parameters) {
    const degrees = eachAxis((axis) => (parameters[3 + axis] / HEAD_RADIUS_MM) * (180 / Math.PI));
    return compose(SHIFTS.affine(parameters), rotationBy(degrees));
  },
};

export const AFFINE_MOVES: Moves = {
  parameterCount: 12,
  affine(parameters) {
    const affine = SHIFTS.affine(parameters);
    for (const row of AXES) {
      for (const axis of AXES) affine[row][axis] += parameters[3 + 3 * row + axis] / (HEAD_RADIUS_MM / 1.5);
    }
    return affine;
  },
};

/** The derivative of a cost by the 12 entries of the affine that moves `points`: Σ slope ⊗ (point, 1). */
function slopeByEntry(points: Points, slopes: Points): number[] {
  return scoped(() => {
    const sums = allocate(Float64Array, 12);
    kernels().sumOuterProducts(slopes.byteOffset, points.byteOffset, pointCount(points), sums.byteOffset);
    return [...sums];
  });
}

export interface LinearProblem {
  points: Points;
  cost: PlacementCost;
  moves: Moves;
  /** A cost of the affine itself, for what is known of it beforehand. */
  penalty?: (affine: Affine) => number;
}

const NUDGE = 1e-4;

/** The affine near `start` that puts the points where they cost least. Call it within `scoped`. */
export function bestMove(
  { cost, moves, penalty = () => 0, ...problem }: LinearProblem,
  start: Affine,
  limits: DescentLimits,
): { affine: Affine; cost: number } {
  const points = resident(problem.points);
  const centre = transform(start, centroid(points));
  const affineAt = (parameters: Float64Array) => compose(about(centre, moves.affine(parameters)), start);
  const positions = allocate(Float32Array, points.length);
  const slopes = allocate(Float32Array, points.length);
  const entries = allocate(Float32Array, 12);

  function evaluate(parameters: Float64Array) {
    const affine = affineAt(parameters);
    entries.set(affine.flat());
    kernels().moveTriples(entries.byteOffset, points.byteOffset, pointCount(points), positions.byteOffset);
    const placed = cost(positions, slopes);
    const byEntry = slopeByEntry(points, slopes);
    const prior = penalty(affine);
    // The chain rule. The affine is cheap to make, so its own derivative is taken by differences.
    const gradient = parameters.map((value, index) => {
      const nudged = affineAt(parameters.with(index, value + NUDGE));
      let rise = 0;
      for (const row of AXES) {
        for (let at = 0; at < 4; at++) rise += (nudged[row][at] - affine[row][at]) * byEntry[4 * row + at];
      }
      return (rise + penalty(nudged) - prior) / NUDGE;
    });
    return { cost: placed + prior, gradient };
  }

  const best = descend(evaluate, new Float64Array(moves.parameterCount), limits);
  return { affine: affineAt(best.parameters), cost: best.cost };
}

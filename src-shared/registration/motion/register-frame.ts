// frame(pose·x) = Σ mⱼ·templateⱼ(x). Contrast changes from frame to frame, so the mixture m is solved for
// with the pose, by Gauss-Newton steps. Gradients come from the mixture, which is far quieter than the frame.
import { inverse, Matrix } from 'ml-matrix';
import { addTo } from '../../imaging/coarse-series';
import { compose, invert, type Affine } from '../../imaging/grid';
import { linearSampler } from '../../imaging/resample';
import type { HeadImages } from './head-images';
import { shiftBy } from '../../imaging/pose';
import { affineOfParameters, type PoseParameters } from './rigid';

const POSE_UNKNOWNS = 6;
/** The distance at which a turn is compared with a shift: about the mean of a brain's points from its centre. */
const RADIUS_MM = 60;
const SETTLED_MM = 0.02;
/** After a step this long, the mixture was fitted to a misplaced frame, and its gradients are made again. */
const FAR_MM = 1.5;
const MOST_STEPS = 40;
/** Templates of neighbouring times are nearly alike. */
const RIDGE = 1e-7;

export interface Registered {
  pose: Affine;
  /** The pose's standard error as a displacement, were the points' noise independent. */
  errorMm: number;
  /** The weighted mean square of what the mixture leaves, relative to the frame's own. */
  misfit: number;
}

/** The frame's value at each point under a pose; NaN where the scanner did not see it. */
function valuesSeen(
  { grid, positionsMm, centreMm }: HeadImages,
  values: Float32Array,
  pose: Affine,
): Float32Array {
  const [toX, toY, toZ] = compose(invert(grid.voxelToRas), compose(pose, shiftBy(centreMm)));
  const valueAt = linearSampler({ grid, values });
  const top = grid.size[2] - 1.5;
  const seen = new Float32Array(positionsMm.length / 3);
  for (let point = 0; point < seen.length; point++) {
    const x = positionsMm[3 * point];
    const y = positionsMm[3 * point + 1];
    const z = positionsMm[3 * point + 2];
    const slice = toZ[0] * x + toZ[1] * y + toZ[2] * z + toZ[3];
    seen[point] =
      slice < 0.5 || slice > top
        ? NaN
        : valueAt(
            toX[0] * x + toX[1] * y + toX[2] * z + toX[3],
            toY[0] * x + toY[1] * y + toY[2] * z + toY[3],
            slice,
          );
  }
  return seen;
}

/** Weighted least squares with a fixed design, which has `width` numbers for each point. */
function leastSquares(design: Float32Array, width: number, weights: Float32Array) {
  const normal = new Float64Array(width * width);
  for (let point = 0, row = 0; point < weights.length; point++, row += width) {
    for (let a = 0; a < width; a++) {
      const weighted = weights[point] * design[row + a];
      for (let b = 0; b <= a; b++) normal[width * a + b] += weighted * design[row + b];
    }
  }
  const entry = (a: number, b: number) =>
    normal[width * Math.max(a, b) + Math.min(a, b)] * (a === b ? 1 + RIDGE : 1) +
    (a === b ? Number.MIN_VALUE : 0);
  const indices = [...Array(width).keys()];
  const covariance = inverse(new Matrix(indices.map((a) => indices.map((b) => entry(a, b)))), true);
  function solve(target: Float32Array) {
    const right = new Float64Array(width);
    let squares = 0;
    for (let point = 0, row = 0; point < weights.length; point++, row += width) {
      const weighted = weights[point] * target[point];
      squares += weighted * target[point];
      for (let a = 0; a < width; a++) right[a] += weighted * design[row + a];
    }
    const solution = covariance.mmul(Matrix.columnVector([...right])).to1DArray();
    return {
      solution,
      squares,
      residual: Math.max(0, squares - solution.reduce((total, value, a) => total + value * right[a], 0)),
    };
  }
  return { covariance, solve };
}

function mixtureFor(
  { points }: HeadImages,
  templates: readonly Float32Array[],
  seen: Float32Array,
): Float32Array {
  const design = new Float32Array(points.length * templates.length);
  templates.forEach((template, j) => {
    for (let point = 0; point < points.length; point++)
      design[point * templates.length + j] = template[points[point]];
  });
  const isSeen = seen.map((value) => Number(!Number.isNaN(value)));
  const { solution } = leastSquares(design, templates.length, isSeen).solve(seen.map((value) => value || 0));
  const mixture = new Float32Array(templates[0].length);
  templates.forEach((template, j) => addTo(mixture, solution[j], template));
  return mixture;
}

/** For each point: how the mixture changes with three shifts and three turns, as arcs at `RADIUS_MM`; then the templates. */
function linearise(head: HeadImages, templates: readonly Float32Array[], seen: Float32Array) {
  const { grid, points, positionsMm } = head;
  const mixture = mixtureFor(head, templates, seen);
  const [toI, toJ, toK] = invert(grid.voxelToRas);
  const row = grid.size[0];
  const plane = row * grid.size[1];
  const width = POSE_UNKNOWNS + templates.length;
  const design = new Float32Array(points.length * width);
  const weights = new Float32Array(points.length);
  for (let point = 0, to = 0; point < points.length; point++, to += width) {
    const at = points[point];
    const alongI = (mixture[at + 1] - mixture[at - 1]) / 2;
    const alongJ = (mixture[at + row] - mixture[at - row]) / 2;
    const alongK = (mixture[at + plane] - mixture[at - plane]) / 2;
    for (let axis = 0; axis < 3; axis++)
      design[to + axis] = alongI * toI[axis] + alongJ * toJ[axis] + alongK * toK[axis];
    for (let axis = 0; axis < 3; axis++) {
      const next = (axis + 1) % 3;
      const other = (axis + 2) % 3;
      design[to + 3 + axis] =
        (positionsMm[3 * point + next] * design[to + other] -
          positionsMm[3 * point + other] * design[to + next]) /
        RADIUS_MM;
    }
    for (let j = 0; j < templates.length; j++) design[to + POSE_UNKNOWNS + j] = templates[j][at];
    weights[point] = Number.isNaN(seen[point]) ? 0 : head.weights[point];
  }
  return { mixture, ...leastSquares(design, width, weights) };
}

/** The pose under which a frame is best a mixture of `templates`, which show the head at rest. */
export function registerFrame(
  head: HeadImages,
  frame: Float32Array,
  templates: readonly Float32Array[],
  start: Affine,
): Registered {
  let pose = start;
  let system: ReturnType<typeof linearise> | null = null;
  for (let round = 1; ; round++) {
    const seen = valuesSeen(head, frame, pose);
    system ??= linearise(head, templates, seen);
    const { mixture, covariance, solve } = system;
    // A point that has just left the scanner's view says nothing.
    const { solution, residual, squares } = solve(
      seen.map((value, point) => (Number.isNaN(value) ? mixture[head.points[point]] : value)),
    );
    const step = solution.slice(0, POSE_UNKNOWNS).map((value, at) => -value / (at < 3 ? 1 : RADIUS_MM));
    const stepMm = Math.hypot(...solution.slice(0, POSE_UNKNOWNS));
    if (!Number.isFinite(stepMm)) return { pose: start, errorMm: Infinity, misfit: Infinity };
    pose = compose(pose, affineOfParameters(step as PoseParameters, head.centreMm));
    if (stepMm < SETTLED_MM || round === MOST_STEPS) {
      const variances = covariance.diag().slice(0, POSE_UNKNOWNS);
      // Averaged over a sphere, a turn moves points by √(2/3) of its arc.
      const spread = variances.reduce((total, variance, at) => total + (at < 3 ? 1 : 2 / 3) * variance, 0);
      return { pose, errorMm: Math.sqrt((spread * residual) / seen.length), misfit: residual / squares };
    }
    if (stepMm > FAR_MM) system = null;
  }
}

// frame(pose·x) = Σ mⱼ·templateⱼ(x). Contrast changes from frame to frame, so the mixture m is solved for
// with the pose, by Gauss-Newton steps. Gradients come from the mixture, which is far quieter than the frame.
import { CholeskyDecomposition, Matrix } from 'ml-matrix';
import { compose, invert, type Affine } from '../../imaging/grid';
import { allocate, kernels, scoped } from '../../numerics/simd/workspace';
import { product, sum } from '../../numerics/vectors';
import { interpolateMoved } from '../interpolation';
import { pickValues } from '../points';
import type { HeadImages } from './head-images';
import { shiftBy } from '../../imaging/pose';
import { affineOfParameters, type PoseParameters } from './rigid';
import { weightedSum } from './weighted-sum';

const POSE_UNKNOWNS = 6;
/** The distance at which a turn is compared with a shift: about the mean of a brain's points from its centre. */
const RADIUS_MM = 60;
const SETTLED_MM = 0.02;
/** After a step this long, the mixture was fitted to a misplaced frame, and its gradients are made again. */
const FAR_MM = 1.5;
const MOST_STEPS = 40;
/** Templates of neighbouring times are nearly alike. */
const RIDGE = 1e-6;

export interface Registered {
  pose: Affine;
  /** The pose's standard error as a displacement, were the points' noise independent. */
  errorMm: number;
  /** The weighted mean square of what the mixture leaves, relative to the frame's own. */
  misfit: number;
}

/** A number for each of the head's points, in the kernels' memory. */
const newColumn = ({ points }: HeadImages) => allocate(Float32Array, points.length);

function columnOf(head: HeadImages, image: Float32Array): Float32Array {
  const column = newColumn(head);
  pickValues(image, head.points, column);
  return column;
}

/** `values` with 0 wherever `seen` is NaN. */
function whereSeen(seen: Float32Array, values: Float32Array, into: Float32Array): Float32Array {
  for (let point = 0; point < seen.length; point++)
    into[point] = Number.isNaN(seen[point]) ? 0 : values[point];
  return into;
}

function blankBeyondSlices(
  positionsMm: Float32Array,
  toSlice: number[],
  depth: number,
  seen: Float32Array,
): void {
  for (let point = 0, at = 0; point < seen.length; point++, at += 3) {
    const slice =
      toSlice[0] * positionsMm[at] +
      toSlice[1] * positionsMm[at + 1] +
      toSlice[2] * positionsMm[at + 2] +
      toSlice[3];
    if (slice < 0.5 || slice > depth - 1.5) seen[point] = NaN;
  }
}

/** Fills `seen` with the frame's value at each point under a pose; NaN where the scanner did not see it. */
function look(
  { grid, positionsMm, centreMm }: HeadImages,
  values: Float32Array,
  pose: Affine,
  seen: Float32Array,
): void {
  const move = compose(pose, shiftBy(centreMm));
  interpolateMoved({ grid, values }, move, positionsMm, seen);
  const toSlice = compose(invert(grid.voxelToRas), move)[2];
  blankBeyondSlices(positionsMm, toSlice, grid.size[2], seen);
}

/** Weighted least squares with fixed columns. Null where they settle nothing. */
function leastSquares(columns: readonly Float32Array[], weights: Float32Array) {
  const weightedDot = (a: Float32Array, b: Float32Array) =>
    kernels().sumOfProducts(weights.byteOffset, a.byteOffset, b.byteOffset, weights.length);
  const normal = new Matrix(columns.length, columns.length);
  columns.forEach((column, a) => {
    for (let b = 0; b < a; b++) {
      const entry = weightedDot(column, columns[b]);
      normal.set(a, b, entry).set(b, a, entry);
    }
    // A template that is blank gets no share.
    normal.set(a, a, (1 + RIDGE) * weightedDot(column, column) || 1);
  });
  if (!normal.to1DArray().every(Number.isFinite)) return null;
  const factors = new CholeskyDecomposition(normal);
  if (!factors.isPositiveDefinite()) return null;
  const covariance = factors.solve(Matrix.eye(columns.length)).to2DArray();
  function solve(target: Float32Array) {
    const right = columns.map((column) => weightedDot(column, target));
    const solution = covariance.map((row) => sum(product(row, right)));
    const squares = weightedDot(target, target);
    return { solution, squares, residual: Math.max(0, squares - sum(product(solution, right))) };
  }
  return { variances: covariance.map((row, at) => row[at]), solve };
}

/** How an image changes at each point with three shifts, and with three turns as arcs at `RADIUS_MM`. */
export function poseColumns(head: HeadImages, image: Float32Array): Float32Array[] {
  const toVoxel = Float64Array.from(invert(head.grid.voxelToRas).flat());
  const columns = Array.from({ length: POSE_UNKNOWNS }, () => newColumn(head));
  fillPoseColumns(head, image, toVoxel, columns);
  return columns;
}

function fillPoseColumns(
  { grid, points, positionsMm }: HeadImages,
  image: Float32Array,
  toVoxel: Float64Array,
  columns: Float32Array[],
): void {
  const row = grid.size[0];
  const plane = row * grid.size[1];
  const [shiftX, shiftY, shiftZ, turnX, turnY, turnZ] = columns;
  for (let point = 0; point < points.length; point++) {
    const at = points[point];
    const alongU = (image[at + 1] - image[at - 1]) / 2;
    const alongV = (image[at + row] - image[at - row]) / 2;
    const alongW = (image[at + plane] - image[at - plane]) / 2;
    const byX = alongU * toVoxel[0] + alongV * toVoxel[4] + alongW * toVoxel[8];
    const byY = alongU * toVoxel[1] + alongV * toVoxel[5] + alongW * toVoxel[9];
    const byZ = alongU * toVoxel[2] + alongV * toVoxel[6] + alongW * toVoxel[10];
    const x = positionsMm[3 * point] * (1 / RADIUS_MM);
    const y = positionsMm[3 * point + 1] * (1 / RADIUS_MM);
    const z = positionsMm[3 * point + 2] * (1 / RADIUS_MM);
    shiftX[point] = byX;
    shiftY[point] = byY;
    shiftZ[point] = byZ;
    turnX[point] = y * byZ - z * byY;
    turnY[point] = z * byX - x * byZ;
    turnZ[point] = x * byY - y * byX;
  }
}

/** Fits the mixture to what is seen, and sets up the least squares for a step of the pose and the mixture together. */
function linearise(head: HeadImages, templates: readonly Float32Array[], seen: Float32Array) {
  const templateColumns = templates.map((template) => columnOf(head, template));
  const ones = newColumn(head).fill(1);
  const isSeen = whereSeen(seen, ones, ones);
  const known = whereSeen(seen, seen, newColumn(head));
  const weights = whereSeen(seen, head.weights, newColumn(head));
  const shares = leastSquares(templateColumns, isSeen)?.solve(known).solution;
  if (!shares) return null;
  const mixture = weightedSum(templates, shares);
  const system = leastSquares([...poseColumns(head, mixture), ...templateColumns], weights);
  return system && { mixture, ...system };
}

/** A point that has just left the scanner's view says nothing, so it takes the mixture's value. */
function fillUnseen({ points }: HeadImages, mixture: Float32Array, seen: Float32Array): void {
  for (let point = 0; point < seen.length; point++)
    if (Number.isNaN(seen[point])) seen[point] = mixture[points[point]];
}

/** Gauss-Newton steps with one mixture's gradients, until the pose has settled or a step was too long for them. */
function stepFrom(
  head: HeadImages,
  frame: Float32Array,
  templates: readonly Float32Array[],
  start: Affine,
  mostSteps: number,
) {
  const seen = newColumn(head);
  let pose = start;
  look(head, frame, pose, seen);
  const system = linearise(head, templates, seen);
  if (!system) return null;
  for (let steps = 1; ; steps++) {
    fillUnseen(head, system.mixture, seen);
    const { solution, residual, squares } = system.solve(seen);
    const step = solution.slice(0, POSE_UNKNOWNS).map((value, at) => -value / (at < 3 ? 1 : RADIUS_MM));
    const stepMm = Math.hypot(...solution.slice(0, POSE_UNKNOWNS));
    if (!Number.isFinite(stepMm)) return null;
    pose = compose(pose, affineOfParameters(step as PoseParameters, head.centreMm));
    const isDone = stepMm < SETTLED_MM || steps === mostSteps;
    if (isDone || stepMm > FAR_MM) {
      // Averaged over a sphere, a turn moves points by √(2/3) of its arc.
      const spread =
        sum(system.variances.slice(0, 3)) + (2 / 3) * sum(system.variances.slice(3, POSE_UNKNOWNS));
      const errorMm = Math.sqrt((spread * residual) / seen.length);
      return { registered: { pose, errorMm, misfit: residual / squares }, isDone, steps };
    }
    look(head, frame, pose, seen);
  }
}

/** The pose under which a frame is best a mixture of `templates`, which show the head at rest. */
export function registerFrame(
  head: HeadImages,
  frame: Float32Array,
  templates: readonly Float32Array[],
  start: Affine,
): Registered {
  let pose = start;
  for (let stepsLeft = MOST_STEPS; ;) {
    const outcome = scoped(() => stepFrom(head, frame, templates, pose, stepsLeft));
    if (!outcome) return { pose: start, errorMm: Infinity, misfit: Infinity };
    if (outcome.isDone) return outcome.registered;
    pose = outcome.registered.pose;
    stepsLeft -= outcome.steps;
  }
}

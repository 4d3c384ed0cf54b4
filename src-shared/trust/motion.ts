import { Matrix, solve } from 'ml-matrix';
import { AXES, eachAxis, spacingMm, type Grid, type Vec3 } from '../imaging/grid';
import type { Frames } from '../kinetics/frames';
import { plusScaled, sum } from '../kinetics/vectors';
import { edgeImages, type EdgeImages } from './motion-images';

/** Before this the tracer is still arriving, and each frame shows a different picture. */
const FROM_MIN = 2;
/** Shorter frames are pooled, for their noise. */
const SHORTEST_POOL_MIN = 2;
const GUIDE_REACH = 4;
const SETTLED_MM = 0.05;
const MOST_STEPS = 12;
/** The distance at which a turn is compared with a shift, about the cortex's from the centre. */
const RADIUS_MM = 65;

/** Three shifts, and three small turns as arcs at `RADIUS_MM`, all in mm. Small poses simply add. */
type Pose = number[];

const distanceMm = (a: Pose, b: Pose) => {
  const [x, y, z, ...arcs] = plusScaled(a, -1, b);
  // Averaged over a sphere, a turn moves points by √(2/3) of its arc.
  return Math.hypot(x, y, z, Math.sqrt(2 / 3) * Math.hypot(...arcs));
};

function poolFrames({ startMin, durationMin }: Frames): number[][] {
  const pools: number[][] = [];
  for (const frame of [...startMin.keys()].filter((i) => startMin[i] >= FROM_MIN - 1e-6)) {
    const last = pools.at(-1);
    if (last && sum(last.map((i) => durationMin[i])) < SHORTEST_POOL_MIN - 1e-6) last.push(frame);
    else pools.push([frame]);
  }
  return pools;
}

function sampleAt(image: Float32Array, [nx, ny, nz]: Vec3, x: number, y: number, z: number): number {
  if (!(x >= 0 && y >= 0 && z >= 0 && x < nx - 1 && y < ny - 1 && z < nz - 1)) return NaN;
  const at = (x | 0) + nx * ((y | 0) + ny * (z | 0));
  const [u, v, w] = [x - (x | 0), y - (y | 0), z - (z | 0)];
  const above = at + nx * ny;
  const near = image[at] + u * (image[at + 1] - image[at]);
  const far = image[at + nx] + u * (image[at + nx + 1] - image[at + nx]);
  const nearAbove = image[above] + u * (image[above + 1] - image[above]);
  const farAbove = image[above + nx] + u * (image[above + nx + 1] - image[above + nx]);
  return (1 - w) * (near + v * (far - near)) + w * (nearAbove + v * (farAbove - nearAbove));
}

/**
 * The pose that carries one image to the next, by Gauss-Newton steps. Contrast changes between them, so
 * a gain is fitted too, and points that disagree much more than most are given little weight. Gradients come
 * from `guide`, whose noise is not theirs: each image's error then cancels in the next pair and does not add up.
 */
function register(
  { size, points }: EdgeImages,
  spacing: Vec3,
  [fixed, moving]: Float32Array[],
  guide: Float32Array,
): Pose {
  const [nx, ny] = size;
  const [sx, sy, sz] = spacing;
  const [cx, cy, cz] = eachAxis((axis) => (size[axis] - 1) / 2);
  const row = new Float64Array(8);
  let [unknowns, scale] = [[0, 0, 0, 0, 0, 0, 1], Infinity];

  for (let step = 0; step < MOST_STEPS; step++) {
    const [tx, ty, tz, ax, ay, az, gain] = unknowns;
    const normal = new Float64Array(7 * 8);
    let [departures, used] = [0, 0];
    for (const at of points) {
      const i = at % nx;
      const j = ((at / nx) | 0) % ny;
      const k = (at / (nx * ny)) | 0;
      const x = ((i - cx) * sx) / RADIUS_MM;
      const y = ((j - cy) * sy) / RADIUS_MM;
      const z = ((k - cz) * sz) / RADIUS_MM;
      const there = sampleAt(
        moving,
        size,
        i + (tx + ay * z - az * y) / sx,
        j + (ty + az * x - ax * z) / sy,
        k + (tz + ax * y - ay * x) / sz,
      );
      if (Number.isNaN(there)) continue;
      row[0] = (guide[at + 1] - guide[at - 1]) / (2 * sx);
      row[1] = (guide[at + nx] - guide[at - nx]) / (2 * sy);
      row[2] = (guide[at + nx * ny] - guide[at - nx * ny]) / (2 * sz);
      row[3] = y * row[2] - z * row[1];
      row[4] = z * row[0] - x * row[2];
      row[5] = x * row[1] - y * row[0];
      row[6] = -guide[at];
      row[7] = gain * fixed[at] - there;
      const weight = 1 / (1 + (row[7] / scale) ** 2);
      for (let a = 0; a < 7; a++)
        for (let b = a, weighted = weight * row[a]; b < 8; b++) normal[8 * a + b] += weighted * row[b];
      departures += Math.abs(row[7]);
      used++;
    }
    const entry = (a: number, b: number) => normal[8 * Math.min(a, b) + Math.max(a, b)];
    const system = unknowns.map((_, a) => unknowns.map((_, b) => entry(a, b)));
    const change = solve(
      new Matrix(system),
      Matrix.columnVector(unknowns.map((_, a) => entry(a, 7))),
      true,
    ).to1DArray();
    unknowns = plusScaled(unknowns, 1, change);
    scale = (2 * departures) / used || Infinity;
    if (step && Math.hypot(...change.slice(0, 6)) < SETTLED_MM) break;
  }
  return unknowns.slice(0, 6);
}

/** The mean of the images around the pair that ends at `next`, or of the pair where there are no others. */
function guideFor(images: readonly Float32Array[], next: number): Float32Array {
  const around = images.filter(
    (_, at) => (at < next - 1 || at > next) && at >= next - 1 - GUIDE_REACH && at <= next + GUIDE_REACH,
  );
  const sources = around.length ? around : images;
  const guide = new Float32Array(images[0].length);
  for (const image of sources)
    for (let at = 0; at < guide.length; at++) guide[at] += image[at] / sources.length;
  return guide;
}

/**
 * For each frame, how far the head is from where it mostly lay, in mm. Each frame is registered to the one
 * before, whose contrast is nearly the same. Null where the scan is too thin or too short to tell.
 */
export function estimateMotion(grid: Grid, images: readonly Float32Array[], frames: Frames): number[] | null {
  const pools = poolFrames(frames);
  if (pools.length < 2 || AXES.some((axis) => grid.size[axis] < 5)) return null;
  const edges = edgeImages(
    grid.size,
    pools.map((pool) => pool.map((frame) => images[frame])),
  );
  if (!edges) return null;

  const poses: Pose[] = [[0, 0, 0, 0, 0, 0]];
  for (let next = 1; next < pools.length; next++) {
    poses.push(
      plusScaled(
        poses[next - 1],
        1,
        register(
          edges,
          spacingMm(grid),
          edges.images.slice(next - 1, next + 1),
          guideFor(edges.images, next),
        ),
      ),
    );
  }
  const byFrame = frames.midMin.map(
    (_, frame) =>
      poses[
        Math.max(
          0,
          pools.findIndex((pool) => pool.includes(frame)),
        )
      ],
  );
  const spread = (pose: Pose) => sum(byFrame.map((other) => distanceMm(pose, other)));
  const usual = poses.reduce((best, pose) => (spread(pose) < spread(best) ? pose : best));
  const displacementMm = byFrame.map((pose) => distanceMm(pose, usual));
  return displacementMm.every(Number.isFinite) ? displacementMm : null;
}

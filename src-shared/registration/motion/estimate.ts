import type { Frames } from '../../acquisition/frames';
import type { FramePose } from '../../contract/motion';
import {
  compose,
  eachAxis,
  invert,
  transform,
  type Affine,
  type Grid,
  type Vec3,
  type Volume,
} from '../../imaging/grid';
import { IDENTITY } from '../../imaging/space';
import { allocate, scoped } from '../../numerics/simd/workspace';
import { sum } from '../../numerics/vectors';
import { interpolateMoved } from '../interpolation';
import type { Points } from '../points';
import { allPositions } from '../working-image';
import { structureShare } from './features';
import { headImages, type HeadImages, type NoHead } from './head-images';
import { poolFrames, type Pool } from './pools';
import { registerFrame, type Registered } from './register-frame';
import { shiftBy } from '../../imaging/pose';
import { distanceMm, parametersOf, affineOfParameters, probesOf, type PoseParameters } from './rigid';
import { weightedSum } from './weighted-sum';

/** Registration works outwards from here, where a frame has many counts and a usual contrast. */
const START_MIN = 10;
const TEMPLATES = 4;
/** A centre that jumps this far gives a second start, as for a patient who was laid down again. */
const JUMP_MM = 8;
/** Neighbouring points share their noise, so a pose's error is this many times that of independent ones. */
const ERROR_INFLATION = 2.5;
/** The least `structureShare` of a head. */
const LEAST_STRUCTURE = 0.3;
/** A movement counts where it is over this many standard errors, and longer than the mixture's own error. */
const SIGNIFICANCE = { errors: 3, leastMm: 0.8 };

/** The image as it would be had the head not moved. Beyond the scanner's view, the nearest slice continues. */
function movedBack(image: Volume, positions: Points, pose: Affine): Float32Array {
  return scoped(() => {
    const moved = allocate(Float32Array, image.values.length);
    interpolateMoved(image, pose, positions, moved);
    return moved.slice();
  });
}

function centreOfActivity({ grid, values }: Volume): Vec3 {
  const [nx, ny] = grid.size;
  const moments = new Float64Array(3);
  let total = 0;
  for (let row = 0; row < values.length / nx; row++) {
    let inRow = 0;
    for (let i = 0; i < nx; i++) {
      inRow += values[nx * row + i];
      moments[0] += values[nx * row + i] * i;
    }
    total += inRow;
    moments[1] += inRow * (row % ny);
    moments[2] += inRow * Math.floor(row / ny);
  }
  return transform(
    grid.voxelToRas,
    eachAxis((axis) => moments[axis] / total),
  );
}

/** Pools that have been moved back to one pose, from which the others take their templates. */
class AlignedPools {
  private readonly aligned = new Map<number, Float32Array>();
  private readonly positions: Points;

  constructor(
    private readonly head: HeadImages,
    private readonly images: readonly Float32Array[],
    private readonly pools: readonly Pool[],
  ) {
    this.positions = allPositions(head.grid);
  }

  place(pool: number, pose: Affine): void {
    this.aligned.set(
      pool,
      movedBack({ grid: this.head.grid, values: this.images[pool] }, this.positions, pose),
    );
  }

  /** The sum of every second pool, from `first` on. */
  half(first: number): Float32Array {
    const members = [...this.pools.keys()].filter((pool) => pool % 2 === first);
    return this.sumOf(members);
  }

  private sumOf(members: readonly number[]): Float32Array {
    return weightedSum(
      members.map((member) => this.aligned.get(member)!),
      members.map((member) => this.pools[member].weight),
    );
  }

  /** Registers a pool from each start to a few averages of the others, and places it by the best. */
  register(pool: number, starts: readonly Affine[]): Registered {
    const others = [...this.aligned.keys()].filter((other) => other !== pool).sort((a, b) => a - b);
    const templateCount = Math.min(TEMPLATES, others.length);
    const templates = Array.from({ length: templateCount }, (_, template) => {
      const members = others.filter((_, at) => Math.floor((at * templateCount) / others.length) === template);
      return this.sumOf(members);
    });
    const outcomes = starts.map((start) => registerFrame(this.head, this.images[pool], templates, start));
    const best = outcomes.reduce((least, outcome) => (outcome.misfit < least.misfit ? outcome : least));
    this.place(pool, best.pose);
    return best;
  }
}

/**
 * Registers pools outwards from one of them, each to those before it alone. Registered to all others at once,
 * neighbours with one error would confirm each other. `startsFor` is given the neighbour that has just been placed.
 */
function registerOutwards(
  aligned: AlignedPools,
  pools: Pool[],
  startsFor: (pool: number, neighbour: number, itsPose: Affine) => Affine[],
): Affine[] {
  const offsets = pools.map(({ midMin }) => Math.abs(midMin - START_MIN));
  const first = offsets.indexOf(Math.min(...offsets));
  const outwards = [...pools.keys()].sort((a, b) => Math.abs(a - first) - Math.abs(b - first));
  const poses = pools.map(() => IDENTITY);
  aligned.place(first, IDENTITY);
  for (const pool of outwards.slice(1)) {
    const neighbour = pool - Math.sign(pool - first);
    poses[pool] = aligned.register(pool, startsFor(pool, neighbour, poses[neighbour])).pose;
  }
  return poses;
}

/** By the broad pattern, which draws a frame in from centimetres away. */
function roughPoses(head: HeadImages, pools: Pool[]): Affine[] {
  const centres = head.images.map((values) => centreOfActivity({ grid: head.grid, values }));
  return registerOutwards(new AlignedPools(head, head.images, pools), pools, (pool, neighbour, itsPose) => {
    const jumpMm = eachAxis((axis) => centres[pool][axis] - centres[neighbour][axis]);
    return Math.hypot(...jumpMm) > JUMP_MM ? [itsPose, compose(shiftBy(jumpMm), itsPose)] : [itsPose];
  });
}

/** By the edges: outwards, and then each pool once more against all the others. */
function finePoses(head: HeadImages, pools: Pool[], rough: readonly Affine[]) {
  const aligned = new AlignedPools(head, head.edges, pools);
  const poses = registerOutwards(aligned, pools, (pool, neighbour, itsPose) => [
    compose(rough[pool], compose(invert(rough[neighbour]), itsPose)),
  ]);
  const outcomes = poses.map((pose, pool) => aligned.register(pool, [pose]));
  return { outcomes, structure: structureShare(head, aligned.half(0), aligned.half(1)) };
}

const isApart = (mm: number, errorMm: number) =>
  mm > Math.max(SIGNIFICANCE.leastMm, SIGNIFICANCE.errors * errorMm);

/** The pose in which the head lay longest: the mean of the pools that cannot be told from the best-supported one. */
function restingPose(head: HeadImages, registered: Registered[], minutes: number[]): Affine {
  const probes = probesOf(head);
  const alike = registered.map((own) =>
    [...registered.keys()].filter(
      (other) =>
        !isApart(
          distanceMm(own.pose, registered[other].pose, probes),
          Math.hypot(own.errorMm, registered[other].errorMm),
        ),
    ),
  );
  // A noisy pool is like every other, so of equal supporters the most precise one leads.
  const support = alike.map(
    (members, pool) => sum(members.map((member) => minutes[member])) / (1 + registered[pool].errorMm),
  );
  const members = alike[support.indexOf(Math.max(...support))];
  const weights = members.map((member) =>
    minutes[member] ? 1 / (registered[member].errorMm ** 2 + 0.01) : 0,
  );
  const parameters = members.map((member) => parametersOf(registered[member].pose, head.centreMm));
  const mean = parameters[0].map(
    (_, at) => sum(parameters.map((own, member) => weights[member] * own[at])) / sum(weights),
  );
  return affineOfParameters(mean as PoseParameters, head.centreMm);
}

/** The head's centre, about which it turns, and places spread through it, over which a movement is averaged. */
interface Landmarks {
  centreMm: Vec3;
  probes: Vec3[];
}

export interface MeasuredMotion extends Landmarks {
  poses: FramePose[];
}

/** The frames' poses, counted from `rest`. */
export function againstPose(
  rest: Affine,
  frames: readonly Pick<FramePose, 'pose' | 'errorMm'>[],
  { centreMm, probes }: Landmarks,
): MeasuredMotion {
  const fromRest = invert(rest);
  const poses = frames.map(({ pose: measured, errorMm }): FramePose => {
    const pose = compose(measured, fromRest);
    const displacementMm = distanceMm(pose, IDENTITY, probes);
    return {
      pose,
      parameters: parametersOf(pose, centreMm),
      displacementMm,
      errorMm,
      moved: isApart(displacementMm, errorMm),
    };
  });
  return { poses, centreMm, probes };
}

export interface MotionQuestion {
  grid: Grid;
  frames: Frames;
  /** Whether each frame is fitted. The resting pose is that of the fitted frames. */
  fitted: readonly boolean[];
  /** From coarser images, if any were registered. */
  starts?: readonly Affine[];
}

/** The head's pose in each frame, from its `pooledImages` in blocks of a few mm; or why there is none. */
export function estimateMotion(
  { grid, frames, fitted, starts }: MotionQuestion,
  pooled: readonly Float32Array[],
): MeasuredMotion | NoHead {
  const pools = poolFrames(frames);
  if (pools.length < 2) return 'that needs two frames after the first minute';
  const head = headImages(
    grid,
    pooled,
    pools.map(({ weight }) => weight),
  );
  if (typeof head === 'string') return head;

  const rough = starts ? pools.map((pool) => starts[pool.frames[0]]) : roughPoses(head, pools);
  const { outcomes, structure } = finePoses(head, pools, rough);
  if (!(structure > LEAST_STRUCTURE))
    return 'the scan shows too little structure to be registered, as a phantom does';
  // Noise in the templates passes for structure, and makes a pose seem surer than it is.
  const registered = outcomes.map((outcome) => ({
    ...outcome,
    errorMm: (ERROR_INFLATION * outcome.errorMm) / structure,
  }));
  const poolOf = frames.midMin.map((_, frame) => pools.findIndex((pool) => frame <= pool.frames.at(-1)!));
  const minutes = pools.map((_, pool) =>
    sum(frames.durationMin.filter((_, frame) => poolOf[frame] === pool && fitted[frame])),
  );
  const byFrame = poolOf.map((pool) => registered[pool]);
  const motion = againstPose(restingPose(head, registered, minutes), byFrame, {
    centreMm: head.centreMm,
    probes: probesOf(head),
  });
  return motion.poses.every(({ displacementMm }) => Number.isFinite(displacementMm))
    ? motion
    : 'its frames could not be registered';
}

import type { Atlas } from '../../atlas/atlas';
import type { Acquisition } from '../../contract/acquisition';
import type { BloodRecording } from '../../contract/blood';
import { InputError } from '../../contract/problem';
import {
  eachAxis,
  planeLength,
  transform,
  type Affine,
  type Grid,
  type Vec3,
  type Volume,
} from '../../imaging/grid';
import type { Frames, SampledCurve } from '../../acquisition/frames';
import { HALF_LIFE_SEC } from '../../acquisition/nuclides';
import { distributionVolume, tissueCurve } from '../../kinetics/models/tissue-models';
import { sampleCurve, samplingTimesMin } from '../inputs';
import { addCountingNoise, frameNoiseFactors, scaleForLevel } from '../noise';
import { Random } from '../../numerics/random';
import { blur, noisePlanes } from '../../imaging/gaussian';
import { headGrid, shiftedPlanes } from './grids';
import { cerebellarFolia, renderTissues } from './head';
import { resolveOptions, type PhantomOptions } from './options';
import { AT_REST, poseAt, realisticT1, realisticTissues } from './realistic-head';
import { tissueIndex, TISSUES } from './tissues';
import { rateConstants, TRACERS, trueDvr } from './tracers';

export interface PhantomRegion {
  label: number;
  name: string;
  dvr: number;
  vt: number;
  /** Without noise or blur, in Bq/mL. */
  curve: number[];
}

const HALF_LIFE_MIN = HALF_LIFE_SEC.C11 / 60;
/** A blurred image has no detail that needs more voxels than this across the blur's width. */
const VOXELS_PER_BLUR = 3;
/** On coarser voxels, a structure's size would change with the head's pose. */
const COARSEST_MOVING_MM = 2;
const FINEST_T1_MM = 1.25;

const toSeconds = (minutes: number) => Math.round(minutes * 60);

/** Writes the value of each voxel's tissue. */
function paint<T extends Float32Array | Uint8Array>(target: T, tissues: Uint8Array, values: number[]): T {
  for (let i = 0; i < target.length; i++) target[i] = values[tissues[i]];
  return target;
}

/** A dynamic brain scan with known truth. Making one renders its anatomy; noise is drawn by `planes`. */
export class Phantom {
  readonly options;
  readonly grid: Grid;
  readonly frames: Frames;
  /** Parent in plasma, in Bq/mL. */
  readonly plasma: SampledCurve;
  readonly regions: PhantomRegion[];
  private readonly tracer;
  private readonly tissues: Uint8Array;
  /** By index in `TISSUES`. */
  private readonly byTissue: PhantomRegion[];

  /** With the atlas, the head is a realistic one that moves, and its T1 image lies elsewhere. */
  constructor(
    options: PhantomOptions = {},
    private readonly atlas?: Atlas,
  ) {
    this.options = resolveOptions(options);
    const { size, fieldOfViewMm, motion } = this.options;
    const tracer = TRACERS[this.options.tracer];
    const { frames } = tracer;
    this.tracer = tracer;
    this.frames = frames;
    if (motion && motion.fromFrame > frames.midMin.length) {
      throw new InputError(`The head cannot move at frame ${motion.fromFrame} of ${frames.midMin.length}.`);
    }
    this.grid = headGrid(size, fieldOfViewMm);
    this.tissues = this.tissuesOn(this.grid, AT_REST);

    const times = samplingTimesMin([120, 5], [300, 30], [1200, 100], [toSeconds(frames.endMin.at(-1)!), 300]);
    this.plasma = sampleCurve((min) => 1000 * tracer.plasma(min), times);
    this.byTissue = TISSUES.map((tissue) => {
      const dvr = tissue.label ? trueDvr(tracer, tissue) : NaN;
      const curve = tissueCurve(this.plasma, frames, rateConstants(tracer, tissue));
      return {
        label: tissue.label,
        name: tissue.name,
        dvr,
        vt: dvr * distributionVolume(tracer.reference),
        curve,
      };
    });
    const byLabel = new Map(this.byTissue.map((region) => [region.label, region]));
    this.regions = [...byLabel.values()].filter(({ label }) => label).sort((a, b) => a.label - b.label);
  }

  get isRealistic(): boolean {
    return !!this.atlas;
  }

  private tissuesOn(grid: Grid, pose: Affine): Uint8Array {
    return this.atlas ? realisticTissues(this.atlas, grid, pose) : renderTissues(grid);
  }

  /** A realistic head's own movement in a frame, counted from 0. The option `motion` takes its place. */
  poseIn(frame: number): Affine {
    if (!this.atlas || this.options.motion) return AT_REST;
    return poseAt(this.frames.startMin[frame] / this.frames.endMin.at(-1)!);
  }

  get acquisition(): Acquisition {
    return {
      startSec: this.frames.startMin.map(toSeconds),
      durationSec: this.frames.durationMin.map(toSeconds),
      injectionSec: 0,
      decay: { correctedToSec: 0 },
      nuclide: 'C11',
      halfLifeSec: HALF_LIFE_SEC.C11,
      unit: 'Bq/mL',
      tracer: this.atlas ? this.tracer.like : this.tracer.name,
      timeZero: { date: null, time: '10:00:00' },
    };
  }

  /** Samples as a laboratory reports them. Plasma times the parent fraction is exactly `plasma`. */
  get blood(): BloodRecording {
    const { timeMin, values } = this.plasma;
    const samples = (values: number[], unit: string | null) => ({
      timeSec: timeMin.map(toSeconds),
      values,
      unit,
    });
    const parent = timeMin.map((min) => 1 - (0.75 * min ** 1.5) / (min ** 1.5 + 14 ** 1.5));
    const total = values.map((value, i) => value / 1000 / parent[i]);
    const wholeBlood = total.map((value, i) => value / (1.15 + 0.002 * timeMin[i]));
    return {
      name: 'simulated blood',
      wholeBlood: samples(wholeBlood, 'kBq/mL'),
      plasma: samples(total, 'kBq/mL'),
      parentFraction: samples(parent, null),
      inputFunction: null,
      decayCorrected: true,
    };
  }

  labels(): Volume<Uint8Array> {
    const labels = TISSUES.map(({ label }) => label);
    return { grid: this.grid, values: paint(new Uint8Array(this.tissues.length), this.tissues, labels) };
  }

  /** Before blur; NaN outside the brain. */
  truth(measure: 'dvr' | 'vt'): Volume {
    const values = new Float32Array(this.tissues.length);
    let offset = 0;
    for (const plane of this.truthPlanes(measure)) {
      values.set(plane, offset);
      offset += plane.length;
    }
    return { grid: this.grid, values };
  }

  /** `truth` a slice at a time. One array is reused. */
  *truthPlanes(measure: 'dvr' | 'vt'): Generator<Float32Array> {
    const values = this.byTissue.map((region) => region[measure]);
    const plane = new Float32Array(planeLength(this.grid));
    for (let at = 0; at < this.tissues.length; at += plane.length) {
      yield paint(plane, this.tissues.subarray(at), values);
    }
  }

  /** The voxels on which the head is painted and blurred. */
  private sceneSize(): Vec3 {
    const { size, fieldOfViewMm, blurMm } = this.options;
    return eachAxis((axis) => {
      const enough = Math.min(size[axis], Math.ceil((VOXELS_PER_BLUR * fieldOfViewMm[axis]) / blurMm));
      if (!this.atlas || !blurMm) return enough;
      return Math.max(enough, Math.ceil(fieldOfViewMm[axis] / COARSEST_MOVING_MM));
    });
  }

  /** All slices of the first frame, then the next frame's, in Bq/mL. One array is reused. */
  *planes(seed = this.options.seed): Generator<Float32Array> {
    const { size, fieldOfViewMm, blurMm, noise, noiseCorrelationMm, motion } = this.options;
    const sceneSize = this.sceneSize();
    const grid = headGrid(sceneSize, fieldOfViewMm);
    let pose = AT_REST;
    let tissues = sceneSize.join() === size.join() ? this.tissues : this.tissuesOn(grid, pose);
    const scene = { grid, values: new Float32Array(tissues.length) };
    const random = new Random(seed);
    const scale = scaleForLevel(
      this.frames,
      this.byTissue[tissueIndex('frontal', 1)].curve,
      HALF_LIFE_MIN,
      noise,
    );

    for (const [frame, factor] of frameNoiseFactors(this.frames, HALF_LIFE_MIN).entries()) {
      if (this.poseIn(frame) !== pose) {
        pose = this.poseIn(frame);
        tissues = this.tissuesOn(grid, pose);
      }
      const activity = this.byTissue.map(({ curve }) => curve[frame]);
      paint(scene.values, tissues, activity);
      blur(scene, blurMm);
      const shiftMm: Vec3 = motion && frame + 1 >= motion.fromFrame ? motion.shiftMm : [0, 0, 0];
      const noises = noisePlanes(this.grid, noiseCorrelationMm, random);
      for (const plane of shiftedPlanes(scene, this.grid, shiftMm)) {
        if (noise) addCountingNoise(plane, noises.next().value, scale * factor);
        yield plane;
      }
    }
  }

  /** A T1-weighted look at the same head, on a finer grid of its own. */
  anatomy(): Volume<Uint8Array> {
    const { size, fieldOfViewMm, seed } = this.options;
    const extentMm = eachAxis((axis) => Math.min(fieldOfViewMm[axis], [180, 224, 176][axis]));
    const voxelMm = Math.max(FINEST_T1_MM, (0.6 * fieldOfViewMm[0]) / size[0]);
    const aboutHead = headGrid(
      eachAxis((axis) => Math.ceil(extentMm[axis] / voxelMm)),
      extentMm,
    );
    const { grid, values } = this.atlas
      ? realisticT1(this.atlas, aboutHead)
      : drawnT1(aboutHead, 1.5 * voxelMm);
    const noise = new Float32Array(values.length);
    new Random(seed).fillNormal(noise);
    addCountingNoise(values, noise, 0.25);
    return { grid, values: new Uint8Array(new Uint8ClampedArray(values).buffer) };
  }
}

function drawnT1(grid: Grid, blurMm: number): Volume {
  const tissues = renderTissues(grid);
  const values = new Float32Array(tissues.length).map((_, i) => {
    const { kind, t1 } = TISSUES[tissues[i]];
    if (kind !== 'cerebellum') return t1;
    const [width, height] = grid.size;
    const voxel: Vec3 = [i % width, Math.floor(i / width) % height, Math.floor(i / (width * height))];
    return t1 + 38 * cerebellarFolia(...transform(grid.voxelToRas, voxel)) ** 3;
  });
  blur({ grid, values }, blurMm);
  return { grid, values };
}

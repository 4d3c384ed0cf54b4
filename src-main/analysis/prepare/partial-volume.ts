import type { JobOptions } from '#shared/contract/job';
import { describeCorrection, widthsOf, type Psf } from '#shared/contract/partial-volume';
import { InputError } from '#shared/contract/problem';
import type { Plan } from '#shared/contract/results';
import type { Region } from '#shared/contract/scan';
import { planeLength, voxelCount, type Grid, type Volume } from '#shared/imaging/grid';
import {
  countVoxels,
  gather,
  paintSet,
  setFromMask,
  setsFromLabels,
  unionOfSets,
  type VoxelSet,
} from '#shared/imaging/voxel-set';
import { Curves } from '#shared/kinetics/kernels/curves';
import { givenChoice } from '#shared/kinetics/planning/choices';
import { scoped } from '#shared/numerics/simd/workspace';
import { plusScaled, sum } from '#shared/numerics/vectors';
import { compartmentsOf } from '#shared/restoration/partial-volume/compartments';
import { transferMatrix } from '#shared/restoration/partial-volume/gtm';
import { joinPieces, piecesOf, type Pieces } from '#shared/restoration/partial-volume/pieces';
import { correctVoxels, type Correction } from '#shared/restoration/partial-volume/rbv';
import {
  editedOutlineFindings,
  partialVolumeFindings,
  roughlyOutlined,
} from '#shared/trust/partial-volume-findings';
import { releaseIfLarge, threadsToCorrect } from '../threads/memory';
import type { MapOptions } from '../threads/pool';
import type { Survey } from './survey';
import { framesOfStack, keyOf, readMeanImage, type MeanCurve } from './voxel-reader';

const STAGE = 'Correcting partial volume';

export interface AtlasOrigin {
  /** Of a scan's regions, those that the atlas outlined. */
  fromAtlas?: readonly Region[];
  /** Of those, the ones that the user may have changed since. */
  editedFromAtlas?: readonly Region[];
}

/** A scan's regions after the correction for partial volume. */
export class CorrectedScan {
  constructor(
    readonly correction: Correction,
    private readonly isSeen: Uint8Array,
  ) {}

  /** The true mean curves of regions, or unions of them, that the correction was made with. */
  async curves(sets: readonly VoxelSet[]): Promise<MeanCurve[]> {
    const { compartments, activities } = this.correction;
    return sets.map((set) => {
      const isSeen = gather(set, this.isSeen);
      const counts = activities.map(() => 0);
      gather(set, compartments.values).forEach((compartment, at) => (counts[compartment] += isSeen[at]));
      const total = sum(counts);
      const values = counts.reduce(
        (mean, count, at) => (count ? plusScaled(mean, count / total, activities[at]) : mean),
        activities[0].map(() => (total ? 0 : NaN)),
      );
      return { voxelCount: total, values };
    });
  }

  /** What RBV makes of one voxel's measured curve. */
  voxelCurve(voxel: number, measured: number[]): number[] {
    const length = planeLength(this.correction.grid);
    return scoped(() => {
      const curves = Curves.of([measured], measured.length);
      correctVoxels(this.correction, Math.floor(voxel / length), Uint32Array.of(voxel % length, 1), curves);
      return curves.curve(0);
    });
  }
}

/** The mean of some of the fitted frames. It is NaN but where a voxel holds activity in every one. */
export async function readSeenMean(
  survey: Survey,
  frames: readonly number[],
  job: MapOptions,
): Promise<Volume> {
  const { strays } = await survey.overview([], job);
  const weights = frames.map((frame) => survey.timing.frames.durationMin[frame]);
  const mean = await readMeanImage(survey.pool, framesOfStack(survey.stack, frames), weights, job);
  paintSet(strays, mean.values, NaN);
  return mean;
}

async function seenVoxels(survey: Survey, job: JobOptions): Promise<Uint8Array> {
  const { values } = await readSeenMean(survey, [...survey.stack.frameIndices.keys()], {
    ...job,
    stage: STAGE,
  });
  const isSeen = new Uint8Array(new SharedArrayBuffer(values.length));
  for (let v = 0; v < values.length; v++) isSeen[v] = Number(Number.isFinite(values[v]));
  return isSeen;
}

function seenVoxelsOf({ values, count }: Pieces, isSeen: Uint8Array, grid: Grid): VoxelSet[] {
  // Labels count from 1, and pieces from 0.
  const byLabel = setsFromLabels({ grid, values: values.map((piece, v) => isSeen[v] * (piece + 1)) }, grid);
  return Array.from({ length: count }, (_, piece) => byLabel.get(piece + 1) ?? new Uint32Array());
}

async function correct(survey: Survey, regions: readonly VoxelSet[], psf: Psf, job: JobOptions) {
  const { pool, stack } = survey;
  const { grid } = stack;
  const staged = { ...job, stage: STAGE };
  const psfMm = widthsOf(psf);
  const isSeen = await seenVoxels(survey, job);
  const compartments = compartmentsOf(regions, grid, psfMm, isSeen);
  const pieces = piecesOf(compartments, grid, psfMm, isSeen);
  const model = { grid, psfMm, compartments: pieces };
  const slices = await pool.collect('transfers', { model, isSeen }, survey.slices, staged);

  const frames = [...stack.frameIndices.keys()];
  const measured = await survey.meansIn(frames, seenVoxelsOf(pieces, isSeen, grid), job);
  const voxelCounts = measured.map((piece) => piece.voxelCount);
  // Regions that fill the image leave no rest to measure.
  const means = frames.map((frame) => measured.map((piece) => (piece.voxelCount ? piece.values[frame] : 0)));
  const solved = await pool.collect('unmix', transferMatrix(slices, voxelCounts), means, staged);
  const curves = measured.map((_, piece) => solved.map((ofFrame) => ofFrame[piece]));
  const activities = joinPieces(pieces, voxelCounts, curves);
  return new CorrectedScan({ grid, psfMm, compartments, activities }, isSeen);
}

/** The last correction of each survey, so that a refit with other settings does not repeat it. */
const latest = new WeakMap<Survey, { key: string; corrected: CorrectedScan }>();

/** Solves for the true activity of the regions, and of their surroundings, in each fitted frame. */
export async function correctedScan(
  survey: Survey,
  regions: readonly VoxelSet[],
  psf: Psf,
  job: JobOptions,
): Promise<CorrectedScan> {
  if (!regions.length)
    throw new InputError('Partial-volume correction needs regions.', {
      code: 'no-regions',
      remedy: { id: 'give-regions' },
    });
  const key = JSON.stringify([psf, regions.map(keyOf)]);
  if (latest.get(survey)?.key !== key) {
    const { pool, stack } = survey;
    const onFewThreads = { ...job, mostThreads: threadsToCorrect(stack.grid) };
    await releaseIfLarge(pool, stack.grid);
    latest.set(survey, { key, corrected: await correct(survey, regions, psf, onFewThreads) });
    await releaseIfLarge(pool, stack.grid);
  }
  return latest.get(survey)!.corrected;
}

/**
 * Enters the correction in a plan that was made from its curves. Only what it corrects is then given: with GTM no
 * map, and with RBV only the voxels of the regions, since elsewhere the anatomy is not known.
 */
export function withCorrection(
  { plan, mask }: { plan: Plan; mask: VoxelSet },
  { correction }: CorrectedScan,
  { labelled, fromAtlas = [], editedFromAtlas = [] }: { labelled: VoxelSet } & AtlasOrigin,
  head: VoxelSet,
) {
  const { grid } = correction;
  const { protocol } = plan;
  const isFitted = new Uint8Array(voxelCount(grid));
  paintSet(labelled, isFitted, 1);
  const inMask = new Uint8Array(voxelCount(grid));
  paintSet(mask, inMask, 1);
  const fitted = setFromMask(
    isFitted.map((flag, v) => flag & inMask[v]),
    grid.size[0],
  );
  if (!fitted.length) throw new InputError('No region lies in the mask, so there is nothing to correct.');

  const outlines = plan.hasFittedOutlines
    ? ' The atlas’s outlines were first fitted to the scan’s edges.'
    : '';
  const choice = {
    ...givenChoice('partialVolume', 'Partial-volume correction', describeCorrection(protocol)!, ''),
    evidence: `On ${correction.compartments.count} compartments: the regions, cut where they overlap, and their surroundings. Each region is solved in pieces.${outlines}`,
  };
  const choices = plan.choices.map((made) =>
    made.key === 'mask'
      ? {
          ...made,
          value: countVoxels(fitted),
          evidence: `${made.evidence} Only the regions are corrected, and so fitted.`,
        }
      : made,
  );
  const shareLabelled = countVoxels(labelled) / countVoxels(unionOfSets([head, labelled], grid));
  const problems = [
    ...plan.problems,
    ...partialVolumeFindings(plan, fromAtlas, shareLabelled),
    ...editedOutlineFindings(plan, editedFromAtlas),
  ];
  const setup = protocol.pvc === 'gtm' ? { ...plan.setup, methodsWithoutMaps: protocol.methods } : plan.setup;
  const rough = roughlyOutlined(plan, fromAtlas);
  const regionCurves = plan.regionCurves.map((curve) =>
    rough.includes(curve.name) ? { ...curve, isUnreliable: true } : curve,
  );
  return {
    plan: { ...plan, setup, regionCurves, choices: [choice, ...choices], problems },
    mask: fitted,
    correction,
  };
}

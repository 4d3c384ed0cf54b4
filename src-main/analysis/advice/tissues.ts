import type { Region } from '#shared/contract/scan';
import { counted } from '#shared/text/format';
import { planeLength, voxelCount } from '#shared/imaging/grid';
import { paintSet, scatter, setsFromLabels, sliceOfSet, type VoxelSet } from '#shared/imaging/voxel-set';
import type { Frames } from '#shared/acquisition/frames';
import { lateWeights } from '#shared/acquisition/late-uptake';
import { quantile, sortedFinite } from '#shared/numerics/statistics';
import { shares, sum } from '#shared/numerics/vectors';
import type { JobOptions } from '#shared/contract/job';
import type { Survey } from '../prepare/survey';

/** The bands' limits are found on about this many voxels. */
const SAMPLED_VOXELS = 50_000;
const BOLUS_MIN = 3;
const LATE_BANDS = 6;
const EARLY_BANDS = 4;
const CLASSES = LATE_BANDS * EARLY_BANDS;
/** Without regions, this many bands of the least late uptake are taken to be scalp and fluid. */
const BACKGROUND_BANDS = 2;
/** Fewer regions are probably a reference and a target, and no picture of the brain. */
const FEWEST_REGIONS = 4;

/** Returns a function that tells in which of `count` equally filled bands a value lies. */
function bandsOf(values: number[], count: number) {
  const sorted = sortedFinite(values);
  const limits = Array.from({ length: count - 1 }, (_, band) => quantile(sorted, (band + 1) / count));
  return (value: number) => limits.findLastIndex((limit) => value > limit) + 1;
}

/** Every other frame, but neither the last nor those around the bolus. */
const isClassifying = ({ midMin }: Frames, frame: number) =>
  frame > 0 && midMin[frame] > BOLUS_MIN && (midMin.length - frame) % 2 === 0;

/** A class is picked partly for its noise, which would pass for kinetics. The other frames are free of that. */
const fromOtherFrames = (frames: Frames, curve: number[]) =>
  curve.map((value, i) => {
    if (!isClassifying(frames, i)) return value;
    const [before, now, after] = frames.midMin.slice(i - 1, i + 2);
    return curve[i - 1] + ((now - before) / (after - before)) * (curve[i + 1] - curve[i - 1]);
  });

/** Late uptake follows binding and early uptake follows delivery, so the two together tell kinetics apart. */
function classify(late: Float32Array[], early: Float32Array[]): Uint16Array[] {
  const step = Math.ceil(sum(late.map(({ length }) => length)) / SAMPLED_VOXELS);
  const sampleOf = (slices: Float32Array[]) =>
    slices.flatMap((values) => [...values.filter((_, v) => v % step === 0)]);
  const allLate = sampleOf(late);
  const allEarly = sampleOf(early);
  const lateBand = bandsOf(allLate, LATE_BANDS);
  const bands = allLate.map(lateBand);
  const earlyBand = Array.from({ length: LATE_BANDS }, (_, band) =>
    bandsOf(
      allEarly.filter((_, v) => bands[v] === band),
      EARLY_BANDS,
    ),
  );
  return late.map((values, slice) =>
    Uint16Array.from(
      values,
      (value, v) => EARLY_BANDS * lateBand(value) + earlyBand[lateBand(value)](early[slice][v]),
    ),
  );
}

/**
 * Divides the mask into tissues, each with its mean curve: the user's regions where there are enough,
 * and classes of uptake elsewhere. Tissues before `firstScored` are only the surroundings of the rest.
 */
export async function findTissues(
  survey: Survey,
  frames: Frames,
  mask: VoxelSet,
  given: readonly Region[],
  job: JobOptions,
) {
  const { grid } = survey.stack;
  const regions = given.length >= FEWEST_REGIONS ? given.map(({ voxels }) => voxels) : [];
  const earlyEndMin = Math.max(frames.endMin.at(-1)! / 6, frames.midMin[0]);
  const early = frames.durationMin.map((duration, i) => (frames.midMin[i] <= earlyEndMin ? duration : 0));
  const uptake = (weights: number[]) => {
    const own = weights.map((weight, i) => (isClassifying(frames, i) ? weight : 0));
    return survey.smoothUptake(mask, shares(own.some(Boolean) ? own : weights), survey.slices, job);
  };
  const classes = classify(await uptake(lateWeights(frames)), await uptake(early));

  // Tissues are numbered from 1 here, since 0 is no label.
  const values = new Uint16Array(voxelCount(grid));
  classes.forEach((own, slice) => {
    const fromOne = own.map((tissue) => tissue + 1);
    scatter(sliceOfSet(mask, grid, slice), fromOne, values.subarray(slice * planeLength(grid)));
  });
  regions.forEach((voxels, region) => paintSet(voxels, values, CLASSES + region + 1));
  const sets = setsFromLabels({ grid, values }, grid);
  const classSets = Array.from({ length: CLASSES }, (_, tissue) => sets.get(tissue + 1) ?? new Uint32Array());
  const curves = (await survey.curves([...classSets, ...regions], job)).map(({ values }) =>
    values.map((value) => value || 0),
  );
  return {
    tissueOf: { grid, values },
    curves: curves.map((curve, at) => (at < CLASSES ? fromOtherFrames(frames, curve) : curve)),
    firstScored: regions.length ? CLASSES : BACKGROUND_BANDS * EARLY_BANDS,
    basis: regions.length ? counted(regions.length, 'region') : `${CLASSES} classes of early and late uptake`,
  };
}

// The two main components are filtered together, band by band of an undecimated Haar transform:
//
//   removed = n·(P + n·I)⁻¹·band
//
// n is the band's noise variance, and P the 2 × 2 covariance of the same band of a pilot, around the voxel. Where an
// edge shows clearly in one component, P lets through just the part of the other that goes with it.
import { eachAxis } from '../../imaging/grid';
import { kernels, scoped } from '../../numerics/simd/workspace';
import { allSlices, widened, type Box, type Field, type Slices } from './box';
import { boxMean, haarDetails, haarMean, mirrored, reachOf, scalesOf, type Filter } from './filters';
import { PaddedSlab } from './padded-slab';

/** One filtering of the noisy pair. */
export interface Round {
  /** How far P is averaged to either side, at each octave from 0 on. Coarser octaves are left as they are. */
  reachMm: number[];
  /** Multiplies n. A pilot that is still noisy needs more than 1. */
  strength: number;
}

/** Wide windows keep only the kinds of edge that a neighbourhood has many of. The scan is its own pilot. */
export const ANATOMY_ROUND: Round = { reachMm: [8, 10, 10], strength: 4 };
/** Narrow windows, on the pilot that the first round made. */
export const DETAIL_ROUND: Round = { reachMm: [2, 4], strength: 1.2 };

export interface RoundOnFields extends Round {
  box: Box;
  noisy: Field[];
  pilot: Field[];
  variance: Field;
  /** By scale and band: its share of a voxel's noise variance. */
  bandShares: number[][];
  estimate: Field[];
}

interface Level {
  mean: Filter;
  details: Filter[];
  window: Filter;
  /** By band: n over a voxel's noise variance. */
  noiseFactors: number[];
}

/** The images of one level, each a mean over the levels before it. */
interface Means {
  noisy: Float32Array[];
  pilot: Float32Array[];
  variance: Float32Array;
}

function levelsOf({ box, reachMm, strength, bandShares }: RoundOnFields): Level[] {
  return scalesOf(box, reachMm.length - 1).map((scale, at) => ({
    mean: haarMean(scale),
    details: haarDetails(scale),
    window: boxMean(box, scale, reachMm[Math.max(0, scale.octave)]),
    noiseFactors: bandShares[at].map((share) => strength * share),
  }));
}

function meanOf(slab: PaddedSlab, image: Float32Array, mean: Filter): Float32Array {
  const result = slab.image();
  slab.filterAtOnce(image, mean, result, slab.whole);
  return result;
}

/** Adds to `removed` what the filter takes out of one level's bands. */
function removeFromBands(slab: PaddedSlab, level: Level, means: Means, removed: Float32Array[], slices: Slices) {
  const ofBands = widened(slices, reachOf(level.mean)[2]);
  const ofPilot = widened(ofBands, reachOf(level.window)[2]);
  const [a, b, aa, ab, bb] = Array.from({ length: 5 }, () => slab.image());
  const pair = [a, b];
  level.details.forEach((detail, band) => {
    means.pilot.forEach((image, at) => slab.filterAtOnce(image, detail, pair[at], ofPilot));
    slab.multiply(a, a, aa, ofPilot);
    slab.multiply(a, b, ab, ofPilot);
    slab.multiply(b, b, bb, ofPilot);
    for (const entry of [aa, ab, bb]) slab.smooth(entry, level.window, a, ofBands);

    means.noisy.forEach((image, at) => slab.filterAtOnce(image, detail, pair[at], ofBands));
    const pointers = [a, b, aa, ab, bb, means.variance].map((image) => slab.part(image, ofBands).byteOffset);
    kernels().noiseOfPair(...pointers, level.noiseFactors[band], slab.part(a, ofBands).length);
    pair.forEach((image, at) => slab.filterAtOnce(image, mirrored(detail), removed[at], slices, true));
  });
}

/** What the filter takes out of this level and all coarser ones. */
function removedFrom(slab: PaddedSlab, [level, ...coarser]: Level[], means: Means, slices: Slices) {
  const removed = [slab.image(), slab.image()];
  scoped(() => {
    const next = (image: Float32Array) => meanOf(slab, image, level.mean);
    // A band's noise is that of the voxels which it compares.
    const variance = next(means.variance);
    scoped(() => removeFromBands(slab, level, { ...means, variance }, removed, slices));
    if (!coarser.length) return;
    const noisy = means.noisy.map(next);
    const pilot = means.pilot === means.noisy ? noisy : means.pilot.map(next);
    const further = widened(slices, reachOf(level.mean)[2]);
    removedFrom(slab, coarser, { noisy, pilot, variance }, further).forEach((image, at) =>
      slab.filterAtOnce(image, mirrored(level.mean), removed[at], slices, true),
    );
  });
  return removed;
}

/** Makes the function that filters some slices of `noisy` into `estimate`. */
export function filterMainComponents(round: RoundOnFields) {
  const levels = levelsOf(round);
  const ofMeans = reachOf(...levels.map(({ mean }) => mean));
  const reach = eachAxis(
    (axis) => 2 * ofMeans[axis] + Math.max(0, ...levels.map(({ window }) => reachOf(window)[axis])),
  );
  return (own: Slices): null => {
    const slab = new PaddedSlab(round.box, own, reach);
    const noisy = round.noisy.map((field) => slab.load(field));
    if (levels.length) {
      const pilot = round.pilot === round.noisy ? noisy : round.pilot.map((field) => slab.load(field));
      const removed = removedFrom(slab, levels, { noisy, pilot, variance: slab.load(round.variance) }, own);
      noisy.forEach((image, at) => slab.add(image, -1, removed[at]));
    }
    noisy.forEach((image, at) => slab.store(image, round.estimate[at]));
    return null;
  };
}

/** How the variance of pure noise divides among the bands, which tells how it is correlated between voxels. */
export function measureBandShares(box: Box, noise: Field): number[][] {
  const scales = scalesOf(box, ANATOMY_ROUND.reachMm.length - 1);
  const reach = reachOf(...scales.map(haarMean), ...scales.map(haarMean));
  const slab = new PaddedSlab(box, widened(allSlices(box), reachOf(...scales.map(haarMean))[2]), reach);
  let image = slab.load(noise);
  const total = slab.dot(image, image);
  const band = slab.image();
  return scales.map((scale) => {
    const shares = haarDetails(scale).map((detail) => {
      slab.filterAtOnce(image, detail, band, slab.own);
      return slab.dot(band, band) / total || 0;
    });
    image = meanOf(slab, image, haarMean(scale));
    return shares;
  });
}

import { fitImage } from '../../kinetics/fitting/curve-fit';
import { makeSetup } from '../../kinetics/fitting/setup';
import { inliers, meanAndSd } from '../../numerics/statistics';
import { distributionVolume, tissueCurve } from '../../kinetics/models/tissue-models';
import { C11_HALF_LIFE_MIN, fineCurve, SEO_FRAMES as frames, seoPlasma } from '../inputs';
import { addNoise, noiseShape, noisyImages, scaleForLevel } from '../noise';
import { Random } from '../../numerics/random';
import type { Experiment, ExperimentResult } from './experiment';

const METHOD_IDS = ['lls', 'lls-sc', 'mtls1', 'mtls1-sc', 'mtls2', 'mtls2-sc', 'mrtm2', 'bfm'];
const TISSUE_LEVELS = [5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100];
const REFERENCE_LEVELS = [0, 5, 10];

const REFERENCE = { K1: 0.5, k2: 0.1412 };
const HIPPOCAMPUS = { K1: 0.915 * REFERENCE.K1, k2: 0.063 };
const TRUE_DVR = distributionVolume(HIPPOCAMPUS) / distributionVolume(REFERENCE);
const SETTINGS = { k2aMin: 0.03, k2aMax: 0.6 };

const PIXEL_MM = 1.4;
/** The reach of the spatial filters. Pixels this near a tile's edge are fitted, but not counted. */
const MARGIN = 5;
const LARGEST_TILE = 50;
/** A tile has one noisy reference curve, so a short run still needs several. */
const LEAST_TILES = 4;

function noiseOf(curve: number[], percent: number) {
  const scale = scaleForLevel(frames, curve, C11_HALF_LIFE_MIN, percent / 100);
  return [noiseShape(frames, curve, C11_HALF_LIFE_MIN), scale] as const;
}

/** Bias and CV after Tukey's fences. A curve without an estimate ranks lowest, and is never counted. */
function summarise(estimates: Float32Array) {
  const ranked = Float64Array.from(estimates, (value) => value || 0).sort();
  const kept = inliers(ranked).filter((value) => value > 0);
  const { mean, sd } = meanAndSd(kept);
  return {
    bias: 100 * (mean / TRUE_DVR - 1),
    cv: (100 * sd) / TRUE_DVR,
    kept: (100 * kept.length) / estimates.length,
  };
}

type Outcome = ReturnType<typeof summarise> & { referenceLevel: number; level: number; method: string };

/** Yields after each tile, with the fraction that is done. */
export function* runCondition(
  level: number,
  referenceLevel: number,
  count: number,
  random: Random,
  referenceSeed: number,
) {
  const plasma = fineCurve(seoPlasma, frames);
  const reference = tissueCurve(plasma, frames, REFERENCE);
  const curve = tissueCurve(plasma, frames, HIPPOCAMPUS);
  const side = Math.min(LARGEST_TILE, Math.ceil(Math.sqrt(count / LEAST_TILES)));
  const width = side + 2 * MARGIN;
  const tileCount = Math.ceil(count / side ** 2);
  const estimates = METHOD_IDS.map(() => new Float32Array(tileCount * side ** 2));
  const [shape, scale] = noiseOf(reference, referenceLevel);

  for (let tile = 0; tile < tileCount; tile++) {
    // Tiles go in pairs with opposite reference noise, and every level has the same: few draws then suffice.
    const noisy = addNoise(
      reference,
      shape,
      tile % 2 ? -scale : scale,
      new Random(referenceSeed + (tile >> 1)),
    );
    const setup = makeSetup({ frames, reference: noisy, k2refPerMin: REFERENCE.k2, settings: SETTINGS });
    const images = noisyImages(curve, ...noiseOf(curve, level), width ** 2, random);
    fitImage(setup, METHOD_IDS, images, { width, pixelMm: PIXEL_MM }).forEach((map, method) => {
      for (let row = 0; row < side; row++) {
        const start = (row + MARGIN) * width + MARGIN;
        estimates[method].set(map.subarray(start, start + side), (tile * side + row) * side);
      }
    });
    yield (tile + 1) / tileCount;
  }
  return METHOD_IDS.map((method, at): Outcome => ({
    referenceLevel,
    level,
    method,
    ...summarise(estimates[at].subarray(0, count)),
  }));
}

function results(outcomes: Outcome[]): ExperimentResult {
  const rows = [
    [
      'reference_noise_percent',
      'tissue_noise_percent',
      'method',
      'bias_percent',
      'cv_percent',
      'kept_percent',
    ],
    ...outcomes.map(({ referenceLevel, level, method, bias, cv, kept }) => [
      referenceLevel,
      level,
      method,
      bias,
      cv,
      kept,
    ]),
  ];
  const figure = (key: 'bias' | 'cv', name: string, referenceLevel: number) => ({
    id: `${key}-reference${referenceLevel}`,
    title: `${name} of DVR, ${referenceLevel ? `${referenceLevel}%` : 'no'} noise in the reference`,
    xLabel: 'Tissue noise (%)',
    yLabel: `${name} (%)`,
    series: METHOD_IDS.map((method, colour) => ({
      label: method,
      x: TISSUE_LEVELS,
      y: outcomes
        .filter((one) => one.method === method && one.referenceLevel === referenceLevel)
        .map((one) => one[key]),
      style: 'line' as const,
      colour,
    })),
  });
  return {
    tables: [{ id: 'bias-cv', title: 'Bias and CV of DVR, without outliers', rows }],
    figures: REFERENCE_LEVELS.flatMap((level) => [figure('bias', 'Bias', level), figure('cv', 'CV', level)]),
  };
}

export const seo2015: Experiment = {
  title: 'Seo 2015: reference tissue methods',
  description:
    'A hippocampal curve of DVR 2.05, at 11 noise levels and 3 levels of reference noise, fitted by 8 methods. The reference curve is a stand-in, since the paper does not publish its own.',
  fullCount: 100_000,
  quickCount: 2500,
  *run(count, random) {
    const referenceSeed = Math.floor(random.uniform() * 2 ** 24);
    const conditions = REFERENCE_LEVELS.flatMap((reference) =>
      TISSUE_LEVELS.map((level) => [level, reference]),
    );
    const outcomes: Outcome[] = [];
    for (const [done, [level, referenceLevel]] of conditions.entries()) {
      const tiles = runCondition(level, referenceLevel, count, random, referenceSeed);
      let step = tiles.next();
      for (; !step.done; step = tiles.next()) yield (done + step.value) / conditions.length;
      outcomes.push(...step.value);
    }
    return results(outcomes);
  },
};

import { linearRegression, sampleCorrelation } from 'simple-statistics';
import type { CurveFit, FitSetup, Plan, RegionCurve } from '../contract/results';
import { fitCurves } from '../kinetics/fitting/curve-fit';
import { distributionVolumeOf } from '../kinetics/methods/measures';
import { METHOD_FOR, methodById } from '../kinetics/methods/registry';
import type { RegionStatistics } from '../kinetics/regional/map-statistics';
import { Status } from '../kinetics/fitting/status';

/** A map's regional means, without outliers, against the fits of the regions' own curves. */
export interface Agreement {
  measureId: string;
  /** What the regional curves were fitted with, in words. */
  standard: string;
  points: { name: string; standard: number; map: number }[];
  /** Regions whose own fit failed or ended at a bound, or that have no value in the map. */
  leftOut: string[];
  slope: number;
  intercept: number;
  r: number;
}

/** SRTM with a reference; with plasma, the compartment model that Akaike's criterion prefers. */
export function goldStandardFits(given: FitSetup, curves: readonly RegionCurve[]): CurveFit[] {
  const setup = { ...given, sharedK2refPerMin: null };
  if (setup.input === 'reference') return fitCurves(setup, METHOD_FOR.referenceModel.id, curves);
  const simplerFits = fitCurves(setup, METHOD_FOR.simplerPlasmaModel.id, curves);
  const fullerFits = fitCurves(setup, METHOD_FOR.fullerPlasmaModel.id, curves);
  return simplerFits.map((simpler, at) => {
    const fuller = fullerFits[at];
    const simplerServes = simpler.estimates.AIC <= fuller.estimates.AIC;
    return fuller.status === Status.fitted && !simplerServes ? fuller : simpler;
  });
}

/** Null where the method does not estimate DVR or VT, or fewer than three regions can be compared. */
export function agreementOf(
  { setup, regionCurves }: Plan,
  methodId: string,
  statistics: readonly RegionStatistics[],
): Agreement | null {
  const measure = distributionVolumeOf(setup.input);
  const means = new Map(statistics.map(({ name, meanWithoutOutliers }) => [name, meanWithoutOutliers]));
  const curves = regionCurves.filter(({ name }) => means.has(name));
  if (methodById(methodId).measures(setup.input)[0] !== measure || curves.length < 3) return null;
  // The gold standards have up to five parameters.
  if (setup.frames.midMin.length <= 5) return null;

  const fits = goldStandardFits(setup, curves);
  const usable = ({ name, status }: CurveFit) => status === Status.fitted && Number.isFinite(means.get(name));
  const points = fits
    .filter(usable)
    .map(({ name, estimates }) => ({ name, standard: estimates[measure.id], map: means.get(name)! }));
  if (points.length < 3) return null;
  const { m: slope, b: intercept } = linearRegression(points.map(({ standard, map }) => [standard, map]));
  return {
    measureId: measure.id,
    standard: setup.input === 'reference' ? METHOD_FOR.referenceModel.id.toUpperCase() : 'compartment model',
    points,
    leftOut: fits.filter((fit) => !usable(fit)).map(({ name }) => name),
    slope,
    intercept,
    r: sampleCorrelation(
      points.map(({ standard }) => standard),
      points.map(({ map }) => map),
    ),
  };
}

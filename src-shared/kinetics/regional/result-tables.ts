import { describePsf } from '../../contract/partial-volume';
import type { CurveFit, FitSetup, Plan } from '../../contract/results';
import type { Cell } from '../../text/tables';
import { standardErrorOf } from '../methods/measures';
import { methodById } from '../methods/registry';
import { trappedTstarMin } from '../fitting/setup';
import type { Method } from '../methods/method';
import { withCalibratedRow } from './calibration';
import type { RegionStatistics } from './map-statistics';
import { estimatedMeasures } from '../fitting/estimator';
import { measuresWithErrors } from './standard-errors';
import { Status, STATUS_NAMES } from '../fitting/status';

function tstarUsed(setup: FitSetup, { needs, forTrappedTracers, windowStartMin }: Method): number | null {
  if (windowStartMin) return setup.staticScan?.isTimed === false ? null : windowStartMin(setup);
  const usesTstar = needs.tstar === 'required' || (needs.tstar === 'if-given' && setup.tstarGiven);
  if (!usesTstar) return null;
  return forTrappedTracers ? trappedTstarMin(setup) : setup.tstarMin;
}

/** The k2' and t* that a method was run with; null for what it does not use. */
export function valuesUsed({ setup }: Plan, methodId: string) {
  const method = methodById(methodId);
  return { k2ref: method.needs.k2ref ? setup.k2refPerMin : null, tstarMin: tstarUsed(setup, method) };
}

const MAP_COLUMNS: Record<string, keyof RegionStatistics> = {
  voxels: 'voxelCount',
  volume_mL: 'volumeMl',
  map_mean: 'mean',
  map_sd: 'sd',
  map_median: 'median',
  map_mean_without_outliers: 'meanWithoutOutliers',
  map_asymmetry_percent: 'asymmetryPercent',
};

/** A row per fit of a regional curve, with the statistics of the main map in that region where given, the standard errors, and any processing. */
export function fitTable(
  plan: Plan,
  fits: readonly CurveFit[],
  statistics?: readonly RegionStatistics[],
): Cell[][] {
  const methodIds = [...new Set(fits.map(({ methodId }) => methodId))];
  const measureIds = methodIds.flatMap((id) =>
    estimatedMeasures(plan.setup, id).map((measure) => measure.id),
  );
  const errorIds = methodIds.flatMap((id) =>
    measuresWithErrors(plan.setup, id).map((measure) => standardErrorOf(measure).id),
  );
  const errorColumns = [...new Set(errorIds)];
  const { input, delaySec, sharedK2refPerMin } = plan.setup;
  const ofBlood = input === 'plasma' && delaySec !== undefined ? ['delay_s'] : [];
  const columns = [...new Set([...measureIds, 'k2ref', 'tstar_min', ...ofBlood])];
  const { pvc, denoise } = plan.protocol;
  const processing = {
    ...(pvc !== 'none' && { pvc, psf: describePsf(plan.protocol.psfMm!) }),
    ...(denoise === 'on' && statistics && { map_denoised: 'yes' }),
  };
  const mapColumns = statistics ? Object.keys(MAP_COLUMNS) : [];
  const rows = fits.map(({ name, methodId, estimates, status }, at): Cell[] => {
    const { k2ref, tstarMin } = valuesUsed(plan, methodId);
    const values: Record<string, number | null | undefined> = {
      k2ref: status === Status.sharedK2ref ? sharedK2refPerMin : k2ref,
      tstar_min: tstarMin,
      delay_s: delaySec,
      ...estimates,
    };
    const inMap = mapColumns.map((column) => statistics![at][MAP_COLUMNS[column]]);
    return [
      name,
      methodId,
      ...columns.map((column) => values[column] ?? null),
      STATUS_NAMES[status],
      ...inMap,
      ...errorColumns.map((column) => estimates[column] ?? null),
      ...Object.values(processing),
    ];
  });
  return withCalibratedRow(
    [
      ['name', 'method', ...columns, 'status', ...mapColumns, ...errorColumns, ...Object.keys(processing)],
      ...rows,
    ],
    plan,
  );
}

/** The plan's curves, with times in seconds after injection. It can be read back as a curve table. */
export function curveTable({ setup, regionCurves }: Plan): Cell[][] {
  const named = regionCurves.some(({ name }) => name.toLowerCase() === 'reference');
  const curves =
    setup.reference && !named
      ? [{ name: 'reference', values: setup.reference }, ...regionCurves]
      : regionCurves;
  const { startMin, endMin } = setup.frames;
  return [
    ['frame_start', 'frame_end', ...curves.map(({ name }) => name)],
    ...startMin.map((start, i) => [60 * start, 60 * endMin[i], ...curves.map(({ values }) => values[i])]),
  ];
}

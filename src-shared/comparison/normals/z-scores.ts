import { TEMPLATE_GRID } from '../../atlas/atlas';
import { mapInTemplate } from '../../atlas/to-template';
import type { JobOptions } from '../../contract/job';
import type { CurveFit, RegionScore } from '../../contract/results';
import { invert, planeLength, voxelCount, voxelIndex, type Volume } from '../../imaging/grid';
import { scatter } from '../../imaging/voxel-set';
import { checkpointsOf } from '../../registration/job';
import { movePoints, pointAt } from '../../registration/points';
import { slicePositions, towardsTemplate, type Warp } from '../../registration/warp';
import { scoreOf } from './age-model';
import { smoothedInBrain, type NormalDatabase } from './database';

/** Of the regions that the database knows. */
export function regionalScores(
  { description, regionNames, regions }: NormalDatabase,
  fits: readonly CurveFit[],
  age: number,
): RegionScore[] {
  return fits.flatMap(({ name, estimates }) => {
    const at = regionNames.indexOf(name);
    const value = estimates[description.measure.id];
    return regions.count[at] ? [{ name, value, ...scoreOf(regions, at, value, age) }] : [];
  });
}

/** Of a map on `TEMPLATE_GRID`. */
export function zMapInTemplate(
  { description, brain, voxels }: NormalDatabase,
  map: Volume,
  age: number,
): Volume {
  const scores = smoothedInBrain(map, brain, description.smoothingMm).map(
    (value, at) => scoreOf(voxels, at, value, age).z,
  );
  const values = new Float32Array(voxelCount(TEMPLATE_GRID)).fill(NaN);
  scatter(brain, scores, values);
  return { grid: TEMPLATE_GRID, values };
}

/**
 * A patient's z-scores on their own grid. The map goes to the template just as the controls' did. Each voxel
 * then takes the nearest score, since a mean of several would have less than the spread of a z.
 */
export async function zMap(
  database: NormalDatabase,
  map: Volume,
  warp: Warp,
  age: number,
  job: JobOptions,
): Promise<Volume> {
  const scores = zMapInTemplate(database, await mapInTemplate(map, warp, job), age);
  const checkpoint = checkpointsOf(job, 'Comparing with the controls');
  const toTemplate = towardsTemplate(warp);
  const toVoxel = invert(TEMPLATE_GRID.voxelToRas);
  const { grid } = map;
  const length = planeLength(grid);
  const values = new Float32Array(voxelCount(grid)).fill(NaN);
  for (let k = 0; k < grid.size[2]; k++) {
    await checkpoint(k / grid.size[2]);
    const places = movePoints(toVoxel, toTemplate(slicePositions(grid, k))).map(Math.round);
    for (let at = 0; at < length; at++) {
      if (Number.isNaN(map.values[k * length + at])) continue;
      const voxel = pointAt(places, at);
      if (voxel.every((index, axis) => index >= 0 && index < TEMPLATE_GRID.size[axis]))
        values[k * length + at] = scores.values[voxelIndex(TEMPLATE_GRID, voxel)];
    }
  }
  return { grid, values };
}

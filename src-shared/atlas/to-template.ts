import { invert, planeLength, voxelCount, type Vec3, type Volume } from '../imaging/grid';
import type { JobOptions } from '../contract/job';
import { checkpointsOf } from '../registration/job';
import { movePoints, pointAt } from '../registration/points';
import { slicePositions, towardsPatient, type Warp } from '../registration/warp';
import { TEMPLATE_GRID } from './atlas';

/** Linear interpolation among the voxels that have a value; NaN where they weigh less than half. */
function valueAt({ grid, values }: Volume, [u, v, w]: Vec3): number {
  const [width, height, depth] = grid.size;
  let sum = 0;
  let total = 0;
  for (let k = Math.max(0, Math.floor(w)); k < Math.min(depth, w + 1); k++) {
    for (let j = Math.max(0, Math.floor(v)); j < Math.min(height, v + 1); j++) {
      for (let i = Math.max(0, Math.floor(u)); i < Math.min(width, u + 1); i++) {
        const value = values[i + width * (j + height * k)];
        if (!Number.isFinite(value)) continue;
        const weight = (1 - Math.abs(u - i)) * (1 - Math.abs(v - j)) * (1 - Math.abs(w - k));
        sum += weight * value;
        total += weight;
      }
    }
  }
  return total >= 0.5 ? sum / total : NaN;
}

/**
 * A map on the template's 2 mm grid. The warp must end in the map's space (see `chainWarp`). Values are
 * not scaled by the change of volume, and a voxel without an estimate neither spreads nor counts as 0.
 */
export async function mapInTemplate(map: Volume, warp: Warp, job: JobOptions = {}): Promise<Volume> {
  const checkpoint = checkpointsOf(job, 'Resampling to the template');
  const toPatient = towardsPatient(warp);
  const toVoxel = invert(map.grid.voxelToRas);
  const length = planeLength(TEMPLATE_GRID);
  const values = new Float32Array(voxelCount(TEMPLATE_GRID));
  for (let k = 0; k < TEMPLATE_GRID.size[2]; k++) {
    if (k % 16 === 0) await checkpoint(k / TEMPLATE_GRID.size[2]);
    const voxels = movePoints(toVoxel, toPatient(slicePositions(TEMPLATE_GRID, k)));
    for (let at = 0; at < length; at++) values[k * length + at] = valueAt(map, pointAt(voxels, at));
  }
  await checkpoint(1);
  return { grid: TEMPLATE_GRID, values };
}

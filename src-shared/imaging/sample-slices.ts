import { planeLength, type Grid } from './grid';
import { countVoxels, type VoxelSet } from './voxel-set';

/** Up to `count` slices that divide a set's voxels evenly, from the feet to the head. */
export function sampleSlices(set: VoxelSet, grid: Grid, count: number): number[] {
  const step = countVoxels(set) / count;
  const slices = new Set<number>();
  for (let run = 0, passed = 0, next = step / 2; run < set.length; run += 2) {
    for (passed += set[run + 1]; passed > next; next += step)
      slices.add(Math.floor(set[run] / planeLength(grid)));
  }
  return grid.voxelToRas[2][2] > 0 ? [...slices] : [...slices].reverse();
}

import { countVoxels, sliceOfSet } from '../../imaging/voxel-set';
import type { RegionsOnGrid } from '../fitted-result';

/** Of a region's largest section. An ellipsoid that is cut there has lost 6% of its volume. */
const LARGEST_CUT = 0.5;

/** The names of the regions that run well beyond the first or last slice. A part need not have the whole's value. */
export function cutRegions({ grid, regions }: RegionsOnGrid): string[] {
  return regions
    .filter(({ voxels }) => {
      const areas = Array.from({ length: grid.size[2] }, (_, k) => countVoxels(sliceOfSet(voxels, grid, k)));
      return Math.max(areas[0], areas.at(-1)!) > LARGEST_CUT * Math.max(...areas);
    })
    .map(({ name }) => name);
}

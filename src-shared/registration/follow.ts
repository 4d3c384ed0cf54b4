// Regions that came to a scan by way of its anatomy go with a new registration of that anatomy.
import { groupOfOwnRegions } from '../atlas/names';
import type { Region } from '../contract/scan';
import { carryRegions } from '../imaging/carry-regions';
import type { Grid } from '../imaging/grid';
import { chain, inverseOf, placeGrid, type Transform } from '../imaging/space';
import type { VoxelSet } from '../imaging/voxel-set';

const areSame = (a: VoxelSet, b: VoxelSet) =>
  a.length === b.length && a.every((value, at) => value === b[at]);

/** A registration of the anatomy, and the regions as their source gives them through it. */
export interface Drawing {
  transform: Transform;
  regions: readonly Region[];
}

/**
 * A region that is still as its source gave it is drawn from the source again, since a move on the scan's grid
 * is only right to half a voxel. One that the user has edited is moved as it is. Each keeps its present name.
 */
export function followRegions<Followed extends Region>(
  present: readonly Followed[],
  before: Drawing,
  after: Drawing,
  grid: Grid,
): Followed[] {
  const moved = placeGrid(chain(inverseOf(before.transform), after.transform), grid);
  return present.flatMap((region) => {
    const original = before.regions.find(({ voxels }) => areSame(voxels, region.voxels));
    if (!original) return carryRegions([region], moved, grid);
    const redrawn = after.regions.find(({ name }) => name === original.name);
    return redrawn ? [{ ...region, voxels: redrawn.voxels }] : [];
  });
}

/** Of `candidates`, the named groups that were made up of regions of `before`, made up again of those of `after`. */
export function followGroups<Followed extends Region>(
  candidates: readonly Followed[],
  before: readonly Region[],
  after: readonly Region[],
  grid: Grid,
): Followed[] {
  return candidates.flatMap((candidate) => {
    const former = groupOfOwnRegions(candidate.name, before, grid);
    const group =
      former && areSame(former.voxels, candidate.voxels) && groupOfOwnRegions(candidate.name, after, grid);
    return group ? [{ ...candidate, voxels: group.voxels }] : [];
  });
}

// Where a user starts from when a registration has failed: the middle of one head laid on that of the other.
import { ATLAS_GRID, BRAIN_CENTRE, TEMPLATE_SPACE, type Atlas } from '../atlas/atlas';
import type { Region } from '../contract/scan';
import { carryRegions } from '../imaging/carry-regions';
import { eachAxis, type Vec3 } from '../imaging/grid';
import { centreOf, shiftBy } from '../imaging/pose';
import { placeGrid, type Space, type Transform } from '../imaging/space';
import { setsFromLabels } from '../imaging/voxel-set';
import type { ScanImages } from './inputs';
import { workingImage } from './working-image';

/** A working image is cut to the head. A blank scan has none. */
const middleOf = ({ late }: ScanImages) => centreOf((workingImage(late) ?? late).grid);

function placingOn(scan: ScanImages, from: Space, middle: Vec3): Transform {
  const target = middleOf(scan);
  return { from, to: scan.space, affine: shiftBy(eachAxis((axis) => target[axis] - middle[axis])) };
}

/** The regions are only to be outlined, so they have no names. */
export function atlasAtStart(atlas: Atlas, scan: ScanImages) {
  const placing = placingOn(scan, TEMPLATE_SPACE, BRAIN_CENTRE);
  const sets = setsFromLabels({ grid: placeGrid(placing, ATLAS_GRID), values: atlas.labels }, scan.late.grid);
  return { placing, regions: [...sets].map(([label, voxels]): Region => ({ name: '', label, voxels })) };
}

/** `regions` lie on the grid of `other`. */
export function scanAtStart(other: ScanImages, regions: readonly Region[], scan: ScanImages) {
  const placing = placingOn(scan, other.space, middleOf(other));
  return { placing, regions: carryRegions(regions, placeGrid(placing, other.late.grid), scan.late.grid) };
}

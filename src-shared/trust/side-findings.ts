// Whether regions that are named left and right lie on those sides of the patient.
import type { Problem } from '../contract/problem';
import type { Region } from '../contract/scan';
import { eachAxis, transform, type Grid, type Vec3 } from '../imaging/grid';
import { countVoxels, type VoxelSet } from '../imaging/voxel-set';
import { sideOf } from '../kinetics/regional/region-names';
import { listed } from '../text/format';

/** A pair shows its sides only where it lies within 60° of the x axis, so a head that lies on its side shows none. */
const LEAST_SHARE_ALONG_X = 0.5;
const LEAST_APART_MM = 2;

function centroidRas(set: VoxelSet, { size, voxelToRas }: Grid): Vec3 {
  const sums = [0, 0, 0];
  for (let run = 0; run < set.length; run += 2) {
    const length = set[run + 1];
    const row = Math.floor(set[run] / size[0]);
    sums[0] += length * ((set[run] % size[0]) + (length - 1) / 2);
    sums[1] += length * (row % size[1]);
    sums[2] += length * Math.floor(row / size[1]);
  }
  const count = countVoxels(set);
  return transform(
    voxelToRas,
    eachAxis((axis) => sums[axis] / count),
  );
}

/** In RAS, x grows towards the patient's right. */
function isReversed(left: Region, right: Region, grid: Grid): boolean {
  const from = centroidRas(left.voxels, grid);
  const to = centroidRas(right.voxels, grid);
  const rightwardsMm = eachAxis((axis) => to[axis] - from[axis]);
  return -rightwardsMm[0] > Math.max(LEAST_APART_MM, LEAST_SHARE_ALONG_X * Math.hypot(...rightwardsMm));
}

/** A finding of this severity if most pairs are reversed, and a warning if only some are. */
export function sideFindings(
  regions: readonly Region[],
  grid: Grid,
  severity: 'error' | 'warning',
): Problem[] {
  const bySide = { left: new Map<string, Region>(), right: new Map<string, Region>() };
  for (const region of regions) {
    const named = sideOf(region.name);
    if (named) bySide[named.side].set(named.rest, region);
  }
  const pairs = [...bySide.left].flatMap(([rest, left]) => {
    const right = bySide.right.get(rest);
    return right ? [{ left, right }] : [];
  });
  const reversed = pairs.filter(({ left, right }) => isReversed(left, right, grid));
  if (!reversed.length) return [];
  const names = listed(
    reversed.map(({ left }) => left.name),
    3,
  );
  return [
    {
      severity: reversed.length > pairs.length / 2 ? severity : 'warning',
      code: 'sides-reversed',
      message: `In ${reversed.length} of ${pairs.length} pairs of regions, the one named left lies on the patient's right (${names}). Either the names are swapped, or an image's header is mirrored.`,
      remedy: { id: 'check-sides' },
    },
  ];
}

import type { Region } from '../contract/scan';
import {
  AXES,
  compose,
  eachAxis,
  invert,
  transform,
  voxelCount,
  type Affine,
  type Grid,
  type Vec3,
} from './grid';
import { paintSet, type VoxelSet } from './voxel-set';

interface Box {
  low: Vec3;
  high: Vec3;
}

function boxOf(set: VoxelSet, { size }: Grid): Box {
  const low: Vec3 = [...size];
  const high: Vec3 = [-1, -1, -1];
  for (let run = 0; run < set.length; run += 2) {
    const row = Math.floor(set[run] / size[0]);
    const first = [set[run] % size[0], row % size[1], Math.floor(row / size[1])];
    for (const axis of AXES) {
      low[axis] = Math.min(low[axis], first[axis]);
      high[axis] = Math.max(high[axis], axis ? first[axis] : first[0] + set[run + 1] - 1);
    }
  }
  return { low, high };
}

/** The voxels of `grid` that a box of another grid's can reach. */
function reachOf({ low, high }: Box, toGrid: Affine, { size }: Grid): Box {
  const corners = Array.from({ length: 8 }, (_, corner) =>
    transform(
      toGrid,
      eachAxis((axis) => ((corner >> axis) & 1 ? high[axis] + 0.5 : low[axis] - 0.5)),
    ),
  );
  const along = (axis: number) => corners.map((corner) => corner[axis]);
  return {
    low: eachAxis((axis) => Math.max(0, Math.floor(Math.min(...along(axis))))),
    high: eachAxis((axis) => Math.min(size[axis] - 1, Math.ceil(Math.max(...along(axis))))),
  };
}

/**
 * Regions of one grid on another in the same space: each voxel takes those at its centre. They may overlap.
 * Those that end up empty are left out.
 */
export function carryRegions<Carried extends Region>(
  regions: readonly Carried[],
  from: Grid,
  to: Grid,
): Carried[] {
  const toSource = compose(invert(from.voxelToRas), to.voxelToRas);
  const [toX, toY, toZ] = toSource;
  const [width, height, depth] = from.size;
  const source = new Uint8Array(voxelCount(from));

  function isInSource(i: number, j: number, k: number): boolean {
    const x = Math.round(toX[0] * i + toX[1] * j + toX[2] * k + toX[3]);
    const y = Math.round(toY[0] * i + toY[1] * j + toY[2] * k + toY[3]);
    const z = Math.round(toZ[0] * i + toZ[1] * j + toZ[2] * k + toZ[3]);
    const isOnGrid = x >= 0 && y >= 0 && z >= 0 && x < width && y < height && z < depth;
    return isOnGrid && source[x + width * (y + height * z)] > 0;
  }

  function runsWithin({ low, high }: Box): VoxelSet {
    const runs: number[] = [];
    for (let k = low[2]; k <= high[2]; k++) {
      for (let j = low[1]; j <= high[1]; j++) {
        let isInRun = false;
        for (let i = low[0]; i <= high[0]; i++) {
          const isIn = isInSource(i, j, k);
          if (isIn && isInRun) runs[runs.length - 1]++;
          else if (isIn) runs.push(i + to.size[0] * (j + to.size[1] * k), 1);
          isInRun = isIn;
        }
      }
    }
    return Uint32Array.from(runs);
  }

  return regions.flatMap((region) => {
    if (!region.voxels.length) return [];
    paintSet(region.voxels, source, 1);
    const voxels = runsWithin(reachOf(boxOf(region.voxels, from), invert(toSource), to));
    paintSet(region.voxels, source, 0);
    return voxels.length ? [{ ...region, voxels }] : [];
  });
}

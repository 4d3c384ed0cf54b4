// A tissue's activity is free to change over a few centimetres, so that only a sharper change is taken for its edge.
import { voxelCount, type Volume } from '../../imaging/grid';
import { filtered, type AxisFilter } from '../../numerics/simd/axis-filter';
import { gaussianFilters } from '../../registration/smoothing';
import { Cubes } from '../partial-volume/cubes';

const CUBE_MM = 6;
const SMOOTH_OVER_MM = 16;
/** Of the misfit, what one round makes up. The borders move at the same time, and with all of it the two would swing. */
const STEP = 0.8;
/** Far from its tissue, a level rests on a small part of a voxel, and must not follow that. */
const LEAST_VOXELS = 0.03;

/**
 * What has no label amid this much cortex is a sulcus, whose level is at most this share of the brain's mean. If it
 * were free, it would rise to the cortex's, take its place, and leave holes in the map.
 */
const SULCI = { leastCortex: 0.3, mostLevel: 0.35 };

/** How many tissues the voxels' owners count through, and which of them these are. */
export interface TissueRoles {
  count: number;
  unlabelled: number;
  whiteMatter: number;
  cortex: number;
}

/** The true activity of each tissue, on a lattice of cubes. */
export class Levels {
  /** That of tissue t in cube c is at `t · cubeCount + c`. */
  private readonly values: Float32Array;
  private readonly cubeOf: Int32Array;
  private readonly cubeCount: number;
  private readonly smoothing: AxisFilter[];
  /** Places in `values`. */
  private readonly ofSulci: number[];

  /** Each tissue starts at its mean in the image, which is in units of the brain's mean. */
  constructor(image: Volume, owners: Uint8Array, { count: tissueCount, unlabelled, cortex }: TissueRoles) {
    const cubes = new Cubes(image.grid, CUBE_MM);
    this.cubeCount = cubes.count;
    this.cubeOf = new Int32Array(voxelCount(image.grid));
    cubes.forEachVoxel((voxel, cube) => (this.cubeOf[voxel] = cube));
    this.smoothing = gaussianFilters(cubes.grid, [SMOOTH_OVER_MM, SMOOTH_OVER_MM, SMOOTH_OVER_MM]);
    this.ofSulci = this.cubesAmid(cortex, owners).map((cube) => unlabelled * cubes.count + cube);

    const sums = new Float64Array(tissueCount);
    const counts = new Float64Array(tissueCount);
    image.values.forEach((value, v) => {
      if (Number.isNaN(value)) return;
      sums[owners[v]] += value;
      counts[owners[v]]++;
    });
    this.values = new Float32Array(tissueCount * cubes.count);
    sums.forEach((total, tissue) =>
      this.values.fill(total / (counts[tissue] || 1), tissue * cubes.count, (tissue + 1) * cubes.count),
    );
  }

  private cubesAmid(cortex: number, owners: Uint8Array): number[] {
    const surplus = new Float32Array(this.cubeCount);
    owners.forEach((owner, v) => (surplus[this.cubeOf[v]] += Number(owner === cortex) - SULCI.leastCortex));
    const near = filtered(surplus, this.smoothing);
    return [...near.keys()].filter((cube) => near[cube] > 0);
  }

  at(voxel: number, tissue: number): number {
    return this.values[tissue * this.cubeCount + this.cubeOf[voxel]];
  }

  /** Moves each level by the mean misfit of its tissue's voxels nearby. */
  adjust(owners: Uint8Array, misfit: Float32Array): void {
    const { values, cubeOf, cubeCount } = this;
    const sums = new Float32Array(values.length);
    const counts = new Float32Array(values.length);
    for (let v = 0; v < owners.length; v++) {
      const at = owners[v] * cubeCount + cubeOf[v];
      sums[at] += misfit[v];
      counts[at]++;
    }
    const nearSums = filtered(sums, this.smoothing);
    const nearCounts = filtered(counts, this.smoothing);
    for (let at = 0; at < values.length; at++)
      values[at] = Math.max(0, values[at] + (STEP * nearSums[at]) / (nearCounts[at] + LEAST_VOXELS));
    for (const at of this.ofSulci) values[at] = Math.min(values[at], SULCI.mostLevel);
  }
}

// Moves the borders between tissues until the tissues, blurred as the scanner blurs, look like the scan. It minimises
//   Σ ‖ image − blur(each voxel's tissue's level) ‖² / the image's noise² + stiffness · ‖ how far the borders have moved ‖²
// over the levels and the borders in turn. A border moves only where its two sides differ in activity, and only there
// does its place matter to the correction.
import { voxelCount, type Vec3, type Volume } from '../../imaging/grid';
import { filterInWorkspace, type AxisFilter } from '../../numerics/simd/axis-filter';
import { allocate, scoped } from '../../numerics/simd/workspace';
import type { Checkpoint } from '../../registration/job';
import { gaussianFilters } from '../../registration/smoothing';
import { ImageModel, type Evidence } from './image-model';
import type { TissueRoles } from './levels';
import { Claims, type Territory } from './territory';

/** In the last rounds the steps shrink, so that voxels stop changing sides. */
const ROUNDS = { all: 60, slowing: 20 };
/** A border moves in patches of this width. */
const PATCH_MM = 4.7;
/** Of a Newton step. Both sides of a thin structure answer the same misfit, so a longer one overshoots. */
const STEP = 0.25;
/** Per mm. With less stiffness the borders follow the noise, which raises the contrast. */
const STIFFNESS = 4;
/** In the same unit. It keeps the steps short where the two sides hardly differ. */
const DAMPING = 7;

/** A territory, with what its moves need. */
class MovingTerritory {
  private readonly patch: AxisFilter[];

  constructor(
    private readonly territory: Territory,
    private readonly tissue: number,
  ) {
    this.patch = gaussianFilters(territory.grid, [PATCH_MM, PATCH_MM, PATCH_MM]);
  }

  move({ owners, rivals }: Claims, { support, weight }: Evidence, step: number): void {
    const { tissue } = this;
    const { rows, depthsMm, expectedMm } = this.territory;
    const outward = allocate(Float32Array, depthsMm.length);
    const weights = allocate(Float32Array, depthsMm.length);
    for (let run = 0, at = 0; run < rows.length; run += 2) {
      for (let v = rows[run], end = v + rows[run + 1]; v < end; v++, at++) {
        const side = Number(owners[v] === tissue) - Number(rivals[v] === tissue);
        outward[at] = side * support[v];
        weights[at] = side * side * weight[v];
      }
    }
    const push = filterInWorkspace(outward, this.patch);
    const firmness = filterInWorkspace(weights, this.patch);
    for (let at = 0; at < depthsMm.length; at++) {
      const pullBack = STIFFNESS * (depthsMm[at] - expectedMm[at]);
      depthsMm[at] += (step * (push[at] - pullBack)) / (firmness[at] + DAMPING);
    }
  }
}

interface Tissues {
  territories: readonly Territory[];
  roles: TissueRoles;
  /** May change the depths further, given each voxel's territory. */
  afterRound?(owners: Uint8Array): void;
}

/**
 * Changes the territories' depths in place. Each image is in units of its mean in the brain, and NaN where it has no value.
 * Returns false, with nothing moved, if too little is in view to measure the noise.
 */
export async function fitBorders(
  { images, psfMm }: { images: readonly Volume[]; psfMm: Vec3 },
  { territories, roles, afterRound }: Tissues,
  checkpoint: Checkpoint,
): Promise<boolean> {
  const { grid } = images[0];
  const claims = new Claims(grid);
  claims.settle(territories);
  const models = images
    .map((image) => new ImageModel(image, psfMm, claims, roles))
    .filter(({ noiseVariance }) => Number.isFinite(noiseVariance));
  if (!models.length) return false;

  const moving = territories.map((territory, tissue) => new MovingTerritory(territory, tissue));
  const evidence = {
    support: new Float32Array(voxelCount(grid)),
    weight: new Float32Array(voxelCount(grid)),
  };
  for (let round = 0; round < ROUNDS.all; round++) {
    await checkpoint(round / ROUNDS.all);
    const step = STEP * Math.min(1, (ROUNDS.all - round) / ROUNDS.slowing);
    evidence.support.fill(0);
    evidence.weight.fill(0);
    for (const model of models) model.weighAndAdjust(evidence);
    for (const territory of moving) scoped(() => territory.move(claims, evidence, step));
    afterRound?.(claims.owners);
    claims.settle(territories);
  }
  return true;
}

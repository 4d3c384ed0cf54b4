// One image, modelled as the tissues with their levels, blurred. What it leaves over says where a border is wrong.
import { spacingMm, type Vec3, type Volume } from '../../imaging/grid';
import { filtered, filterInWorkspace, type AxisFilter } from '../../numerics/simd/axis-filter';
import { allocate, scoped } from '../../numerics/simd/workspace';
import { medianOf } from '../../numerics/statistics';
import { gaussianFilters } from '../../registration/smoothing';
import { PSF_REACH_SDS } from '../partial-volume/spread';
import { Levels, type TissueRoles } from './levels';
import type { Claims } from './territory';

/** Before any border moves. */
const ROUNDS_OF_LEVELS = 6;
/** The noise is measured this far from any border, and is never taken to be under this share of the brain's mean. */
const NOISE = { clearOfBordersMm: 4, least: 0.01 };
const SD_PER_MEDIAN = 1.48;
/** A sheet of 1 mm, blurred twice, peaks at this many mm over the blur's width. */
const PEAK_OF_SHEET = 0.664;

/** What the images say at each voxel by a border, each in units of its noise's variance. */
export interface Evidence {
  /** Positive where the voxel is rightly its owner's, and negative where it looks more like its rival's. */
  support: Float32Array;
  /** How much that would change if the border moved by 1 mm. */
  weight: Float32Array;
}

export class ImageModel {
  /** Of the misfit, deep within the white matter. Infinite where none of that was seen. */
  readonly noiseVariance: number;
  private readonly levels: Levels;
  private readonly psf: AxisFilter[];

  constructor(
    private readonly image: Volume,
    private readonly psfMm: Vec3,
    private readonly claims: Claims,
    roles: TissueRoles,
  ) {
    this.levels = new Levels(image, claims.owners, roles);
    this.psf = gaussianFilters(image.grid, psfMm, PSF_REACH_SDS);
    for (let round = 0; round < ROUNDS_OF_LEVELS; round++) this.levels.adjust(claims.owners, this.misfit());
    this.noiseVariance = this.varianceIn(roles.whiteMatter);
  }

  /** Adds this image's say on the borders as they stand, and brings its levels closer to them. */
  weighAndAdjust({ support, weight }: Evidence): void {
    const { claims, levels, noiseVariance } = this;
    const misfit = this.misfit();
    const bandMm = Math.max(...spacingMm(this.image.grid));
    const peak = PEAK_OF_SHEET / Math.min(...this.psfMm);
    for (let v = 0; v < misfit.length; v++) {
      const nearness = 1 - claims.toBorderMm(v) / bandMm;
      if (nearness > 0) {
        const contrast = levels.at(v, claims.owners[v]) - levels.at(v, claims.rivals[v]);
        support[v] += (nearness * contrast * misfit[v]) / noiseVariance;
        weight[v] += (nearness * contrast * contrast * peak) / noiseVariance;
      }
    }
    levels.adjust(claims.owners, misfit);
  }

  /** What the model leaves of the image, blurred once more: the gain from more activity in each voxel. */
  private misfit(): Float32Array {
    const { levels } = this;
    const { owners } = this.claims;
    const { values } = this.image;
    return scoped(() => {
      const painted = allocate(Float32Array, values.length);
      for (let v = 0; v < values.length; v++) painted[v] = levels.at(v, owners[v]);
      const blurred = filterInWorkspace(painted, this.psf);
      // A voxel that the scanner did not see has no say.
      for (let v = 0; v < values.length; v++) painted[v] = values[v] - blurred[v] || 0;
      return filtered(painted, this.psf);
    });
  }

  private varianceIn(tissue: number): number {
    const { claims, image } = this;
    const isClear = (v: number) =>
      claims.owners[v] === tissue &&
      claims.toBorderMm(v) > NOISE.clearOfBordersMm &&
      !Number.isNaN(image.values[v]);
    const sizes = this.misfit()
      .filter((_, v) => isClear(v))
      .map(Math.abs);
    return sizes.length ? Math.max(NOISE.least, SD_PER_MEDIAN * medianOf(sizes)) ** 2 : Infinity;
  }
}

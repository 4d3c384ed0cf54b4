import { ATLAS_GRID, TEMPLATE_GRID, type Atlas } from '../../atlas/atlas';
import type { NormalsDescription } from '../../contract/stored/normal-database';
import { blur } from '../../imaging/gaussian';
import { voxelCount, type Volume } from '../../imaging/grid';
import { resample } from '../../imaging/resample';
import { gather, scatter, setFromMask, type VoxelSet } from '../../imaging/voxel-set';
import { counted } from '../../text/format';
import type { AgeModel } from './age-model';

/** What healthy people's values are, by region and by voxel. It holds sums over them, and nothing of any one. */
export interface NormalDatabase {
  description: NormalsDescription;
  regionNames: string[];
  regions: AgeModel;
  /** On `TEMPLATE_GRID`. `voxels` has a place for each. */
  brain: VoxelSet;
  voxels: AgeModel;
}

export function templateBrain({ brain }: Atlas): VoxelSet {
  const { values } = resample({ grid: ATLAS_GRID, values: brain }, TEMPLATE_GRID, {
    interpolation: 'labels',
  });
  return setFromMask(values, TEMPLATE_GRID.size[0]);
}

/**
 * A map's values in the brain, smoothed among those that it has, so that neither the scalp nor a voxel without
 * an estimate spreads. Controls and patients both go through it, since only then is their noise alike.
 */
export function smoothedInBrain(map: Volume, brain: VoxelSet, fwhmMm: number): Float32Array {
  const own = gather(brain, map.values);
  const blurred = (packed: Float32Array) => {
    const values = new Float32Array(voxelCount(TEMPLATE_GRID));
    scatter(brain, packed, values);
    blur({ grid: TEMPLATE_GRID, values }, fwhmMm);
    return gather(brain, values);
  };
  const sums = blurred(own.map((value) => (Number.isFinite(value) ? value : 0)));
  const weights = blurred(own.map((value) => Number(Number.isFinite(value))));
  return own.map((value, at) => (Number.isFinite(value) ? sums[at] / weights[at] : NaN));
}

/** As `24 controls aged 55 to 81`. */
export const controlsInWords = ({
  controlCount,
  ageYears,
}: Pick<NormalsDescription, 'controlCount' | 'ageYears'>) =>
  `${counted(controlCount, 'control')}${ageYears ? ` aged ${ageYears.join(' to ')}` : ', without regard to age'}`;

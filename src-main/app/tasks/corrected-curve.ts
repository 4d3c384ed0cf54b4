import type { Analyser } from '#main/analysis/fit/analyser';
import { correctedScan } from '#main/analysis/prepare/partial-volume';
import { keyOf } from '#main/analysis/prepare/voxel-reader';
import type { StoredAnalysis } from '#main/library/analyses';
import { readRegionSnapshot } from '#main/library/map-files';
import type { JobOptions } from '#shared/contract/job';
import type { RegionCurve } from '#shared/contract/results';
import { asFitted } from '#shared/contract/scan';
import type { VoxelSet } from '#shared/imaging/voxel-set';

function holds(set: VoxelSet, voxel: number): boolean {
  for (let run = 0; run < set.length; run += 2)
    if (voxel >= set[run] && voxel < set[run] + set[run + 1]) return true;
  return false;
}

/**
 * The curve that a result with partial-volume correction fitted. Null for what it did not correct: a region that
 * has been drawn or changed since, a voxel outside the regions, and with GTM any voxel.
 */
export async function correctedCurve(
  analyser: Analyser,
  analysis: StoredAnalysis,
  { voxels, ofVoxel }: { voxels: VoxelSet; ofVoxel: boolean },
  job: JobOptions,
): Promise<Pick<RegionCurve, 'values' | 'isUnreliable'> | null> {
  const { plan } = analysis;
  const given = await readRegionSnapshot(analysis);
  if (!ofVoxel)
    return plan.regionCurves[given.map((region) => keyOf(region.voxels)).indexOf(keyOf(voxels))] ?? null;
  const regions = given.map((region) => asFitted(region).voxels);
  const [voxel] = voxels;
  if (plan.protocol.pvc !== 'rbv' || !regions.some((set) => holds(set, voxel))) return null;
  const survey = await analyser.surveyFor(plan, job);
  const [measured] = await survey.curves([voxels], job);
  const corrected = await correctedScan(survey, regions, plan.protocol.psfMm!, job);
  return { values: corrected.voxelCurve(voxel, measured.values) };
}

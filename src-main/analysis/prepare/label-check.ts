import type { RegistrationRecord } from '#shared/contract/registration';
import type { Region } from '#shared/contract/scan';
import { addTo } from '#shared/imaging/coarse-series';
import { voxelCount, voxelVolumeMl, type Grid } from '#shared/imaging/grid';
import { countVoxels, unionOfSets } from '#shared/imaging/voxel-set';
import type { ScanImages } from '#shared/registration/inputs';
import { DISPLACEMENT_MM, FEWEST_ML, judgeLabels, roughDisplacementMm } from '#shared/registration/label-fit';
import { recordOf } from '#shared/trust/registration-findings';
import type { JobOptions } from '#shared/contract/job';
import type { Survey } from './survey';

/** Regions that stay this close on blocks of 8 mm are not worth the full check, which takes a second or two. */
const PLAINLY_IN_PLACE_MM = 1.5;
const EARLY_UNTIL_MIN = 15;

export const areEnoughToCheck = (regions: readonly Region[], grid: Grid) =>
  countVoxels(
    unionOfSets(
      regions.map(({ voxels }) => voxels),
      grid,
    ),
  ) *
    voxelVolumeMl(grid) >=
  FEWEST_ML;

export async function arePlainlyInPlace(
  survey: Survey,
  regions: readonly Region[],
  job: JobOptions,
): Promise<boolean> {
  const { coarse } = await survey.overview([], job);
  const { startMin, durationMin } = survey.timing.frames;
  const values = new Float32Array(voxelCount(coarse.grid));
  coarse.frames.forEach((blocks, frame) => {
    if (startMin[frame] < startMin[0] + EARLY_UNTIL_MIN) addTo(values, durationMin[frame], blocks);
  });
  return roughDisplacementMm({ grid: coarse.grid, values }, regions, survey.stack.grid) < PLAINLY_IN_PLACE_MM;
}

/**
 * Whether regions fit the head in a scan. Only a brain's labels that lie clearly elsewhere fail: regions
 * of another shape, or around the head, may be what the user meant.
 */
export async function checkLabels(
  scan: ScanImages,
  regions: readonly Region[],
  grid: Grid,
  job: JobOptions,
): Promise<RegistrationRecord> {
  const quality = await judgeLabels(scan, [...regions], grid, job);
  const record = recordOf('labels', quality);
  const { displacementMm, disagreementMm } = quality.measures ?? {};
  const isElsewhere = typeof disagreementMm === 'number' && (displacementMm ?? 0) > DISPLACEMENT_MM.failed;
  return record.verdict === 'failed' && !isElsewhere ? { ...record, verdict: 'doubtful' } : record;
}

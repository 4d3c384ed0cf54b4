import { joinRuns } from '#main/formats/derived-series';
import { openSeries } from '#main/formats/registry';
import type { JobOptions } from '#shared/contract/job';
import type { SeriesSource } from '#main/formats/source';
import type { Corrections } from '#shared/contract/acquisition';

/** Where a scan's files are. `series` picks one of a folder's by its number or UID. */
export type Location =
  | { path: string; series?: string }
  | { dicomFiles: string[] }
  | { runs: [Location, Location]; corrections: Corrections };

/** Reads a scan's header, and no voxel yet. Two runs are joined into one scan. */
export async function openLocation(location: Location, job: JobOptions): Promise<SeriesSource> {
  if ('path' in location) return openSeries(location.path, { ...job, series: location.series });
  if ('dicomFiles' in location) {
    // Loading the DICOM code would slow the start of every command.
    const { openDicomFiles } = await import('#main/formats/dicom/format');
    return openDicomFiles(location.dicomFiles, job);
  }
  const [first, second] = location.runs;
  return joinRuns(await openLocation(first, job), await openLocation(second, job), location.corrections);
}

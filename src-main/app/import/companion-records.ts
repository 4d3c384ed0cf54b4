import type { Library } from '#main/library/library';
import { companionKind } from '#shared/contract/ipc/import';
import type { JobOptions } from '#shared/contract/job';
import type { Region, SeriesHeader } from '#shared/contract/scan';
import { appendRegions, bring, withNewId } from '../bring-regions';
import type { WorkerProcess } from '../worker-process';

/** Gives the function that stores them. They are read first, so that a scan is never stored without them. */
export async function readCompanions(
  worker: WorkerProcess,
  header: SeriesHeader,
  paths: readonly string[],
  job: JobOptions,
) {
  const labelImages: Region[][] = [];
  for (const path of paths.filter((path) => companionKind(path) === 'labels'))
    labelImages.push(await worker.run('readRegions', { header, path }, job));
  const tables = paths.filter((path) => companionKind(path) === 'blood');
  const blood = tables.length
    ? await worker.run('readAttachment', { header, kind: 'blood', paths: tables }, job)
    : null;
  return (library: Library, seriesId: string) => {
    for (const found of labelImages) {
      const batch = { source: 'file' as const, needsCheck: true, registrations: [] };
      appendRegions(
        library,
        seriesId,
        bring(library, seriesId, found.map(withNewId), batch).regions,
        () => true,
      );
    }
    if (blood) library.series.attach(seriesId, blood);
  };
}

/** Those of a scan's companions of whose kind its copy in the library has none. */
export function companionsLacking(library: Library, seriesId: string, paths: readonly string[]): string[] {
  const { blood, origins } = library.series.attachments(seriesId);
  const has = { blood: blood.length > 0, labels: origins?.batches.some(({ source }) => source === 'file') };
  return paths.filter((path) => !has[companionKind(path)!]);
}

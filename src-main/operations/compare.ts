import { compareScans, type ComparisonSettings } from '#shared/comparison/compare-scans';
import type { JobOptions } from '#shared/contract/job';
import { writeComparison } from '#main/analysis/comparison/comparison-files';
import { findComparedResults } from '#main/analysis/results/find-results';

interface CompareOptions extends JobOptions {
  folder: string;
  overwrite?: boolean;
  methodId?: string;
  /** What the files' names start with, in place of the first scan's name. */
  name?: string;
}

/** Compares each later fitted folder with the first, and writes tables, maps and a report. */
export async function compareFolders(
  paths: readonly string[],
  settings: ComparisonSettings,
  { folder, overwrite, methodId, name, ...job }: CompareOptions,
) {
  const results = await findComparedResults(paths, methodId);
  const comparison = await compareScans(results, settings, job);
  const target = {
    folder,
    overwrite,
    inputs: results.flatMap(({ files }) => files),
    name: name ?? results[0].name,
  };
  return { comparison, files: await writeComparison(comparison, target, job) };
}

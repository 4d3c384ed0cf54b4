import { advise } from '#main/analysis/advice/advise';
import { runAnalysis, withAnalyser } from '#main/analysis/fit/run';
import type { AnalysisRequest } from '#main/analysis/scan/input-files';
import type { SlicePool } from '#main/analysis/threads/pool';
import type { WriteOptions } from '#main/formats/files/atomic-file';
import type { JobOptions } from '#shared/contract/job';
import type { Advice } from '#shared/trust/advice';
import { openLocation, type Location } from './open-scan';

interface FitOptions extends WriteOptions, JobOptions {
  folder: string;
  /** What the results' names start with, in place of the scan's own name. */
  name?: string;
}

/** Fits a scan from its files, and writes maps, tables and a report. Gives the plan, the problems and the files. */
export async function fitFiles(
  pool: SlicePool,
  location: Location,
  request: AnalysisRequest,
  { name, ...options }: FitOptions,
) {
  const source = await openLocation(location, { signal: options.signal, onProgress: options.onProgress });
  const header = { ...source.header, name: name ?? source.header.name };
  return runAnalysis(pool, { ...source, header }, request, options);
}

/** Ranks the methods on a scan from its files. */
export async function adviseOnFiles(
  pool: SlicePool,
  location: Location,
  request: AnalysisRequest,
  job: JobOptions,
): Promise<Advice> {
  const source = await openLocation(location, job);
  return withAnalyser(pool, source, request, job, (analyser, inputs) =>
    advise(analyser, inputs, request.protocol, job),
  );
}

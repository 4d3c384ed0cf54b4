import { refuseErrors } from '#shared/contract/problem';
import { transaxialGrid } from '#shared/imaging/orientation';
import { resolveTiming } from '#shared/kinetics/timing';
import type { WriteOptions } from '#main/formats/atomic-file';
import { checksumsOf } from '#main/formats/checksum';
import type { JobOptions, SeriesSource } from '#main/formats/source';
import { Analyser } from './analyser';
import { pathsOf, readInputs, type AnalysisRequest } from './input-files';
import { writeAnalysis } from './outputs/write-analysis';
import type { SlicePool } from './pool';
import { resolveRegions, type AnalysisInputs } from './preparation';
import { withStudy } from './study';

/** Opens a study and its inputs. What can be refused is refused before any voxel is read. */
export async function withAnalyser<T>(
  pool: SlicePool,
  source: SeriesSource,
  { files, protocol }: AnalysisRequest,
  job: JobOptions,
  use: (analyser: Analyser, inputs: AnalysisInputs) => Promise<T>,
): Promise<T> {
  const { acquisition, frameCount, problems, grid } = source.header;
  refuseErrors(problems);
  const timing = resolveTiming(acquisition, frameCount, protocol);
  const inputs = await readInputs(files, transaxialGrid(grid), source.header);
  resolveRegions(inputs, protocol, timing, transaxialGrid(grid));
  return withStudy(source, job, (study) => use(new Analyser(pool, study), inputs));
}

/** From files to files: what `fit` does for one study, and `batch` for each. */
export async function runAnalysis(
  pool: SlicePool,
  source: SeriesSource,
  request: AnalysisRequest,
  options: JobOptions & WriteOptions & { folder: string },
) {
  const hashing = new AbortController();
  const sources = pathsOf(request.files).then((others) => checksumsOf(source.files, hashing.signal, others));
  // A file that cannot be hashed cannot be read either, and its reader has the better message.
  sources.catch(() => {});
  try {
    return await withAnalyser(pool, source, request, options, async (analyser, inputs) => {
      const prepared = await analyser.prepare(inputs, request.protocol, options);
      const written = await writeAnalysis(analyser, prepared, {
        ...options,
        regions: inputs.regions,
        sources,
      });
      return { ...written, plan: prepared.plan };
    });
  } finally {
    hashing.abort();
  }
}

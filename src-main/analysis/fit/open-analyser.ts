import type { JobOptions } from '#shared/contract/job';
import type { SeriesSource } from '#main/formats/source';
import type { TransformStore } from '../prepare/transform-store';
import { withScan } from '../scan/scan';
import type { SlicePool } from '../threads/pool';
import { Analyser } from './analyser';

/** An analyser of a scan's files, whose scratch files are freed when `use` ends. */
export function withOpenAnalyser<T>(
  pool: SlicePool,
  source: SeriesSource,
  { transforms, ...job }: JobOptions & { transforms?: TransformStore },
  use: (analyser: Analyser) => Promise<T>,
): Promise<T> {
  return withScan(source, job, async (scan) => {
    const analyser = new Analyser(pool, scan, transforms);
    try {
      return await use(analyser);
    } finally {
      await analyser.close();
    }
  });
}

import { changeMaps, scanMaps } from '#shared/comparison/change-maps';
import type { Comparison } from '#shared/comparison/compare-scans';
import { comparisonCells, lassenCells } from '#shared/comparison/comparison-tables';
import type { JobOptions } from '#shared/contract/job';
import { resample } from '#shared/imaging/resample';
import { formatTable } from '#shared/text/tables';
import { compressedNifti } from '#main/formats/nifti/write';
import { comparisonReport } from './comparison-report';
import { writeFileSet, type AddFile, type FileSetTarget } from './file-set';

export const comparisonDescriptionName = (name: string) => `${name}_comparison.json`;

/** On the grid of the first scan's own file, as its maps are. */
async function addMaps(comparison: Comparison, name: string, add: AddFile, job: JobOptions) {
  const { aligned, changes, measure } = comparison;
  if (!aligned) return;
  const { grid, sformCode } = aligned.maps[0].file;
  const maps = scanMaps(comparison);
  for (const [at, { scan }] of changes.entries()) {
    job.signal?.throwIfAborted();
    job.onProgress?.('Writing the maps', at / changes.length);
    const written = { registered: maps[at + 1], ...changeMaps(comparison, maps, at + 1) };
    for (const [kind, { volume }] of Object.entries(written)) {
      await add(
        `${name}_scan-${scan.letter}_meas-${measure.id}_desc-${kind}_mimap.nii.gz`,
        await compressedNifti({ ...resample(volume, grid, { interpolation: 'labels' }), sformCode }),
      );
    }
  }
}

/** Tables, maps and the report, under names that start with `name`. Gives their paths. */
export function writeComparison(
  comparison: Comparison,
  { name, patient, ...target }: FileSetTarget & { name: string; patient?: string },
  job: JobOptions,
): Promise<string[]> {
  const { measure, first, changes, times, aligned, regions, problems } = comparison;
  return writeFileSet(target, comparisonDescriptionName(name), async (add) => {
    await add(`${name}_comparison.tsv`, formatTable(comparisonCells(comparison)));
    if (changes.some(({ lassen }) => lassen))
      await add(`${name}_lassen.tsv`, formatTable(lassenCells(comparison)));
    await addMaps(comparison, name, add, job);
    await add(`${name}_comparison_report.html`, comparisonReport(comparison, patient));
    const later = changes.map(({ scan, lassen }, at) => ({
      Scan: scan.letter,
      Name: scan.name,
      Procedure: scan.procedure,
      Registration: aligned?.alignments[at].record,
      ToScanA: aligned?.alignments[at].transform.affine,
      LassenRegions: lassen?.points.map((point) => point.name),
    }));
    return {
      Measure: measure.id,
      Units: measure.unit,
      ValuesFrom: regions ? 'maps' : 'tables',
      TimeAxis: times.label,
      Scans: [{ Scan: first.letter, Name: first.name, Procedure: first.procedure }, ...later],
      Problems: problems,
    };
  });
}

import { comparisonDescriptionName } from '#main/analysis/comparison/comparison-files';
import { filesOfSet, type FileSetTarget } from '#main/analysis/comparison/file-set';
import { GROUP_DESCRIPTION } from '#main/analysis/comparison/group-files';
import type { LibraryResult } from '#main/library/fitted-results';
import { outputName } from '#main/formats/series-name';
import { readParticipants } from '#main/formats/tables/participants';
import type { comparisonCalls } from '#shared/contract/ipc/comparison';
import { counted } from '#shared/text/format';
import type { Context, Handlers, Request } from '../context';
import { pdfOf } from '../pdf';
import { saveFromResults } from '../save-from-results';
import { outdatedNoteOf } from '../saved-result';
import { warpOf } from '../scan-inputs';

export function comparisonHandlers(context: Context): Handlers<typeof comparisonCalls> {
  const { library, files, jobWorker } = context;
  const whileKept = <T>(work: () => Promise<T>) => library.folders.whileKept(work);

  function libraryResult(analysisId: string): LibraryResult {
    const analysis = library.analyses.stored(analysisId);
    const series = library.series.stored(analysis.seriesId);
    const { patient, patientKey } = library.series.summary(analysis.seriesId);
    return {
      analysis,
      series: { ...series, header: { ...series.header, patient, name: outputName(series.header) } },
      // A file that names nobody, imported without an ID, is filed as a new patient whoever it is of.
      patientKey: patient.id || series.header.patient ? patientKey : null,
      warp: warpOf(library, analysis),
      isOutdated: outdatedNoteOf(library, analysisId) !== null,
    };
  }

  function comparisonInput<Input extends { analysisIds: string[] }>(input: Input) {
    const results = input.analysisIds.map(libraryResult);
    const patients = results.map(({ series: { header } }) =>
      [header.patient?.name.replace('^', ', ').replaceAll('^', ' '), header.patient?.id]
        .filter(Boolean)
        .join(' · '),
    );
    return { ...input, results, patient: [...new Set(patients)].join('; ') };
  }

  const groupInput = <Input extends { scans: { analysisId: string }[] }>(input: Input) => ({
    ...input,
    results: input.scans.map(({ analysisId }) => libraryResult(analysisId)),
  });

  function savePdf(results: LibraryResult[], name: string, request: Request, report: () => Promise<string>) {
    const analysisIds = results.map(({ analysis }) => analysis.id);
    return saveFromResults(
      context,
      analysisIds,
      'report',
      name,
      { name: 'PDF', extensions: ['pdf'] },
      async () => {
        const content = await pdfOf(await whileKept(report));
        request.signal.throwIfAborted();
        return content;
      },
    );
  }

  async function saveFiles(
    results: LibraryResult[],
    descriptionName: string,
    write: (target: FileSetTarget) => Promise<string[]>,
  ) {
    const [folder] = await files.choose('folder', 'Choose a folder for the tables, maps and report');
    if (!folder) return null;
    const existing = await filesOfSet(folder, descriptionName);
    const overwrite = existing.length > 0;
    if (overwrite && !(await files.confirmReplacing(existing))) return null;
    const analysisIds = results.map(({ analysis }) => analysis.id);
    const written = await library.departures.record(analysisIds, { kind: 'maps', place: folder }, () =>
      whileKept(() => write({ folder, overwrite })),
    );
    return `${counted(written.length, 'file')} in ${folder}`;
  }

  return {
    'comparison.run': (asked, request) =>
      whileKept(() => jobWorker.deliver('compare', comparisonInput(asked), request)),

    'comparison.save'(asked, request) {
      const input = comparisonInput(asked);
      const { name } = input.results[0].series.header;
      if (asked.savedAs === 'pdf')
        return savePdf(input.results, `${name}_comparison`, request, () =>
          jobWorker.run('comparisonReport', input, request),
        );
      return saveFiles(input.results, comparisonDescriptionName(name), (target) =>
        jobWorker.run('saveComparison', { ...input, target: { ...target, name } }, request),
      );
    },

    'group.readParticipants': ({ token }) => readParticipants(files.pathOf(token)),

    'group.run': (asked, request) =>
      whileKept(() => jobWorker.run('analyseGroup', groupInput(asked), request)),

    'group.save'(asked, request) {
      const input = groupInput(asked);
      if (asked.savedAs === 'pdf')
        return savePdf(input.results, 'group_report', request, () =>
          jobWorker.run('groupReport', input, request),
        );
      return saveFiles(input.results, GROUP_DESCRIPTION, (target) =>
        jobWorker.run('saveGroup', { ...input, target }, request),
      );
    },
  };
}

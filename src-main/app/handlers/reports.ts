import { outputName } from '#main/formats/series-name';
import { REPORT_FILES } from '#main/library/file-names';
import { historyOf } from '#main/library/history';
import type { reportCalls } from '#shared/contract/ipc/reports';
import type { Context, Handlers } from '../context';
import { pdfOf } from '../pdf';
import { saveRecorded } from '../save-from-results';
import { signOff } from '../sign-off';

export function reportHandlers(context: Context): Handlers<typeof reportCalls> {
  const { library, jobWorker } = context;
  const { reports } = library;
  return {
    'reading.saveImpression': ({ seriesId, text }) => reports.saveImpression(seriesId, text),
    'reading.keyImages': ({ analysisId }) => reports.keyImages(analysisId),
    'reading.addKeyImage': ({ analysisId, ...image }) => reports.addKeyImage(analysisId, image),
    'reading.removeKeyImage': ({ analysisId, keyImageId }) => reports.removeKeyImage(analysisId, keyImageId),

    'reports.list': ({ seriesId }) => reports.signed(seriesId),
    'reports.readers': () => reports.readers(),

    'reports.sign': (order, request) =>
      library.folders.whileKept(() =>
        signOff(library, order, {
          signal: request.signal,
          render: (saved) => jobWorker.run('report', saved, request),
          print(html) {
            request.onProgress('Printing the report', 0.5);
            return pdfOf(html);
          },
          write: (signing) => jobWorker.run('writeSignedReport', signing, request),
        }),
      ),

    async 'reports.saveFile'({ reportId, format }) {
      const report = reports.read(reportId);
      const content = await reports.file(reportId, REPORT_FILES[format]);
      // The file itself cannot say so, since it never changes.
      const isSuperseded = reports.signed(report.seriesId)[0].id !== reportId;
      const scanName = outputName(library.series.stored(report.seriesId).header);
      const name = `${scanName}_report_version-${report.version}${isSuperseded ? '_superseded' : ''}`;
      return saveRecorded(
        context,
        name,
        { name: format.toUpperCase(), extensions: [format] },
        () => content,
        (place, write) =>
          library.departures.recordOfReport(
            report,
            { kind: 'report', place, description: `Signed report, version ${report.version}` },
            write,
          ),
      );
    },

    'history.list'({ seriesId }) {
      const { studyKey } = library.series.summary(seriesId);
      const entries = library.series.ofStudy(studyKey).flatMap(({ id, description }) =>
        historyOf(library.db, id).map((entry) => ({
          ...entry,
          otherSeries: id === seriesId ? null : description,
        })),
      );
      return entries.sort((a, b) => Date.parse(a.at) - Date.parse(b.at)).reverse();
    },
  };
}

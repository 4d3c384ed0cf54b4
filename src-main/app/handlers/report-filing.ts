// A signed report on its way to an archive, or to a folder as DICOM.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DOCUMENT_STORAGE, SYNTAX } from '#main/formats/dicom/uids';
import { writeTogether } from '#main/formats/files/atomic-file';
import type { Leaving } from '#main/library/departures';
import { REPORT_FILES } from '#main/library/file-names';
import { refuseSuperseded } from '#main/library/reports';
import type { ExportedSeries } from '#main/library/sends';
import type { filingCalls } from '#shared/contract/ipc/reports';
import type { Outgoing } from '#shared/contract/pacs';
import { InputError } from '#shared/contract/problem';
import type { SignedReport } from '#shared/contract/reading';
import type { Context, Handlers, Request } from '../context';
import { savedResult } from '../saved-result';
import type { SendQueue } from '../send-queue';
import { unusedFolder } from './dicom-export';

type Written = Pick<ExportedSeries, 'instances' | 'patient'>;

/** What is about to leave, and how it is written into a folder. */
interface Filing {
  title: string;
  record: Pick<Leaving, 'seriesNumber' | 'description'>;
  write(folder: string): Promise<Written>;
}

export function filingHandlers(
  { library, files, jobWorker }: Context,
  queue: SendQueue,
): Handlers<typeof filingCalls> {
  function standingReport(reportId: string): SignedReport {
    const report = library.reports.read(reportId);
    refuseSuperseded(library.db, report);
    return report;
  }

  function asSigned({ id, version, title, patient, pdf, values }: SignedReport): Filing {
    const documents = [
      { name: REPORT_FILES.pdfAsDicom, sopClassUid: DOCUMENT_STORAGE.encapsulatedPdf, reference: pdf },
      { name: REPORT_FILES.values, sopClassUid: DOCUMENT_STORAGE.comprehensiveSr, reference: values },
    ];
    async function write(folder: string): Promise<Written> {
      const instances: Outgoing[] = [];
      await writeTogether({}, async (stage) => {
        for (const { name, sopClassUid, reference } of documents) {
          if (!reference) continue;
          const path = join(folder, name);
          await writeFile(await stage(path), await library.reports.file(id, name));
          instances.push({
            path,
            sopClassUid,
            sopInstanceUid: reference.sopInstanceUid,
            syntax: SYNTAX.explicit,
          });
        }
      });
      return { instances, patient };
    }
    const description = `Signed report, version ${version}`;
    return {
      title: `${description}: ${title}`,
      record: { seriesNumber: pdf.seriesNumber, description },
      write,
    };
  }

  function deidentified(report: SignedReport, pseudonym: string, request: Request): Filing {
    const { seriesId, analysisId } = report;
    if (!report.values)
      throw new InputError('This result has no regional values, and its PDF cannot be de-identified.');
    const { patient, checksums } = library.series.read(seriesId);
    const number = library.departures.nextSeriesNumber(seriesId);
    const task = {
      saved: savedResult(library, analysisId),
      series: library.series.stored(seriesId),
      checksums,
      identity: null,
      pseudonym,
      knownAs: [patient, report.patient, library.sends.identity(seriesId)],
      label: { number, description: '' },
    };
    return {
      title: 'Regional values, de-identified',
      record: {
        seriesNumber: number,
        description: `Regional values, de-identified${pseudonym && ` as ${pseudonym}`}`,
      },
      write: (folder) =>
        library.folders.whileKept(() => jobWorker.run('exportValues', { ...task, folder }, request)),
    };
  }

  const filingOf = (report: SignedReport, pseudonym: string | null, request: Request) =>
    pseudonym === null ? asSigned(report) : deidentified(report, pseudonym, request);

  return {
    async 'reports.saveDicom'({ reportId, pseudonym }, request) {
      const report = standingReport(reportId);
      const [parent] = await files.choose('folder', 'Choose where to save the report');
      if (!parent) return null;
      const { record, write } = filingOf(report, pseudonym, request);
      const folder = unusedFolder(
        parent,
        pseudonym === null ? `Report version ${report.version}` : 'Regional values',
      );
      await library.departures.recordOfReport(
        report,
        { ...record, kind: 'dicom-folder', place: folder },
        () => write(folder),
      );
      return folder;
    },

    async 'reports.send'({ reportId, pseudonym, destinationId }, request) {
      const report = standingReport(reportId);
      const target = queue.targetOf(destinationId);
      const { title, record, write } = filingOf(report, pseudonym, request);
      async function writeForQueue(folder: string): Promise<ExportedSeries> {
        const written = await write(folder);
        request.signal.throwIfAborted();
        return { ...written, title, spare: null };
      }
      const leaving = { ...record, kind: 'archive' as const, place: target.destinationName };
      queue.start(
        await library.departures.recordOfReport(report, leaving, () =>
          library.sends.add(report.seriesId, target, writeForQueue),
        ),
      );
    },
  };
}

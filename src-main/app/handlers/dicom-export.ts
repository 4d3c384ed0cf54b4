import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Leaving } from '#main/library/departures';
import { FORM_NAMES } from '#shared/contract/dicom';
import type { ExportOrder, pacsCalls } from '#shared/contract/ipc/pacs';
import { STATUS_MEASURE } from '#shared/contract/ipc/records';
import { InputError } from '#shared/contract/problem';
import type { Context, Handlers, Request } from '../context';
import { measuredRegions } from '../saved-result';
import type { SendQueue } from '../send-queue';

function titleOf({ map, description }: ExportOrder): string {
  const subject = map ? `${map.key.measureId} ${map.key.methodId.toUpperCase()}` : 'Regions';
  return `${description || subject}, ${FORM_NAMES[map?.form ?? 'seg']}`;
}

/** A folder with only the hidden leftovers of a killed export is used again, which clears them away. */
const holdsFiles = (folder: string) =>
  existsSync(folder) && readdirSync(folder).some((name) => !name.startsWith('.'));

/** Each export gets a folder of its own, so that nothing is ever replaced. */
export function unusedFolder(parent: string, title: string): string {
  const stem = join(parent, title.replace(/[^\p{L}\p{N}-]+/gu, '_'));
  let folder = stem;
  for (let number = 2; holdsFiles(folder); number++) folder = `${stem}_${number}`;
  return folder;
}

export function dicomExportHandlers(
  { library, files, jobWorker }: Context,
  queue: SendQueue,
): Pick<Handlers<typeof pacsCalls>, 'dicom.identity' | 'dicom.save' | 'dicom.send'> {
  async function write(order: ExportOrder, number: number, folder: string, request: Request) {
    const { seriesId, identity, pseudonym, description, map, outlinesOf } = order;
    const { patient, patientKey, checksums, protocol } = library.series.read(seriesId);
    const series = library.series.stored(seriesId);
    // Where the files name nobody, the library holds what the user typed.
    const knownAs = [patient, library.sends.identity(seriesId)];
    const target = {
      series,
      checksums,
      identity,
      pseudonym,
      knownAs,
      label: { number, description },
      folder,
    };
    if (identity) library.sends.saveIdentity(seriesId, identity);
    if (!map) {
      const regions = outlinesOf
        ? await measuredRegions(library, seriesId, outlinesOf)
        : library.regions.list(seriesId);
      return jobWorker.run('exportRegions', { ...target, regions }, request);
    }

    const { key, base } = map;
    const analysis = library.analyses.stored(key.analysisId);
    const anatomyId = 'anatomyId' in base ? base.anatomyId : null;
    if (
      analysis.seriesId !== seriesId ||
      (anatomyId && library.series.summary(anatomyId).patientKey !== patientKey)
    ) {
      throw new InputError('The map and the images beneath it are not of one patient.');
    }
    const measures = analysis.methods.find(({ methodId }) => methodId === key.methodId)?.measures;
    const measure = measures?.find(({ id }) => id === key.measureId) ?? STATUS_MEASURE;
    const anatomy = anatomyId
      ? { series: library.series.stored(anatomyId), checksums: library.series.read(anatomyId).checksums }
      : null;
    const task = {
      ...target,
      ...map,
      analysis,
      measure,
      corrections: protocol.edits.corrections,
      anatomy,
    };
    return library.folders.whileKept(() => jobWorker.run('exportMap', task, request));
  }

  /** Gives the export its series number, keeps its result, and records where it goes. */
  function depart<T>(order: ExportOrder, leaving: Leaving, leave: (seriesNumber: number) => Promise<T>) {
    const { seriesId, identity, pseudonym, map, outlinesOf } = order;
    const analysisId = map?.key.analysisId ?? outlinesOf;
    const seriesNumber = library.departures.nextSeriesNumber(seriesId, identity?.studyInstanceUid);
    const deidentified = pseudonym ? `De-identified as ${pseudonym}` : 'De-identified';
    const description = pseudonym === null ? order.description : deidentified;
    const record = { ...leaving, seriesNumber, description };
    return analysisId
      ? library.departures.record([analysisId], record, () => leave(seriesNumber))
      : library.departures.recordOfScan(seriesId, 'regions', record, () => leave(seriesNumber));
  }

  return {
    'dicom.identity': ({ seriesId }) => library.sends.identity(seriesId),

    async 'dicom.save'({ order }, request) {
      const [parent] = await files.choose('folder', 'Choose where to save the DICOM series');
      if (!parent) return null;
      const folder = unusedFolder(parent, titleOf(order));
      const { remark } = await depart(order, { kind: 'dicom-folder', place: folder }, (number) =>
        write(order, number, folder, request),
      );
      return { folder, remark };
    },

    async 'dicom.send'({ order, destinationId }, request) {
      const target = queue.targetOf(destinationId);
      let remark = '';
      const writeForQueue = async (number: number, folder: string) => {
        const main = await write(order, number, folder, request);
        const asPet =
          order.map?.form === 'pmap' ? { ...order, map: { ...order.map, form: 'pet' as const } } : null;
        // Only one of the two forms is ever stored, so they share the number.
        const spare = asPet && { title: titleOf(asPet), ...(await write(asPet, number, folder, request)) };
        request.signal.throwIfAborted();
        remark = main.remark;
        return { ...main, title: titleOf(order), spare };
      };
      const id = await depart(order, { kind: 'archive', place: target.destinationName }, (number) =>
        library.sends.add(order.seriesId, target, (folder) => writeForQueue(number, folder)),
      );
      queue.start(id);
      return { remark };
    },
  };
}

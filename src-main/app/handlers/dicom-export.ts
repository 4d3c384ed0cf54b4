import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { FORM_NAMES } from '#shared/contract/dicom';
import type { ExportOrder, pacsCalls } from '#shared/contract/ipc/pacs';
import { STATUS_MEASURE } from '#shared/contract/ipc/records';
import { InputError } from '#shared/contract/problem';
import type { Context, Handlers, Request } from '../context';
import type { SendQueue } from '../send-queue';

const titleOf = ({ map }: ExportOrder) =>
  map
    ? `${map.key.measureId} ${map.key.methodId.toUpperCase()}, ${FORM_NAMES[map.form]}`
    : `Regions, ${FORM_NAMES.seg}`;

/** A folder with only the hidden leftovers of a killed export is used again, which clears them away. */
const holdsFiles = (folder: string) =>
  existsSync(folder) && readdirSync(folder).some((name) => !name.startsWith('.'));

/** Each export gets a folder of its own, so that nothing is ever replaced. */
function unusedFolder(parent: string, title: string): string {
  const stem = join(parent, title.replace(/[^\w-]+/g, '_'));
  let folder = stem;
  for (let number = 2; holdsFiles(folder); number++) folder = `${stem}_${number}`;
  return folder;
}

export function dicomExportHandlers(
  { library, files, jobWorker }: Context,
  queue: SendQueue,
): Pick<Handlers<typeof pacsCalls>, 'dicom.identity' | 'dicom.save' | 'dicom.send'> {
  function write({ seriesId, identity, map }: ExportOrder, folder: string, request: Request) {
    const target = { series: library.series.stored(seriesId), identity, folder };
    if (identity) library.sends.saveIdentity(seriesId, identity);
    if (!map)
      return jobWorker.run('exportRegions', { ...target, regions: library.regions.list(seriesId) }, request);

    const { key, base } = map;
    const analysis = library.analyses.stored(key.analysisId);
    const { patientKey, checksums, protocol } = library.series.read(seriesId);
    const anatomyId = 'anatomyId' in base ? base.anatomyId : null;
    if (
      analysis.seriesId !== seriesId ||
      (anatomyId && library.series.summary(anatomyId).patientKey !== patientKey)
    ) {
      throw new InputError('The map and the images beneath it are not of one patient.');
    }
    const measures = analysis.methods.find(({ methodId }) => methodId === key.methodId)?.measures;
    const measure = measures?.find(({ id }) => id === key.measureId) ?? STATUS_MEASURE;
    const anatomy = anatomyId ? library.series.stored(anatomyId) : null;
    const task = {
      ...target,
      ...map,
      analysis,
      measure,
      checksums,
      corrections: protocol.corrections,
      anatomy,
    };
    return library.folders.whileKept(() => jobWorker.run('exportMap', task, request));
  }

  return {
    'dicom.identity': ({ seriesId }) => library.sends.identity(seriesId),

    async 'dicom.save'({ order }, request) {
      const [parent] = await files.choose('folder', 'Choose where to save the DICOM series');
      if (!parent) return null;
      const folder = unusedFolder(parent, titleOf(order));
      return { folder, remark: (await write(order, folder, request)).remark };
    },

    async 'dicom.send'({ order, destinationId }, request) {
      let remark = '';
      const id = await library.sends.add(order.seriesId, queue.targetOf(destinationId), async (folder) => {
        const main = await write(order, folder, request);
        const asPet =
          order.map?.form === 'pmap' ? { ...order, map: { ...order.map, form: 'pet' as const } } : null;
        const spare = asPet && { title: titleOf(asPet), ...(await write(asPet, folder, request)) };
        request.signal.throwIfAborted();
        remark = main.remark;
        return { ...main, title: titleOf(order), spare };
      });
      queue.start(id);
      return { remark };
    },
  };
}

import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { modelEntity } from '#main/analysis/outputs/sidecars';
import type { outputCalls } from '#shared/contract/ipc/outputs';
import { counted } from '#shared/format';
import type { Context, Handlers } from '../context';
import { pdfOf } from '../pdf';

export function outputHandlers({ library, files, jobWorker }: Context): Handlers<typeof outputCalls> {
  function saved(analysisId: string) {
    const analysis = library.analyses.stored(analysisId);
    const { header, patient, checksums } = library.series.read(analysis.seriesId);
    // The library's patient is the one that the user typed, where the files name nobody.
    return {
      analysis,
      checksums,
      series: { ...library.series.stored(analysis.seriesId), header: { ...header, patient } },
    };
  }

  return {
    async 'outputs.saveMaps'({ analysisId }, request) {
      const input = saved(analysisId);
      const [folder] = await files.choose('folder', 'Choose a folder for the maps');
      if (!folder) return null;
      const prefixes = input.analysis.protocol.methods.map(
        (id) => `${input.series.header.name}_${modelEntity(id)}_`,
      );
      const existing = (await readdir(folder)).filter((name) =>
        prefixes.some((prefix) => name.startsWith(prefix)),
      );
      const overwrite = existing.length > 0;
      if (overwrite && !(await files.confirmReplacing(existing.map((name) => join(folder, name)))))
        return null;
      const written = await library.folders.whileKept(() =>
        jobWorker.run('saveMaps', { ...input, folder, overwrite }, request),
      );
      return `${counted(written.length, 'file')} in ${folder}`;
    },

    'outputs.saveReport'({ analysisId, format }, request) {
      const input = saved(analysisId);
      const name = `${input.series.header.name}_${modelEntity(input.analysis.protocol.methods[0])}_report`;
      return files.save(name, { name: format.toUpperCase(), extensions: [format] }, async () => {
        request.onProgress('Writing the report', 0);
        const html = await library.folders.whileKept(() => jobWorker.run('report', input, request));
        const content = format === 'pdf' ? await pdfOf(html) : html;
        request.signal.throwIfAborted();
        return content;
      });
    },
  };
}

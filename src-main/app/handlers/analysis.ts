import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { companionOf } from '#main/formats/bids';
import { readRegionSnapshot } from '#main/library/map-files';
import { withoutGroups } from '#shared/atlas/names';
import type { analysisCalls } from '#shared/contract/ipc/analysis';
import { NO_ATTACHMENTS, type MapKey } from '#shared/contract/ipc/records';
import { transaxialGrid } from '#shared/imaging/orientation';
import { listed } from '#shared/text/format';
import type { Context, Handlers } from '../context';
import { fitStored } from '../fit-stored';
import { measuredRegions, outdatedNoteOf, presentRegionsOf } from '../saved-result';
import { drawnRegions, fitInput } from '../scan-inputs';

export function analysisHandlers(context: Context): Handlers<typeof analysisCalls> {
  const { library, files, seriesWorker, jobWorker, fitQueue } = context;

  const corrected = (seriesId: string) => ({
    series: library.series.stored(seriesId),
    corrections: library.series.protocol(seriesId).edits.corrections,
  });

  function storedMap({ analysisId, ...map }: MapKey) {
    const analysis = library.analyses.stored(analysisId);
    return { ...map, analysis, series: library.series.stored(analysis.seriesId) };
  }

  /** A result that still stands shows its regions under their present names. */
  function withRegions(key: MapKey) {
    const map = storedMap(key);
    const note = outdatedNoteOf(library, key.analysisId);
    return { ...map, presentRegions: presentRegionsOf(library, map.analysis.seriesId, note) };
  }

  return {
    'series.readFrames': ({ seriesId, frameIndices, motion }, request) =>
      library.series.summary(seriesId).kind === 'anatomy'
        ? seriesWorker.deliver('readAnatomy', library.series.stored(seriesId), request)
        : seriesWorker.deliver('readFrames', { ...corrected(seriesId), frameIndices, motion }, request),

    'series.readPlanes': ({ seriesId, ...place }, request) =>
      seriesWorker.deliver('readPlanes', { ...corrected(seriesId), ...place }, request),

    async 'series.attach'({ seriesId, kind, tokens }, request) {
      const { header } = library.series.stored(seriesId);
      const paths = tokens.map((token) => files.pathOf(token));
      const read = paths.length
        ? await seriesWorker.run('readAttachment', { header, kind, paths }, request)
        : { [kind]: NO_ATTACHMENTS[kind] };
      const added = read.blood?.map(({ name }) => name) ?? [];
      if (added.length)
        read.blood?.unshift(
          ...library.series.attachments(seriesId).blood.filter(({ name }) => !added.includes(name)),
        );
      return {
        attachments: library.series.attach(seriesId, read),
        inputsDigest: library.regions.inputsDigest(seriesId),
      };
    },

    async 'regions.saveFile'({ seriesId, analysisId }, request) {
      const { header } = library.series.stored(seriesId);
      const drawn = analysisId
        ? await measuredRegions(library, seriesId, analysisId)
        : drawnRegions(library, seriesId);
      const path = await files.chooseTarget(`${header.name}${analysisId ? '_desc-fitted' : ''}_dseg.nii.gz`, [
        { name: 'NIfTI', extensions: ['nii.gz', 'nii'] },
      ]);
      if (!path) return null;
      // The dialog has asked about the image, but knows nothing of the table of names beside it.
      const names = companionOf(path, '.tsv');
      if (existsSync(names) && !(await files.confirmReplacing([names]))) return null;
      const regions = withoutGroups(drawn, transaxialGrid(header.grid));
      await library.departures.record(
        analysisId ? [analysisId] : [],
        { kind: 'maps', place: path, description: 'Fitted outlines' },
        () => jobWorker.run('writeRegions', { header, regions, path, overwrite: true }, request),
      );
      const leftOut = drawn.filter((region) => !regions.includes(region)).map(({ name }) => name);
      return leftOut.length
        ? `${basename(path)}, without the overlapping groups: ${listed(leftOut)}`
        : basename(path);
    },

    async 'analysis.fit'({ firstSlices, preview, ...settings }, request) {
      const order = { ...settings, preview: { ...preview, firstSlices } };
      const record = await fitStored(library, seriesWorker, order, request);
      fitQueue.forgetFailure(order.seriesId);
      return record;
    },

    'analysis.curve'({ seriesId, result, ...sets }, request) {
      const analysis = result && library.analyses.stored(result.analysisId);
      const { corrections } = (analysis?.protocol ?? library.series.protocol(seriesId)).edits;
      const series = library.series.stored(analysis?.seriesId ?? seriesId);
      return seriesWorker.run(
        'readCurve',
        { ...sets, series, corrections, result: analysis && { ...result, analysis } },
        request,
      );
    },

    'analysis.plasma': ({ seriesId, protocol }, request) =>
      seriesWorker.run('plasmaChain', fitInput(library, seriesId, protocol), request),

    'analysis.advise': ({ seriesId, protocol }, request) =>
      seriesWorker.run('advise', fitInput(library, seriesId, protocol), request),
    'simulation.run': (input, request) => jobWorker.run('simulate', input, request),

    'results.readMap': (key, request) => seriesWorker.deliver('readMap', storedMap(key), request),
    'results.regions': ({ analysisId }) => readRegionSnapshot(library.analyses.stored(analysisId)),
    'results.table': (key, request) => seriesWorker.run('regionalTable', withRegions(key), request),
    'results.agreement': (key, request) => seriesWorker.run('agreement', withRegions(key), request),
  };
}

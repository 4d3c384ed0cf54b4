import { importRuleFor } from '#main/formats/presets';
import { applyCorrections } from '#shared/acquisition/timing';
import type { fitQueueCalls } from '#shared/contract/ipc/fit-queue';
import { withoutEdits } from '#shared/contract/protocol';
import type { Context, Handlers } from '../context';

export function fitQueueHandlers({ library, presets, fitQueue }: Context): Handlers<typeof fitQueueCalls> {
  return {
    'fitQueue.list': () => fitQueue.list(),
    'fitQueue.add': ({ seriesIds, protocolName, protocol }) =>
      fitQueue.add(seriesIds, protocolName, withoutEdits(protocol)),
    'fitQueue.addImported'({ seriesIds }) {
      for (const seriesId of presets.onImport.length ? seriesIds : []) {
        const { acquisition, frameCount } = library.series.stored(seriesId).header;
        const { corrections } = library.series.protocol(seriesId).edits;
        const rule = importRuleFor(presets, applyCorrections(acquisition, corrections), frameCount);
        if (rule) fitQueue.add([seriesId], rule.protocol, presets.protocols[rule.protocol]);
      }
    },
    'fitQueue.cancel': ({ seriesIds }) => fitQueue.cancel(seriesIds),
    'fitQueue.retry': ({ seriesIds }) => fitQueue.retry(seriesIds),
    'fitQueue.remove': ({ seriesIds }) => fitQueue.remove(seriesIds),
  };
}

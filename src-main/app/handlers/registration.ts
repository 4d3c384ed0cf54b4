import { isLeftBehind, type registrationCalls } from '#shared/contract/ipc/registration';
import { InputError } from '#shared/contract/problem';
import { refuseOtherPatient } from '#shared/trust/registration-findings';
import { keyOf } from '#main/analysis/prepare/voxel-reader';
import { bring, bringAtlas, bringFromScan, transformOf, withNewId } from '../bring-regions';
import type { Context, Handlers } from '../context';
import { asLaidAmong, fitInput, registeredAnatomies, reliedOnBatches, scanInput } from '../scan-inputs';
import type { RegisteredAnatomy } from '../tasks/registration';

export function registrationHandlers(context: Context): Handlers<typeof registrationCalls> {
  const { library, files, seriesWorker } = context;

  function registeredAnatomy(seriesId: string, anatomyId: string): RegisteredAnatomy {
    const anatomy = registeredAnatomies(library, seriesId).find(
      ({ alignment }) => alignment.from.id === anatomyId,
    );
    if (!anatomy) throw new InputError('Register the anatomical image first, under Display.');
    return anatomy;
  }

  function refuseOthersSeries(seriesId: string, otherId: string): void {
    const [ofScan, ofOther] = [seriesId, otherId].map((id) => library.series.summary(id).patientKey);
    refuseOtherPatient(ofScan, ofOther, 'That series');
  }

  return {
    'anatomy.register'({ seriesId, start, isNudged }, request) {
      refuseOthersSeries(seriesId, start.from.id);
      const scan = scanInput(library, seriesId);
      const anatomy = library.series.stored(start.from.id);
      return seriesWorker.run('registerAnatomy', { scan, anatomy, start, isNudged }, request);
    },

    async 'series.motion'({ seriesId, protocol }, request) {
      const motion = await seriesWorker.run('measureMotion', fitInput(library, seriesId, protocol), request);
      if (motion) library.series.noteMotionMeasured(seriesId);
      return motion;
    },

    async 'regions.follow'({ seriesId, anatomyId }, request) {
      const anatomy = registeredAnatomy(seriesId, anatomyId);
      const via = transformOf(anatomy.alignment);
      const batches = reliedOnBatches(library, seriesId).filter((batch) => isLeftBehind(batch, [via]));
      if (!batches.length) return null;
      const series = library.series.stored(seriesId);
      const regions = library.regions.list(seriesId).filter(({ voxels }) => voxels.length);
      const { moved, groups, lacksLabels } = await seriesWorker.run(
        'followAnatomy',
        { series, anatomy, batches, regions },
        request,
      );
      const brought = batches.map((batch, at) => {
        const registrations = batch.registrations.map((record) =>
          record.kind === 'anatomy' ? anatomy.alignment.record : record,
        );
        const uneditedIds = asLaidAmong(regions, [batch]).map(({ id }) => id);
        const laidDigests = moved[at]
          .filter(({ id }) => uneditedIds.includes(id))
          .map(({ voxels }) => keyOf(voxels));
        return bring(library, seriesId, moved[at].map(withNewId), {
          ...batch,
          via,
          registrations,
          laidDigests,
        });
      });
      return {
        regions: [...groups.map(withNewId), ...brought.flatMap((batch) => batch.regions)],
        origins: brought.at(-1)!.origins,
        lacksLabels,
        replacedIds: [...groups.map(({ id }) => id), ...batches.flatMap(({ regionIds }) => regionIds)],
      };
    },

    'regions.fromAtlas': (order, request) => bringAtlas(library, seriesWorker, order, request),

    'atlas.cortex': (_input, request) => seriesWorker.deliver('cortexSurfaces', undefined, request),

    'regions.fromScan'(order, request) {
      refuseOthersSeries(order.seriesId, order.otherId);
      return bringFromScan(library, seriesWorker, order, request);
    },

    'regions.startingPlace'({ seriesId, otherId }, request) {
      if (otherId) refuseOthersSeries(seriesId, otherId);
      const other = otherId ? scanInput(library, otherId) : null;
      return seriesWorker.run('startingPlace', { scan: scanInput(library, seriesId), other }, request);
    },

    async 'regions.readFile'({ seriesId, token, anatomyId, isVouchedFor }, request) {
      const series = library.series.stored(seriesId);
      const path = files.pathOf(token);
      const batch = { source: 'file', needsCheck: !isVouchedFor } as const;
      if (!anatomyId) {
        const regions = await seriesWorker.run('readRegions', { header: series.header, path }, request);
        return bring(library, seriesId, regions.map(withNewId), { ...batch, registrations: [] });
      }
      const anatomy = registeredAnatomy(seriesId, anatomyId);
      const { regions, labelsCopy } = await seriesWorker.run(
        'readRegionsOnAnatomy',
        { series, path, anatomy },
        request,
      );
      return bring(library, seriesId, regions.map(withNewId), {
        ...batch,
        registrations: [anatomy.alignment.record],
        via: transformOf(anatomy.alignment),
        labelsCopy,
      });
    },
  };
}

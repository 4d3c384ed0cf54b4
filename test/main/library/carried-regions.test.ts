// Regions that are carried to a later scan. The registration is stood in for: it moves them by one voxel.
import { expect, test } from 'vitest';
import { keyOf } from '#main/analysis/prepare/voxel-reader';
import { appendRegions, bring, bringFromScan, withNewId } from '#main/app/bring-regions';
import { fitInput } from '#main/app/scan-inputs';
import { analysisTasks, inputsOf } from '#main/app/tasks/analysis';
import { atlasRouteOf } from '#shared/contract/registration';
import { parseProtocol } from '#shared/contract/stored/protocol';
import { IDENTITY } from '#shared/imaging/space';
import { REFERENCE_REGIONS } from '#shared/simulation/phantom/tissues';
import { scratchFolders } from '#test/support/files';
import { fit, importScan, job, review, using, writeTinyScan } from '#test/support/small-library';

const scratch = scratchFolders();
const CORRECTED = { reference: REFERENCE_REGIONS, methods: ['mrtm'], motion: 'off', pvc: 'gtm', psfMm: 5 };
const good = (kind) => ({ kind, verdict: 'good', score: 1, faults: [] });
const namesOf = (regions) => regions.map(({ name }) => name);

const worker = {
  run: async (_task, { scan, other }) => ({
    regions: other.regions.map((region) => ({
      ...region,
      voxels: region.voxels.map((number, at) => (at % 2 ? number : number + 20)),
    })),
    transform: {
      from: { kind: 'scan', id: other.seriesId },
      to: { kind: 'scan', id: scan.seriesId },
      affine: IDENTITY,
    },
    record: good('other-scan'),
  }),
};

/** Three scans of a patient. The first has the phantom's regions as from `source`, and each later one those before it. */
async function carriedTwice(library, source) {
  const { pet, labels } = await writeTinyScan(scratch());
  const inspected = await review(pet);
  const ids = [];
  while (ids.length < 3) ids.push(await importScan(library, pet, inspected, 'A'));
  const append = (seriesId, regions) => appendRegions(library, seriesId, regions, () => true);

  const laid = await analysisTasks.readRegions({ header: inspected.header, path: labels });
  const ofAtlas = source === 'atlas' && {
    registrations: [good('atlas-on-scan')],
    laidDigests: laid.filter(({ name }) => name !== 'Left-Putamen').map(({ voxels }) => keyOf(voxels)),
  };
  const batch = { source, registrations: [], needsCheck: false, ...ofAtlas };
  append(ids[0], bring(library, ids[0], laid.map(withNewId), batch).regions);
  append(ids[0], [withNewId({ name: 'drawn', label: null, voxels: laid[0].voxels })]);
  for (const [otherId, seriesId] of [ids.slice(0, 2), ids.slice(1)])
    append(seriesId, (await bringFromScan(library, worker, { seriesId, otherId }, job)).regions);
  return { seriesId: ids[2], laid };
}

test('the atlas’s regions stay the atlas’s, with its warnings, and edited ones stay edited', () =>
  using(scratch(), async (library) => {
    const { seriesId, laid } = await carriedTwice(library, 'atlas');
    const inputs = inputsOf(fitInput(library, seriesId, parseProtocol(CORRECTED)));
    expect(namesOf(inputs.fromAtlas)).toEqual(namesOf(laid));
    expect(namesOf(inputs.editedFromAtlas)).toEqual(['Left-Putamen']);
    expect(inputs.hasOwnLabels).toBe(false);

    const { plan } = await fit(library, seriesId, { protocol: CORRECTED });
    expect(plan.problems.map(({ code }) => code)).toContain('pvc-atlas-outlines');
    // Only an atlas that was laid without a T1 image has this one marked.
    expect(namesOf(plan.regionCurves.filter(({ isUnreliable }) => isUnreliable))).toContain('Brain-Stem');
  }));

test('the user’s own labels stay their own', () =>
  using(scratch(), async (library) => {
    const { seriesId } = await carriedTwice(library, 'file');
    const inputs = inputsOf(fitInput(library, seriesId, parseProtocol(CORRECTED)));
    expect(inputs).toMatchObject({ fromAtlas: [], hasOwnLabels: true });
  }));

test('the atlas’s route is that of the structures, whatever else was laid before or since', () =>
  using(scratch(), async (library) => {
    const { seriesId, laid } = await carriedTwice(library, 'atlas');
    const routeWith = (records) =>
      atlasRouteOf(fitInput(library, seriesId, parseProtocol(CORRECTED), records).registrations);
    const byT1 = { source: 'atlas', registrations: [good('atlas-on-anatomy')], needsCheck: false };
    const lay = (regions, more) =>
      bring(library, seriesId, regions.map(withNewId), { ...byT1, ...more }).regions;
    const carried = library.regions.list(seriesId);

    const group = lay([{ ...laid[0], name: 'pons', label: null }], { group: 'pons' });
    expect(routeWith([...carried, ...group])).toBe('atlas-on-scan');
    // A drawn region keeps the carried batch in use after its structures have been replaced.
    const drawn = carried.filter(({ name }) => name === 'drawn');
    expect(routeWith([...drawn, ...lay(laid)])).toBe('atlas-on-anatomy');
  }));

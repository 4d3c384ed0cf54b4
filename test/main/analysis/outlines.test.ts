// The atlas's outlines are fitted to the scan before a correction. Here the "atlas" is a phantom's labels, made wrong.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { keyOf } from '#main/analysis/prepare/voxel-reader';
import { resultTasks } from '#main/app/tasks/results';
import { writePhantom } from '#main/formats/phantom-files';
import { asFitted } from '#shared/contract/scan';
import { voxelCount } from '#shared/imaging/grid';
import { countVoxels, setsFromLabels, unionOfSets, withoutVoxels } from '#shared/imaging/voxel-set';
import { fitRegions } from '#shared/kinetics/regional/standard-errors';
import { Random } from '#shared/numerics/random';
import { product, sum } from '#shared/numerics/vectors';
import { Phantom } from '#shared/simulation/phantom/phantom';
import { REFERENCE_REGIONS } from '#shared/simulation/phantom/tissues';
import { scratchFolders } from '#test/support/files';
import { readTsv } from '#test/support/fitting';
import { loadNifti } from '#test/support/nifti';
import { analysers, protocolFor } from '#test/support/phantom-study';
import * as small from '#test/support/small-library';

const open = analysers();
const scratch = scratchFolders();
const NUCLEI = [10, 11, 12, 49, 50, 51];
const PROTOCOL = { methods: ['srtm'], motion: 'off', pvc: 'gtm', psfMm: 5 };
const WITH_T1 = [{ kind: 'atlas-on-anatomy', verdict: 'good', score: 1, faults: [] }];

const phantomOf = (options = {}) =>
  new Phantom({
    size: [64, 76, 56],
    fieldOfViewMm: [154, 182, 140],
    blurMm: 5,
    noise: 0,
    tracer: 'fast',
    ...options,
  });

/** With FreeSurfer's numbers for the cortex. The nuclei lie `shift` voxels to one side. */
function atlasOf(phantom, shift = 0, { grid, values: own } = phantom.labels()) {
  const values = Uint16Array.from(own, (label) => (NUCLEI.includes(label) ? (label < 40 ? 2 : 41) : label));
  own.forEach((label, voxel) => NUCLEI.includes(label) && (values[voxel + shift] = label));
  return [...setsFromLabels({ grid, values }, grid)].map(([label, voxels]) => ({
    name: phantom.regions.find((region) => region.label === label).name,
    label: label > 100 ? 1000 * Math.floor(label / 100) + 4 + (label % 100) : label,
    voxels,
  }));
}

const named = (regions, name) => regions.find((region) => region.name === name);
const nucleiOf = (regions) => regions.filter(({ label }) => NUCLEI.includes(label));

/** The share of the nuclei's true voxels that these regions miss. */
function missedShare(phantom, regions) {
  const nuclei = nucleiOf(atlasOf(phantom));
  const missed = nuclei.map(({ name, voxels }) =>
    withoutVoxels(voxels, asFitted(named(regions, name)).voxels, phantom.grid),
  );
  return sum(missed.map(countVoxels)) / sum(nuclei.map(({ voxels }) => countVoxels(voxels)));
}

async function study(options) {
  const phantom = phantomOf(options);
  const analyser = await open(phantom, phantom.planes());
  async function correct(regions, { psfMm = 5, ...inputs } = {}, job = {}) {
    const given = { regions, fromAtlas: regions, registrations: WITH_T1, ...inputs };
    const prepared = await analyser.prepare(given, protocolFor('reference', { ...PROTOCOL, psfMm }), job);
    const total = (curve) => sum(product(curve, phantom.frames.durationMin));
    const errorIn = (name) =>
      total(named(prepared.plan.regionCurves, name).values) / total(named(phantom.regions, name).curve) - 1;
    const worstError = Math.max(...nucleiOf(phantom.regions).map(({ name }) => Math.abs(errorIn(name))));
    return { ...prepared, errorIn, worstError };
  }
  return { phantom, correct };
}

describe('nuclei that the atlas lays a voxel off', () => {
  let phantom, correct, wrong;
  beforeAll(async () => {
    ({ phantom, correct } = await study());
    wrong = atlasOf(phantom, 1);
  });

  test('go back to their place and get their true values, while the cortex and the user’s labels stay', async () => {
    const asOwnLabels = await correct(wrong, { fromAtlas: [] });
    expect(asOwnLabels.worstError).toBeGreaterThan(0.12);
    expect(asOwnLabels.regions).toEqual(wrong);
    expect(asOwnLabels.plan.hasFittedOutlines).toBeUndefined();

    const { worstError, regions, plan } = await correct(wrong);
    expect(worstError).toBeLessThan(0.04);
    expect(missedShare(phantom, regions)).toBeLessThan(missedShare(phantom, wrong) / 3);
    expect(named(regions, 'Left-Parietal-Cortex').fittedVoxels).toEqual(
      named(wrong, 'Left-Parietal-Cortex').voxels,
    );
    expect(plan.choices[0].evidence).toContain('fitted to the scan’s edges');
  });

  test('take their groups with them, but neither a region that was edited nor one that was drawn', async () => {
    const pair = ['Right-Caudate', 'Right-Putamen'];
    const unionIn = (regions) =>
      unionOfSets(
        pair.map((name) => named(regions, name).voxels),
        phantom.grid,
      );
    const group = { name: 'group', label: null, voxels: unionIn(wrong) };
    const drawn = { ...group, name: 'drawn' };
    const edited = named(wrong, 'Left-Putamen');
    const inputs = { fromAtlas: [...wrong, group], editedFromAtlas: [edited] };
    const fitted = (await correct([...wrong, group, drawn], inputs)).regions.map(asFitted);
    expect(named(fitted, 'group').voxels).toEqual(unionIn(fitted));
    expect(named(fitted, 'group').voxels).not.toEqual(group.voxels);
    expect([named(fitted, 'drawn'), named(fitted, edited.name)]).toEqual([drawn, edited]);
    // No neighbour has grown into the edited one.
    const sets = fitted.filter(({ label }) => label).map(({ voxels }) => voxels);
    expect(countVoxels(unionOfSets(sets, phantom.grid))).toBe(sum(sets.map(countVoxels)));
  });

  test('stay where the rest of the brain has no labels, and the warning says so', async () => {
    const { plan } = await correct(
      wrong.filter(({ label, name }) => label < 1000 || name.includes('Insula')),
    );
    expect(plan.hasFittedOutlines).toBeUndefined();
    expect(plan.problems.find(({ code }) => code === 'pvc-atlas-outlines').message).toContain('10% off');
  });

  test('wait for a width', () => expect(correct(wrong, { psfMm: null })).rejects.toThrow(/resolution/));

  test('are fitted with progress, and can be cancelled', async () => {
    const stop = new AbortController();
    const onProgress = (stage, fraction) => stage === 'Fitting the outlines' && fraction > 0 && stop.abort();
    await expect(correct(atlasOf(phantom, -1), {}, { signal: stop.signal, onProgress })).rejects.toThrow(
      /abort/i,
    );
  });

  test('are measured by their fitted outlines in a stored result, and found by the given ones', () =>
    small.using(join(scratch(), 'library'), async (library) => {
      const { pet } = await writePhantom(scratch(), phantom, { gzip: false });
      const seriesId = await small.importScan(library, pet, await small.review(pet), 'A');
      small.saveRegions(library, seriesId, wrong);
      const records = library.regions.list(seriesId);
      const batch = {
        source: 'atlas',
        regionIds: records.map(({ id }) => id),
        registrations: WITH_T1,
        needsCheck: false,
        laidDigests: wrong.filter(({ name }) => name !== 'Left-Caudate').map(({ voxels }) => keyOf(voxels)),
      };
      library.series.attach(seriesId, { origins: { batches: [batch] } });
      const protocol = { ...PROTOCOL, pvc: 'rbv', reference: REFERENCE_REGIONS };
      const analysis = library.analyses.stored((await small.fit(library, seriesId, { protocol })).id);
      const series = library.series.stored(seriesId);

      const putamen = named(wrong, 'Right-Putamen');
      const { statistics } = await resultTasks.regionalTable({
        series,
        analysis,
        methodId: 'srtm',
        measureId: 'DVR',
        presentRegions: wrong.map((region) => (region === putamen ? { ...region, name: 'renamed' } : region)),
      });
      const { DVR } = named(fitRegions(analysis.plan, 'srtm'), putamen.name).estimates;
      expect(Math.abs(named(statistics, 'renamed').mean / DVR - 1)).toBeLessThan(0.03);
      const result = { analysis, methodId: 'srtm', ofVoxel: false };
      const curve = await resultTasks.readCurve(
        { series, corrections: {}, voxels: putamen.voxels, reference: null, result },
        small.job,
      );
      expect(curve.review.isCorrected).toBe(true);

      const folder = scratch();
      await small.exportMaps(library, analysis.id, folder);
      const file = (ending) =>
        join(
          folder,
          readdirSync(folder).find((name) => name.endsWith(ending)),
        );
      const { values } = loadNifti(file('desc-fitted_dseg.nii.gz'));
      expect(values).toHaveLength(voxelCount(phantom.grid));
      const voxelsOf = (label) => values.filter((value) => value === label).length;
      expect(voxelsOf(putamen.label)).toBe(named(analysis.plan.regionCurves, putamen.name).voxelCount);
      // The left caudate counts as edited, so it keeps its outline.
      expect(voxelsOf(11)).toBe(countVoxels(named(wrong, 'Left-Caudate').voxels));
      expect(analysis.plan.problems.find(({ code }) => code === 'pvc-edited-outlines').message).toContain(
        ': Left-Caudate.',
      );
      expect(Number(named(readTsv(file('kinpar.tsv')), putamen.name).map_mean)).toBeCloseTo(
        named(statistics, 'renamed').mean,
        4,
      );
      expect(readFileSync(file('report.html'), 'utf8')).toContain('outlines were fitted by least squares');
    }));
});

test('the early frames show the outlines where the later ones are all noise', async () => {
  const phantom = phantomOf();
  const { startMin } = phantom.frames;
  const depth = phantom.grid.size[2];
  const isEarly = (at) => startMin[Math.floor(at / depth)] < 8;
  // So hot and uneven that a mean of all frames would hold little else.
  const random = new Random(1);
  const planes = Array.from(phantom.planes(), (plane, at) =>
    isEarly(at) ? plane.slice() : plane.map((value) => (value > 1 ? 300_000 * random.uniform() : 0)),
  );
  const wrong = atlasOf(phantom, 1);
  const given = { regions: wrong, fromAtlas: wrong, registrations: WITH_T1 };
  const { regions } = await (
    await open(phantom, planes)
  ).prepare(given, protocolFor('reference', PROTOCOL), {});
  expect(missedShare(phantom, regions)).toBeLessThan(missedShare(phantom, wrong) / 2);
});

test('outlines that are right hardly follow heavy noise', async () => {
  const { phantom, correct } = await study({ noise: 0.5 });
  const { plan, regions } = await correct(atlasOf(phantom));
  expect(plan.hasFittedOutlines).toBe(true);
  // Borders with no stiffness miss a tenth.
  expect(missedShare(phantom, regions)).toBeLessThan(0.08);
});

test('without a T1 image, a cortex that is laid too thick is thinned', async () => {
  const { phantom, correct } = await study();
  const { grid, values } = phantom.labels();
  const isCortex = (label) => label > 100;
  const thick = values.map((label, voxel) =>
    [0, 2, 41].includes(label) ? ([values[voxel - 1], values[voxel + 1]].find(isCortex) ?? label) : label,
  );
  const band = atlasOf(phantom, 0, { grid, values: thick });
  const fitWith = (kind) => correct(band, { registrations: [{ ...WITH_T1[0], kind }] });
  const [asLaid, thinned] = [await fitWith('atlas-on-anatomy'), await fitWith('atlas-on-scan')];
  const cortex = thinned.regions.filter(({ label }) => label > 1000);
  const size = sum(cortex.map(({ fittedVoxels }) => countVoxels(fittedVoxels)));
  expect(size / thick.filter(isCortex).length).toBeCloseTo(2 / 3, 1);
  // This band is thicker than the atlas's, so part of the error stays.
  const [before, after] = [asLaid, thinned].map(({ errorIn }) => Math.abs(errorIn('Left-Frontal-Cortex')));
  expect(after).toBeLessThan((2 / 3) * before);
});

test('voxels finer than those that the fit works on get their outlines too', async () => {
  const { phantom, correct } = await study({ size: [110, 76, 56] });
  const wrong = atlasOf(phantom, 2);
  expect((await correct(wrong, { fromAtlas: [] })).worstError).toBeGreaterThan(0.12);
  expect((await correct(wrong)).worstError).toBeLessThan(0.04);
});

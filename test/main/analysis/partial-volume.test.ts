import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { SlicePool } from '#main/analysis/threads/pool';
import { derivationOf, readMapRecord, titleOf } from '#main/formats/dicom/export/map-record';
import { sidecarOf } from '#main/formats/nifti/sidecar';
import { labelsOf } from '#shared/atlas/structures';
import { planText, readPlan } from '#shared/contract/stored/plan';
import { parseProtocol } from '#shared/contract/stored/protocol';
import { blur } from '#shared/imaging/gaussian';
import { voxelCount } from '#shared/imaging/grid';
import { gather, unionOfSets } from '#shared/imaging/voxel-set';
import { Status } from '#shared/kinetics/fitting/status';
import { fitRegions } from '#shared/kinetics/regional/standard-errors';
import { Random } from '#shared/numerics/random';
import { meanAndSd, medianOf } from '#shared/numerics/statistics';
import { scaled } from '#shared/numerics/vectors';
import * as study from '#test/support/blurred-study';
import { scratchFolders } from '#test/support/files';
import { parseTsv, readTsv, saveStudy } from '#test/support/fitting';
import { expectRefusal, fit, voxkin } from '#test/support/in-process';
import { analysers } from '#test/support/phantom-study';
import { worstError } from '#test/support/tracer-scan';

const { grid, scan, REGIONS, TRUE_DVR, PSF_MM } = study;
const open = analysers(3);
const scratch = scratchFolders();
const single = new SlicePool(1);
afterAll(() => single.close());

const [white, reference, , nucleus] = REGIONS;
const protocolWith = (settings) =>
  parseProtocol({ methods: ['srtm'], reference: ['reference'], motion: 'off', psfMm: PSF_MM, ...settings });

async function analyse(settings, { values = study.VALUES, pool = undefined, ...inputs } = {}) {
  const analyser = await open({ grid, acquisition: scan.acquisition }, study.planesOf(values), pool);
  const prepared = await analyser.prepare({ regions: REGIONS, ...inputs }, protocolWith(settings));
  const fits = fitRegions(prepared.plan, 'srtm');
  const [maps] = await analyser.fit(prepared);
  return {
    plan: prepared.plan,
    dvr: Object.fromEntries(fits.map(({ name, estimates }) => [name, estimates.DVR])),
    map: maps?.maps[0].volume.values,
    errorMap: maps?.maps.at(-1).volume.values,
    fits,
  };
}

const errorIn = (dvr, ...names) =>
  worstError(
    names.map((name) => dvr[name]),
    names.map((name) => TRUE_DVR[name]),
  );

describe('on a blurred scan', () => {
  test('RBV gives regions and voxels their true values, on any number of threads, and no value elsewhere', async () => {
    expect(errorIn((await analyse({})).dvr, 'nucleus')).toBeGreaterThan(0.25);
    const { dvr, map, plan } = await analyse({ pvc: 'rbv' });
    expect(errorIn(dvr, 'nucleus', 'white')).toBeLessThan(0.01);
    expect(worstError(plan.setup.reference.slice(-10), scan.curves[0].slice(-10))).toBeLessThan(0.01);
    const inNucleus = [...gather(nucleus.voxels, map)];
    expect(
      worstError(
        inNucleus,
        inNucleus.map(() => TRUE_DVR.nucleus),
      ),
    ).toBeLessThan(0.01);
    expect(map.filter((value, voxel) => !study.LABELS[voxel] && !Number.isNaN(value))).toHaveLength(0);
    expect((await analyse({ pvc: 'rbv' }, { pool: single })).map).toEqual(map);
  });

  test('the recommended analysis with GTM has no map to denoise', async () => {
    const analyser = await open({ grid, acquisition: scan.acquisition }, study.planesOf(study.VALUES));
    const { plan } = await analyser.prepare({ regions: REGIONS }, protocolWith({ pvc: 'gtm', methods: [] }));
    expect(plan.protocol.denoise).toBe('off');
  });

  test('each width belongs to its own axis', async () => {
    const { dvr } = await analyse({ pvc: 'gtm', psfMm: PSF_MM.toReversed() });
    expect(errorIn(dvr, 'nucleus')).toBeGreaterThan(0.02);
  });

  test('unions, parts and slivers of regions change nothing, and get their own true values', async () => {
    const regions = [
      { ...white, name: 'both', voxels: unionOfSets([white.voxels, reference.voxels], grid) },
      ...REGIONS,
      study.regionOf('part', study.box([17, 7, 4], [21, 10, 8])),
      // One column of it lies in the nucleus.
      study.regionOf('overlap', study.box([20, 12, 4], [26, 16, 8])),
    ];
    const { dvr, map } = await analyse({ pvc: 'gtm' }, { regions });
    expect(errorIn(dvr, 'nucleus', 'white')).toBeLessThan(0.02);
    expect(dvr.part / TRUE_DVR.nucleus).toBeCloseTo(1, 1);
    expect(dvr.both).toBeGreaterThan(1);
    expect(dvr.both).toBeLessThan(TRUE_DVR.white);
    expect(map).toBeUndefined();
  });

  test('labels of a few structures are corrected against their own surroundings, with a warning', async () => {
    const { dvr, plan } = await analyse({ pvc: 'gtm' }, { regions: [reference, nucleus] });
    expect(errorIn(dvr, 'nucleus')).toBeLessThan(0.06);
    expect(plan.problems.map(({ code }) => code)).toContain('pvc-few-labels');
  });

  test('a neighbour whose activity doubles from front to back takes nothing from a small region', async () => {
    const [width, height] = grid.size;
    const rise = Float32Array.from(study.LABELS, (label, voxel) =>
      label === 1 ? ((Math.floor(voxel / width) % height) - 4) / 20 : 0,
    );
    const values = study.addTissue(study.VALUES.slice(), rise, scan.curves[1]);
    expect(errorIn((await analyse({ pvc: 'gtm' }, { values })).dvr, 'nucleus')).toBeLessThan(0.01);
  });

  test('nor does a neighbour whose activity rises and falls within a few widths', async () => {
    const random = new Random(1);
    const errors = [];
    for (let pattern = 0; pattern < 6; pattern++) {
      const field = new Float32Array(voxelCount(grid));
      random.fillNormal(field);
      blur({ grid, values: field }, 14);
      const { sd } = meanAndSd(field);
      const texture = field.map((value, voxel) => (study.LABELS[voxel] === 1 ? (0.4 * value) / sd : 0));
      const values = study.addTissue(study.VALUES.slice(), texture, scan.curves[1]);
      errors.push(errorIn((await analyse({ pvc: 'gtm' }, { values })).dvr, 'nucleus'));
    }
    expect(meanAndSd(errors).mean).toBeLessThan(0.013);
  });

  test('an active lining of the brain, that no label shows, is kept out of the reference', async () => {
    const brain = study.box([5, 4, 0], [31, 24, 12]);
    const lining = study.box([4, 3, 0], [32, 25, 13]).map((flag, voxel) => flag - brain[voxel]);
    const values = study.addTissue(study.VALUES.slice(), lining, scaled(scan.curves[0], 0.5));
    const { plan } = await analyse({ pvc: 'gtm' }, { values });
    expect(worstError(plan.setup.reference.slice(-10), scan.curves[0].slice(-10))).toBeLessThan(0.01);
  });

  test('a map’s errors hold the noise of the factors, which all voxels of a region share', async () => {
    const random = new Random(3);
    const noise = scan.noiseSds(0.05)[3].map((sd) => sd * random.normal());
    const values = study.addTissue(study.VALUES.slice(), study.box([17, 7, 4], [21, 13, 8]), noise);
    const { errorMap, fits } = await analyse({ pvc: 'rbv', uncertainty: true }, { values });
    // Here the voxels' own noise is that same noise, so it is counted twice.
    const overRegional = medianOf(gather(nucleus.voxels, errorMap)) / fits[3].estimates.DVRse;
    expect(overRegional).toBeGreaterThan(1.2);
    expect(overRegional).toBeLessThan(1.7);
  });

  test.each([
    ['atlas-on-scan', [0, 1, 2], ['ctx-lh-cuneus', 'renamed'], ['pvc-without-anatomy', 'pvc-atlas-outlines']],
    ['atlas-on-anatomy', [0, 1, 2], ['renamed'], ['pvc-atlas-outlines']],
    ['atlas-on-scan', [2], ['renamed'], ['pvc-atlas-outlines']],
    ['atlas-on-scan', [], [], []],
  ])('with %s, which gave the regions %j, %j are unreliable', async (kind, taken, unreliable, warnings) => {
    const regions = [
      { ...white, name: 'ctx-lh-cuneus', label: 1005 },
      { ...reference, label: 8 },
      { ...nucleus, name: 'renamed', label: labelsOf('Pallidum')[0] },
    ];
    const registrations = [{ kind, verdict: 'good', score: 1, faults: [] }];
    const fromAtlas = taken.map((at) => regions[at]);
    const hasOwnLabels = taken.length < regions.length;
    const { plan } = await analyse({ pvc: 'gtm' }, { regions, registrations, fromAtlas, hasOwnLabels });
    const marked = fitRegions(readPlan(planText(plan)), 'srtm').filter(
      ({ status }) => status === Status.unreliable,
    );
    expect(marked.map(({ name }) => name)).toEqual(unreliable);
    expect(
      plan.problems.map(({ code }) => code).filter((code) => /^pvc-.*(anatomy|atlas)/.test(code)),
    ).toEqual(warnings);
  });

  test.each([
    ['far hotter', 'atlas-on-anatomy', nucleus, ['white']],
    ['no hotter', 'atlas-on-anatomy', reference, []],
    ['no hotter', 'atlas-on-scan', reference, ['white', reference.name]],
  ])('the atlas’s white matter beside a cortex that is %s, with %s', async (_, kind, hot, unreliable) => {
    const regions = [
      ...REGIONS.filter((region) => region !== hot && region !== white),
      { ...white, label: labelsOf('Cerebral-White-Matter')[0] },
      { ...white, name: 'centrum-semiovale' },
      { ...hot, label: 1005 },
    ];
    const registrations = [{ kind, verdict: 'good', score: 1, faults: [] }];
    const inputs = { regions, registrations, fromAtlas: regions, editedFromAtlas: regions };
    const { plan } = await analyse({ pvc: 'gtm' }, inputs);
    expect(plan.regionCurves.filter(({ isUnreliable }) => isUnreliable).map(({ name }) => name)).toEqual(
      unreliable,
    );
  });

  test('voxels that a frame did not see, and a stray value, harm nothing else', async () => {
    const values = study.VALUES.slice();
    const start = 20 * voxelCount(grid);
    values.fill(NaN, start, start + 2 * grid.size[0] * grid.size[1]);
    values[start + voxelCount(grid) - 1] = 1e30;
    expect(errorIn((await analyse({ pvc: 'gtm' }, { values })).dvr, 'nucleus', 'white')).toBeLessThan(0.01);
  });
});

describe('on the command line', () => {
  function saved() {
    const labels = { grid, values: study.LABELS };
    const files = saveStudy(scratch(), {
      grid,
      values: study.VALUES,
      labels,
      sidecar: sidecarOf(scan.acquisition),
    });
    return [...files, '--reference', '2', '--labels-on', 'scan', '--motion', 'off', '--method', 'mrtm'];
  }

  test('a site’s scanner gives the widths, and every output says that it was corrected', async () => {
    const presets = join(scratch(), 'presets.json');
    writeFileSync(presets, JSON.stringify({ scanners: { 'Old HR+': { psfMm: PSF_MM } } }));
    vi.stubEnv('VOXKIN_PRESETS', presets);
    const args = saved();
    await expectRefusal(['fit', ...args, '--pvc', 'rbv', '--psf', 'HRRT'], /scanners: Old HR\+/);
    const { file } = await fit(...args, '--pvc', 'rbv', '--psf', 'old hr+');
    vi.unstubAllEnvs();

    const row = readTsv(file('kinpar.tsv'))[3];
    expect(row).toMatchObject({ pvc: 'rbv', psf: '5 × 6 × 7.5 mm' });
    expect(
      worstError([row.DVR, row.map_median].map(Number), [TRUE_DVR.nucleus, TRUE_DVR.nucleus]),
    ).toBeLessThan(0.015);
    for (const part of ['DVR_mimap.json', 'tacs.json'])
      expect(JSON.parse(readFileSync(file(part), 'utf8'))).toMatchObject({
        PartialVolumeCorrection: 'RBV',
        PointSpreadFWHM: PSF_MM,
      });
    const report = readFileSync(file('report.html'), 'utf8');
    expect(report).toContain('corrected (RBV, 5 × 6 × 7.5 mm)');
    expect(report).toContain('Thomas 2011');
    const header = gunzipSync(readFileSync(file('DVR_mimap.nii'))).toString('latin1', 0, 348);
    expect(header).toContain('partial volume (RBV)');
    const record = await readMapRecord(file('DVR_mimap.nii'));
    expect(titleOf(record)).toBe('DVR MRTM + RBV');
    expect(derivationOf(record)).toContain('Partial-volume correction: RBV');

    const refit = await voxkin(
      'fit-tacs',
      file('tacs.tsv'),
      '--protocol',
      file('DVR_mimap.json'),
      '--reference',
      'reference',
    );
    expect(refit.stderr).toContain('fitted as they are');
    expect(Number(parseTsv(refit.stdout).at(-1).DVR)).toBeCloseTo(Number(row.DVR), 4);

    // A map with RBV must not stay beside a table of another correction.
    const byGtm = await fit(...args, '--pvc', 'gtm', '--psf', '6', '--overwrite');
    expect(byGtm.stderr).toMatch(/Removed the earlier .*DVR_mimap.nii/);
    expect(byGtm.file('_mimap.nii')).toBeUndefined();
  });

  test.each([
    [['--pvc', 'gtm'], /resolution.*--psf/],
    [['--psf', '5'], /Add --pvc/],
    [['--pvc', 'rbv', '--psf', '5,5'], /one width.*or three/],
    [['--pvc', 'rbv', '--psf', '0'], /from 0.5 to 20 mm/],
  ])('%j is refused', (options, message) => expectRefusal(['fit', ...saved(), ...options], message));
});

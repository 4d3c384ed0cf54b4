import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { readWarp } from '#main/analysis/outputs/warp-file';
import { readFittedFolder } from '#main/analysis/results/fitted-folder';
import { TEMPLATE_GRID } from '#shared/atlas/atlas';
import { countVoxels } from '#shared/imaging/voxel-set';
import { ROOT, scratchFolders } from '#test/support/files';
import { readTsv, resultsOf } from '#test/support/fitting';
import { expectRefusal, fit, voxkin } from '#test/support/in-process';
import { loadNifti } from '#test/support/nifti';
import { BINDING, blocked, VND, writeBlood, writeHeadScan, writeSmallScan } from '#test/support/patients';
import { valueAtRas } from '#test/support/small-study';

const newFolder = scratchFolders();
const LEFT_PUTAMEN_MM = [-25, 2, 0];

async function compare(...args) {
  const run = resultsOf(await voxkin('compare', ...args, '--out', newFolder()));
  const rows = readTsv(run.file('_comparison.tsv'));
  return { ...run, rows, row: (name) => rows.find((row) => row.name === name) };
}

describe('a head with 60% of its binding blocked, in another position and without labels', () => {
  const cohort = newFolder();
  const folders = ['baseline', 'blocked'].map((session) => join(cohort, session));
  let compared;

  beforeAll(async () => {
    const later = { occupancy: 0.6, shiftMm: [7, -5, 4], turnDeg: [8, 0, -6], seed: 2 };
    for (const [at, options] of [{}, later].entries()) {
      const { scan } = await writeHeadScan(newFolder(), `sub-01_ses-${at + 1}`, options);
      await fit(scan, '--motion', 'off', '--no-denoise', '--out', folders[at]);
    }
    compared = await compare(...folders);
  });

  it("gives the putamen's occupancy within 4 points, and none where nothing binds", () => {
    for (const side of ['Left', 'Right']) {
      const row = compared.row(`${side}-Putamen`);
      expect(Math.abs(row.occupancy_percent - 60)).toBeLessThan(4);
      expect(Number(row.change_percent)).toBeCloseTo(100 * (row.value_b / row.value_a - 1), 4);
      expect(row.occupancy_percent_high - row.occupancy_percent).toBeGreaterThan(0);
      expect(row.occupancy_percent_high - row.occupancy_percent_low).toBeLessThan(25);
    }
    expect(compared.row('cerebellum')).toMatchObject({ change_percent: 'n/a', occupancy_percent: 'n/a' });
  });

  it("writes the change on the baseline's grid, and shows both scans on one scale", async () => {
    const [baseline] = await readFittedFolder(folders[0]);
    const percent = compared.map('desc-percent');
    expect(percent.grid).toEqual((await baseline.readMap('BPND')).file.grid);
    expect(Math.abs(valueAtRas(percent, LEFT_PUTAMEN_MM) + 60)).toBeLessThan(10);
    const bars = readFileSync(compared.file('report.html'), 'utf8').match(/<div class="bar">.*?<\/div>/gs);
    expect(bars).toHaveLength(4);
    expect(bars[1]).toBe(bars[0]);
  });

  it('does the same for folders from before sums and regions were kept', async () => {
    const older = folders.map((folder) => {
      const copy = newFolder();
      cpSync(folder, copy, { recursive: true, filter: (path) => !/petref|fitinfo|xfm/.test(path) });
      return copy;
    });
    const { row, stderr } = await compare(...older);
    expect(Math.abs(row('Left-Putamen').occupancy_percent - 60)).toBeLessThan(4);
    expect(stderr).toContain('No tracer is recorded');
  });

  it('gives group maps in template space, which no fit was asked for', async () => {
    const run = resultsOf(await voxkin('group', cohort, '--out', newFolder()));
    const mean = run.map('stat-mean');
    expect(mean.grid).toEqual(TEMPLATE_GRID);
    const own = await Promise.all(
      folders.map(async (folder) => (await readFittedFolder(folder))[0].readTemplateMap('BPND')),
    );
    const [before, after] = own.map((map) => valueAtRas(map, LEFT_PUTAMEN_MM));
    expect(before).toBeGreaterThan(2);
    expect(valueAtRas(mean, LEFT_PUTAMEN_MM)).toBeCloseTo((before + after) / 2, 4);
    expect(valueAtRas(loadNifti(run.file('stat-count')), LEFT_PUTAMEN_MM)).toBe(1);
  });
});

describe('regional results', () => {
  async function fitted(name, options, ...args) {
    const folder = newFolder();
    const { scan, labels } = writeSmallScan(folder, name, options);
    await fit(scan, '--labels', labels, ...args, '--out', join(folder, 'fit'));
    return join(folder, 'fit');
  }
  const BY_SRTM = ['--reference', 'cerebellum', '--method', 'srtm'];
  let baseline;
  beforeAll(async () => {
    baseline = await fitted('sub-01', {}, ...BY_SRTM);
  });

  it('give occupancy and VND by a Lassen plot, and a course over time', async () => {
    const args = ['--blood', writeBlood(newFolder()), '--delay', 0, '--method', '1tcm'];
    const folders = [];
    for (const occupancy of [0, 0.7, 0.3])
      folders.push(await fitted('sub-01', { binding: blocked(occupancy) }, ...args));
    const run = await compare(...folders, '--times', '0,2,24');
    readTsv(run.file('_lassen.tsv')).forEach((row, at) => {
      expect(Number(row.occupancy_percent)).toBeCloseTo([70, 30][at], 0);
      expect(row.VND / VND).toBeCloseTo(1, 1);
    });
    expect(run.stderr).toMatch(/Lassen plot of scan C. Occupancy (29\.|30\.)/);
    expect(run.rows.filter(({ name }) => name === 'putamen').map(({ scan, time }) => scan + time)).toEqual([
      'B2',
      'C24',
    ]);
    expect(run.rows[0]).not.toHaveProperty('occupancy_percent');
    expect(readFileSync(run.file('report.html'), 'utf8')).toMatch(
      /VT over time.*Time \(h\).*Lassen plot, A − C/s,
    );
  });

  it.each([
    ['patient', 'sub-02', {}, BY_SRTM, /named after different subjects/],
    ['tracer', 'sub-01', { tracer: '[11C]DASB' }, BY_SRTM, /differ in tracer \(Raclopride and DASB\)/i],
    ['method', 'sub-01', {}, BY_SRTM.with(3, 'mrtm'), /differ in method \(srtm and mrtm\)/],
    ['method', 'sub-01', {}, BY_SRTM.with(1, 'cortex'), /differ in input \(cerebellum and cortex\)/],
  ])('of another %s are refused unless that is meant', async (kind, name, options, args, message) => {
    const other = await fitted(name, options, ...args);
    await expectRefusal(
      ['compare', baseline, other, '--out', newFolder()],
      new RegExp(`${message.source}.*--allow-different ${kind}`, 'i'),
    );
    const { stderr, rows } = await compare(baseline, other, '--allow-different', kind);
    expect(stderr).toMatch(message);
    expect('occupancy_percent' in rows[0]).toBe(kind !== 'tracer');
  });

  it('take one reference by number or by name, and replace an earlier comparison only when told', async () => {
    const other = await fitted('sub-01', { binding: blocked(0.5) }, ...BY_SRTM.with(1, 1));
    const args = ['compare', baseline, other, '--out', newFolder()];
    const rows = readTsv(resultsOf(await voxkin(...args)).file('_comparison.tsv'));
    expect(Number(rows.at(-1).value_a)).toBeCloseTo(BINDING.putamen, 1);
    expect(Number(rows.at(-1).occupancy_percent)).toBeCloseTo(50, 0);
    expect((await voxkin(...args)).stderr).toContain('already exists');
    expect((await voxkin(...args, '--overwrite')).status).toBe(0);
    for (const name of readdirSync(other)) rmSync(join(other, name));
    await expectRefusal(args.with(4, newFolder()), /holds no results of Voxkin/);
  });
});

it('reads the first version of what a fit records', async () => {
  const folder = join(ROOT, 'test/fixtures/fitted-folder-version-1');
  const warp = await readWarp(join(folder, 'sub-01_from-MNI152NLin2009cSym_to-pet_xfm.json'));
  expect([warp.affine[0][3], warp.tenthsMm]).toEqual([4, [1, 2, 3, 4, 5, 6]]);
  const [result] = await readFittedFolder(folder);
  expect(result).toMatchObject({
    name: 'sub-01',
    methodId: 'srtm',
    tracer: 'raclopride',
    referenceNames: ['cerebellum'],
  });
  const { regions } = await result.readRegions();
  expect(regions.map(({ name, voxels }) => [name, voxels[0], countVoxels(voxels)]).at(-1)).toEqual([
    'putamen',
    144,
    36,
  ]);
});

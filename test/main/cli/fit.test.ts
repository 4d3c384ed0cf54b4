import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { METHODS } from '#shared/kinetics/methods/registry';
import { CLI, scratchFolders, voxkin } from '#test/support/files';
import {
  expectRefusal,
  fit,
  mostlyWithin,
  parseTsv,
  readTsv,
  REFERENCE,
  saveStudy,
  smallPhantom,
} from '#test/support/fitting';
import { saveNifti } from '#test/support/nifti';

const folder = scratchFolders();
const study = smallPhantom({ blurMm: 0 });
const saved = (changes = {}) => saveStudy(folder(), { ...study, ...changes });
const json = (path) => JSON.parse(readFileSync(path, 'utf8'));

test('fit writes BIDS derivatives that hold the truth, the protocol and the checksums', () => {
  const args = saved();
  const run = fit(...args, '--reference', REFERENCE);
  const maps = ['DVR', 'BPND', 'R1', 'k2'].flatMap((id) => [
    `meas-${id}_mimap.nii.gz`,
    `meas-${id}_mimap.json`,
  ]);
  const others = [
    'desc-status_dseg.nii.gz',
    'desc-status_dseg.tsv',
    'kinpar.tsv',
    'tacs.tsv',
    'tacs.json',
    'report.html',
    'fitinfo.json',
  ];
  expect(readdirSync(args[4]).sort()).toEqual(
    [
      'x_desc-motion_timeseries.tsv',
      'x_desc-transforms_xfm.json',
      'x_desc-early_petref.nii.gz',
      'x_desc-late_petref.nii.gz',
      ...[...maps, ...others].map((ending) => `x_model-MTLS1SC_${ending}`),
    ].sort(),
  );

  const [dvr, bpnd, status] = ['DVR_mimap.nii', 'BPND_mimap.nii', 'dseg.nii'].map(
    (part) => run.map(part).values,
  );
  expect(
    mostlyWithin(
      bpnd.map((value) => value + 1),
      dvr,
    ),
  ).toBeLessThan(1e-6);
  expect([dvr[0], status[0]]).toEqual([NaN, 0]);
  const large = readTsv(run.file('kinpar.tsv')).filter(({ voxels }) => voxels > 50);
  expect(large.length).toBeGreaterThan(8);
  for (const row of large) {
    const truth = study.phantom.regions.find(({ label }) => `Label ${label}` === row.name).dvr;
    for (const column of ['DVR', 'map_median'])
      expect(Math.abs(row[column] / truth - 1), row.name).toBeLessThan(0.03);
  }
  expect(json(run.file('k2_mimap.json'))).toMatchObject({
    Units: '1/min',
    SoftwareVersion: voxkin('--version').stdout.trim(),
    Protocol: { methods: ['mtls1-sc'], reference: ['8', '47'], settings: { medianMm: 7 } },
    Sources: ['x_pet.nii', 'x_pet.json', 'x_dseg.nii'],
    SourceChecksums: expect.arrayContaining(
      [args[0], args[2]].map((file) => ({
        Name: basename(file),
        SHA256: createHash('sha256').update(readFileSync(file)).digest('hex'),
      })),
    ),
  });
});

test('a protocol, a mask file and the written curves each repeat a result', () => {
  const first = fit(
    ...saved(),
    '--reference',
    REFERENCE,
    '--method',
    'logan,lls-sc',
    '--exclude-frames',
    30,
    '--set',
    'smoothingMm=20',
    '--threads',
    1,
  );
  const again = fit(...saved(), '--protocol', first.file('mimap.json'));
  for (const part of ['LOGAN_meas-DVR', 'LLSSC_meas-DVR'])
    expect(again.map(part).values).toEqual(first.map(part).values);

  const mask = saveNifti(
    join(folder(), 'cerebellum.nii.gz'),
    study.grid,
    study.labels.values.map((label) => label === 8 || label === 47),
    { type: 'Uint8' },
  );
  expect(fit(...saved(), '--protocol', first.file('mimap.json'), '--reference', mask).map().values).toEqual(
    first.map().values,
  );
  const fromTable = fit(
    ...saved(),
    '--protocol',
    first.file('mimap.json'),
    '--reference-tac',
    first.file('tacs.tsv'),
  );
  expect(mostlyWithin(fromTable.map().values, first.map().values)).toBeLessThan(1e-5);
  const regional = parseTsv(voxkin('fit-tacs', first.file('tacs.tsv'), '--method', 'lls').stdout).slice(1);
  expect(
    mostlyWithin(
      ...[regional, readTsv(first.file('LLSSC_kinpar'))].map((rows) => rows.map(({ DVR }) => Number(DVR))),
    ),
  ).toBeLessThan(1e-5);
});

test('nothing is overwritten without consent', () => {
  const args = [...saved(), '--reference', REFERENCE];
  const report = fit(...args).file('report.html');
  writeFileSync(report, 'edited');
  const before = readdirSync(args[4]);
  expect(voxkin('fit', ...args)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/already exists.*--overwrite/),
  });
  expect([readdirSync(args[4]), readFileSync(report, 'utf8')]).toEqual([before, 'edited']);
  fit(...args, '--overwrite', '--uncertainty');
  fit(...args, '--overwrite');
  expect(readdirSync(args[4])).toEqual(before);
  fit(...args, '--method', 'srtm');
  expect(readFileSync(report, 'utf8')).toMatch(/^<!doctype html>/);
});

test.each([
  [[], /needs a reference region or blood data\. .*--reference, --reference-tac or --blood/],
  [['--reference', REFERENCE, '--tstar', 'soon'], /must be a number or auto/],
  [['--reference', REFERENCE, '--end', -3], /not valid at "endMin"/],
  [['--reference', REFERENCE, '--threads', 0], /whole number from 1 to 64/],
  [['--reference', REFERENCE, '--end', 0.8], /3 frames to fit; the method needs at least 4/],
])('%j is refused', (options, message) => expectRefusal(['fit', ...saved(), ...options], message));

// On Windows, one process cannot send another a signal that it may handle: every one kills it outright.
test.each(process.platform === 'win32' ? ['SIGKILL'] : ['SIGINT', 'SIGKILL'])(
  '%s in mid-fit leaves no result, and no leftover after the next run',
  async (signal) => {
    const args = [...saved(), '--reference', REFERENCE];
    const child = spawn(process.execPath, [
      CLI,
      'fit',
      ...args,
      '--method',
      'iv-iter,srtm',
      '--uncertainty',
      '--threads',
      '1',
    ]);
    child.stderr.on('data', (text) => String(text).includes('Fitting') && child.kill(signal));
    await once(child, 'exit');
    const left = readdirSync(args[4]);
    expect(left.filter((name) => !name.endsWith('.partial'))).toEqual([]);
    expect(left.length > 0).toBe(signal === 'SIGKILL');
    fit(...args);
    expect(
      readdirSync(args[4]).filter(
        (name) => !/^x_(model-MTLS1SC|desc-(motion|early|late|transforms))_/.test(name),
      ),
    ).toEqual([]);
  },
);

test.runIf(process.platform === 'linux')(
  'a write that fails half-way, as on a full disk, leaves nothing',
  () => {
    const args = [...saved(), '--reference', REFERENCE];
    const { status, stderr } = spawnSync(
      'bash',
      ['-c', 'trap "" XFSZ; ulimit -f 4; exec "$@"', '-', process.execPath, CLI, 'fit', ...args],
      { encoding: 'utf8' },
    );
    expect([status, readdirSync(args[4])]).toEqual([1, []]);
    expect(stderr).toMatch(/voxkin: .*too large for the disk/);
  },
);

test('inspect tells what it understood, and every problem', () => {
  const sound = voxkin('inspect', saved()[0]);
  expect([sound.status, sound.stdout]).toEqual([
    0,
    expect.stringMatching(
      /28 × 32 × 10 of 6 × 6 × 14 mm[^]*C11, half-life 20.36 min[^]*corrected to the injection[^]*No problems/,
    ),
  ]);
  const faulty = voxkin(
    'inspect',
    saved({ sidecar: { FrameTimesStart: [0], FrameDuration: [1] }, values: study.values.with(5, NaN) })[0],
    '--json',
  );
  expect(faulty.status).toBe(1);
  expect(JSON.parse(faulty.stdout).problems.map(({ code }) => code)).toEqual([
    'non-finite',
    'frame-counts',
    'no-injection',
    'no-decay-state',
  ]);
});

test("methods lists the registry, and the manual's table has every method", () => {
  const listing = voxkin('methods').stdout;
  const manual = readFileSync(new URL('../../../docs/methods.md', import.meta.url), 'utf8');
  for (const { id, title, guidance, parameters } of METHODS) {
    expect(listing).toContain(`${id.padEnd(10)}${title}`);
    for (const text of [`\`${id}\``, guidance, ...parameters.map(({ key }) => `\`${key}\``)])
      expect(manual).toContain(text);
  }
});

test('two masks of one name are refused, and blood that goes unused is named', () => {
  const masks = [8, 51].map((wanted) =>
    saveNifti(
      join(folder(), 'mask.nii'),
      study.grid,
      study.labels.values.map((label) => label === wanted),
      { type: 'Uint8' },
    ),
  );
  expectRefusal(['fit', ...saved(), '--reference', masks[0], '--high-binding', masks[1]], /both named mask/);
  const blood = join(folder(), 'blood.tsv');
  const samples = Array.from(
    { length: 150_000 },
    (_, i) => `${i / 40}\t${1e5 * Math.exp(-i / 4e4) * Math.min(1, i / 2000)}`,
  );
  writeFileSync(blood, ['time\tinput_function [Bq/mL]', ...samples].join('\n'));
  expect(fit(...saved(), '--reference', REFERENCE, '--blood', blood, '--method', 'srtm').stderr).toContain(
    'The blood was not used',
  );
  expect(readFileSync(fit(...saved(), '--blood', blood).file('report.html')).length).toBeLessThan(2e6);
});

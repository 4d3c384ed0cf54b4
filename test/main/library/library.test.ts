import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { Analyser } from '#main/analysis/fit/analyser';
import { withPool } from '#main/analysis/threads/pool';
import { storedScan } from '#main/analysis/scan/scan';
import { errorMessage } from '#main/formats/files/error-message';
import { outdatedNoteOf } from '#main/app/saved-result';
import { fitInput } from '#main/app/scan-inputs';
import { inputsOf } from '#main/app/tasks/analysis';
import { backUp, restore } from '#main/library/backup';
import { Library } from '#main/library/library';
import { readMap, readRegionSnapshot } from '#main/library/map-files';
import { MIGRATIONS } from '#main/library/migrations';
import { regionalStatistics } from '#shared/kinetics/regional/map-statistics';
import { ROOT, scratchFolders } from '#test/support/files';
import { mostlyWithin } from '#test/support/fitting';
import { using } from '#test/support/small-library';

const folder = scratchFolders();

/** A copy of a library that the first release wrote. It is never regenerated: every later release must open it. */
function firstVersion() {
  const copy = join(folder(), 'library');
  cpSync(join(ROOT, 'test/fixtures/library-version-1'), copy, { recursive: true });
  return copy;
}

const databaseOf = (path) => join(path, 'library.sqlite');
const pathsIn = (path) =>
  readdirSync(path, { recursive: true })
    .sort()
    .map((name) => join(path, name));
const bytesIn = (path) =>
  pathsIn(path)
    .filter((file) => statSync(file).isFile())
    .map((file) => [file, readFileSync(file, 'base64')]);

async function expectWhole(library) {
  const [{ id }, ...others] = library.series.list();
  expect(others).toEqual([]);
  const series = library.series.read(id);
  expect(series).toMatchObject({
    patient: { name: 'Phantom^Müller', id: 'PHANTOM-1' },
    header: { frameCount: 44, acquisition: { nuclide: 'C11', unit: 'Bq/mL' } },
    protocol: {
      edits: { excludeFrames: [40] },
      reference: ['Left-Cerebellum-Cortex', 'Right-Cerebellum-Cortex'],
    },
    view: { colourMap: 'viridis' },
  });
  expect(library.protocols.list()).toMatchObject([
    { name: 'Clinic', protocol: { methods: ['srtm2'], k2ref: 0.14 } },
  ]);
  expect(library.destinations.list()).toMatchObject([{ destination: { aeTitle: 'ARCHIVE' } }]);
  expect(library.sends.list()).toMatchObject([{ title: 'DVR MTLS1-SC, PET images', counts: { failed: 6 } }]);
  expect(
    library.sends.pending(library.sends.list()[0].id).filter(({ path }) => existsSync(path)),
  ).toHaveLength(6);

  const { header, voxelFile } = library.series.stored(id);
  const study = storedScan(header, voxelFile);
  const regions = library.regions.list(id);
  const found = {};
  for (const summary of library.analyses.list(id)) {
    expect(outdatedNoteOf(library, summary.id)).toBe(null);
    const analysis = library.analyses.stored(summary.id);
    const [{ methodId, measures }] = summary.methods;
    const map = await readMap(analysis, study.grid, methodId, measures[0].id);
    const { mean } = regionalStatistics(map, await readRegionSnapshot(analysis)).find(
      ({ name }) => name === 'Right-Frontal-Cortex',
    );
    found[measures[0].id] = mean.toFixed(4);
    // Its voxels, regions and blood are whole if they give the stored map again.
    // The rules for automatic values may change, so t* is the one that the result was fitted with.
    const tstar = analysis.plan.choices.find(({ key }) => key === 'tstarMin');
    const protocol = { ...summary.protocol, tstarMin: tstar?.value ?? 'auto' };
    const refitted = await withPool(1, async (pool) => {
      const analyser = new Analyser(pool, study);
      const values = [];
      const prepared = await analyser.prepare({ regions, blood: series.attachments.blood }, protocol);
      for await (const [planes] of analyser.fitSlices(prepared)) values.push(...planes.values[0]);
      return values;
    });
    expect(mostlyWithin(refitted, map.values)).toBeLessThan(1e-4);
  }
  expect(found).toEqual({ DVR: '2.2227', VT: '7.6725' });
}

test('a library of the first format version opens whole', () => using(firstVersion(), expectWhole));

test('a second instance is refused, and a killed first one leaves no lock', async () => {
  const path = firstVersion();
  const holdOpen = `const db = require('better-sqlite3')(process.argv[1]); db.exec('BEGIN EXCLUSIVE; DELETE FROM regions'); console.log('held'); setTimeout(() => db, 60_000);`;
  const first = spawn(process.execPath, ['-e', holdOpen, databaseOf(path)], { cwd: ROOT });
  await once(first.stdout, 'data');
  expect(() => new Library(path)).toThrow(/in use by another Voxkin/);
  first.kill('SIGKILL');
  await once(first, 'exit');

  await using(path, async (library) => {
    const write = `require('better-sqlite3')(process.argv[1], { timeout: 0 }).exec('DELETE FROM regions')`;
    expect(
      spawnSync(process.execPath, ['-e', write, databaseOf(path)], { cwd: ROOT, encoding: 'utf8' }).stderr,
    ).toContain('database is locked');
    expect(() => new Library(path)).toThrow(/in use by another Voxkin/);
    await expectWhole(library);
  });
});

test.each([
  [
    'from a newer Voxkin',
    (file) => new Sqlite(file).exec('PRAGMA user_version = 99').close(),
    /written by a newer Voxkin/,
  ],
  ['whose database is overwritten', (file) => writeFileSync(file, 'x'.repeat(9000)), /is damaged/],
  ['whose database is empty', (file) => truncateSync(file), /holds data but no library.sqlite/],
  ['whose database is gone', (file) => rmSync(file), /holds data but no library.sqlite/],
])('a library %s is refused untouched', (_, change, message) => {
  const path = firstVersion();
  change(databaseOf(path));
  const before = bytesIn(path);
  expect(() => new Library(path)).toThrow(message);
  expect(bytesIn(path)).toEqual(before);
});

test('a migration is preceded by a backup, and one that fails changes nothing', async () => {
  const path = firstVersion();
  expect(() => new Library(path, [...MIGRATIONS, 'DELETE FROM regions; NOT SQL'])).toThrow(/syntax error/);
  await using(path, expectWhole);

  await using(path, (library) => expect(library.protocols.list()).toEqual([]), [
    ...MIGRATIONS,
    'DELETE FROM protocols',
  ]);
  cpSync(join(path, `library-version-${MIGRATIONS.length}.sqlite`), databaseOf(path));
  await using(path, expectWhole);
});

test('a backup restores all that was deleted since, and what it replaces is kept', async () => {
  const path = firstVersion();
  const setAside = await using(path, async (library) => {
    const backup = await backUp(library, folder());
    const [{ id }] = library.series.list();
    library.bin.add([id]);
    await library.bin.empty([id]);
    library.protocols.save('Later', library.protocols.list()[0].protocol);
    expect(readdirSync(join(path, 'data'))).toEqual([]);
    expect(bytesIn(path).some(([, content]) => Buffer.from(content, 'base64').includes('PHANTOM-1'))).toBe(
      false,
    );
    return restore(library, backup);
  });
  await using(path, expectWhole);
  await using(setAside, (library) => expect(library.protocols.list()).toHaveLength(2));
});

test('an incomplete backup is refused, and the library goes on', () =>
  using(firstVersion(), async (library) => {
    const backup = await backUp(library, folder());
    rmSync(join(backup, 'data', library.series.list()[0].id), { recursive: true });
    await expect(restore(library, backup)).rejects.toThrow(/voxels.f32 is missing/);
    await expect(restore(library, folder())).rejects.toThrow(/not a Voxkin backup/);
    await expectWhole(library);
  }));

test('how regions came to a scan reaches a fit while one of them is left, and alone outdates no result', async () => {
  const path = firstVersion();
  const record = { kind: 'atlas-on-scan', verdict: 'doubtful', score: 0.4, faults: ['It is tilted.'] };
  await using(path, (library) => {
    const [{ id }] = library.series.list();
    const regionIds = [library.regions.list(id)[0].id];
    const batches = [{ source: 'scan', regionIds, registrations: [record], needsCheck: true }];
    library.series.attach(id, { origins: { batches } });
  });
  await using(path, (library) => {
    const [{ id }] = library.series.list();
    expect(outdatedNoteOf(library, library.analyses.list(id)[0].id)).toBe(null);
    const [brought, ...others] = library.regions.list(id);
    const input = () => fitInput(library, id, library.series.protocol(id));
    expect(input()).toMatchObject({
      registrations: [record],
      labelSets: [{ names: [brought.name], isVouchedFor: false }],
      hasOwnLabels: true,
      needsRestingPose: true,
    });
    const { batches } = library.series.attachments(id).origins;
    const laid = { source: 'atlas', regionIds: [others[0].id], registrations: [record], needsCheck: false };
    library.series.attach(id, { origins: { batches: [...batches, laid] } });
    const corrected = fitInput(library, id, { ...library.series.protocol(id), pvc: 'gtm' });
    expect(inputsOf(corrected).fromAtlas.map(({ name }) => name)).toEqual([others[0].name]);
    library.series.attach(id, { origins: { batches } });
    library.regions.save(
      id,
      others.map((region) => region.id),
      [],
    );
    expect(input()).toMatchObject({ registrations: [], labelSets: [], needsRestingPose: false });
  });
});

test('a region’s new name outdates no result, even one of the first version, unless it changes sides', () =>
  using(firstVersion(), (library) => {
    const [{ id }] = library.series.list();
    const regions = library.regions.list(id);
    const region = regions.find(({ name }) => name.startsWith('Left'));
    function isCurrentAs(name) {
      library.regions.save(
        id,
        regions.map((one) => one.id),
        [{ ...region, name }],
      );
      return !outdatedNoteOf(library, library.analyses.list(id)[0].id);
    }
    const names = ['Zone', 'Zone, left', 'Zone', 'Right zone', region.name];
    expect(names.map(isCurrentAs)).toEqual([true, true, true, false, true]);
  }));

test('a database that cannot grow gives a clear message, and keeps no part of the work', () =>
  using(firstVersion(), async (library) => {
    const [{ id }] = library.series.list();
    const { plan, methods } = library.analyses.read(library.analyses.list(id)[0].id);
    const folders = library.folders.ids();
    library.db.pragma('max_page_count = 1');
    const write = async (into) => (
      writeFileSync(join(into, 'map'), 'x'),
      { plan: { ...plan, unit: 'x'.repeat(1e6) }, methods }
    );
    expect(
      await library.analyses.add({ seriesId: id, live: false, inputsDigest: '' }, write).catch(errorMessage),
    ).toMatch(/disk is full/);
    expect(library.folders.ids()).toEqual(folders);
    await expectWhole(library);
  }));

test.skipIf(process.platform === 'win32')(
  'a library and its backup are readable only by their user',
  async () => {
    const path = join(folder(), 'new');
    await using(path, async (library) => {
      const { header, checksums, thumbnail } = await using(firstVersion(), (old) =>
        old.series.read(old.series.list()[0].id),
      );
      const filing = {
        kind: 'dynamic',
        patient: { name: 'A', id: '1', birthDate: '', sex: '' },
        corrections: {},
        besideId: null,
      };
      await library.series.add(
        filing,
        async (file) => (writeFileSync(file, 'x'), { header, checksums, thumbnail, fingerprint: '' }),
      );
      for (const root of [path, await backUp(library, folder())]) {
        expect([root, ...pathsIn(root)].filter((entry) => statSync(entry).mode & 0o077)).toEqual([]);
      }
    });
  },
);

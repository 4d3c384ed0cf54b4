import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import dicomParser from 'dicom-parser';
import { expect, test } from 'vitest';
import { Random } from '#shared/numerics/random';
import { scratchFolders } from '#test/support/files';
import { regionsOf } from '#test/support/phantom-study';
import { launch } from './app.js';
import { eventually, smallPhantom, writeSmallPhantom } from './studies';
import { ask, exportOrder, fitSeries, reviewed, saveRegions } from './work.js';

const folder = scratchFolders();
const KILLS = 50;

const digestOf = (path) => createHash('sha256').update(readFileSync(path)).digest('hex');
const filesIn = (root) =>
  readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
const isLeftover = (path) => path.endsWith('.partial');

function expectWhole(path) {
  const bytes = readFileSync(path);
  if (path.endsWith('.gz')) gunzipSync(bytes);
  else if (path.endsWith('.json')) JSON.parse(bytes);
  else if (path.endsWith('.dcm'))
    expect(dicomParser.parseDicom(bytes).elements.x7fe00010.length).toBe(2 * 56 * 56);
  else expect(String(bytes), path).toMatch(/(\n|<\/html>)$/);
}

test('killed at 50 random points of import, fit, save and export, it loses no finished work and leaves nothing half-made', async () => {
  const home = folder();
  const exports = folder();
  const data = join(home, 'library/data');
  const { pet } = await writeSmallPhantom(folder());
  const regions = regionsOf(smallPhantom()).map((region) => ({ ...region, id: randomUUID() }));
  const finished = { series: [], analyses: [], colour: 0 };
  const colourOf = (number) => `#${number.toString(16).padStart(6, '0')}`;

  // Each kind of work is made ready, and then gives the step that is to be interrupted.
  const WORK = {
    async import(window) {
      const accept = await reviewed(window, pet);
      return async () => finished.series.push(await accept());
    },
    save: (window) => async () => {
      await saveRegions(window, finished.series[0], regions, colourOf(finished.colour + 1));
      finished.colour++;
    },
    fit: (window) => async () => finished.analyses.push((await fitSeries(window, finished.series[0])).id),
    async maps(window) {
      await Promise.all([window.chooses(exports), window.presses(1)]);
      return () => ask(window, 'outputs.saveMaps', { analysisId: finished.analyses[0] });
    },
    async dicom(window) {
      await window.chooses(exports);
      return () =>
        ask(window, 'dicom.save', { order: exportOrder(finished.series[0], finished.analyses[0], 'pet') });
    },
  };

  let window = await launch(home);
  const lengthMs = {};
  for (const [kind, ready] of Object.entries(WORK)) {
    const step = await ready(window);
    const start = performance.now();
    await step();
    lengthMs[kind] = performance.now() - start;
  }
  const contentOf = (id) =>
    filesIn(join(data, id))
      // Stored transforms only save time, and a damaged file of them is measured again.
      .filter((path) => !/description-|transforms\.json/.test(path))
      .sort()
      .map(digestOf);
  const unfinished = () => readdirSync(join(home, 'library/work'));
  const wholeSeries = contentOf(finished.series[0]);
  const wholeResult = contentOf(finished.analyses[0]);

  async function audit() {
    const series = (await ask(window, 'library.list')).map(({ id }) => id);
    const opened = await ask(window, 'series.open', { seriesId: finished.series[0] });
    const analyses = opened.analyses.map(({ id }) => id);
    expect([series, analyses]).toEqual([
      expect.arrayContaining(finished.series),
      expect.arrayContaining(finished.analyses),
    ]);
    for (const id of series) expect(contentOf(id)).toEqual(wholeSeries);
    for (const id of analyses) expect(contentOf(id)).toEqual(wholeResult);
    await eventually(() => readdirSync(data).sort()).toEqual([...series, ...analyses].sort());

    // A save that was under way is there whole or not at all.
    expect(opened.regions.map(({ id, voxels }) => [id, voxels])).toEqual(
      regions.map(({ id, voxels }) => [id, voxels]),
    );
    const colours = [...new Set(opened.regions.map(({ colour }) => colour))];
    expect([[colourOf(finished.colour)], [colourOf(finished.colour + 1)]]).toContainEqual(colours);
    finished.colour = parseInt(colours[0].slice(1), 16);
    await eventually(unfinished).toEqual([]);
  }

  const random = new Random(50);
  let messy = 0;
  for (let kill = 0; kill < KILLS; kill++) {
    const kind = Object.keys(WORK)[kill % 5];
    const step = await WORK[kind](window);
    const app = window.app.process();
    let killed = false;
    const working = (async () => {
      for (;;) await step();
    })().catch((error) => killed || error);
    // The first part of a step only starts a process, so more kills are aimed at its end and at the next.
    await sleep(lengthMs[kind] * (0.4 + 2 * random.uniform()));
    killed = true;
    process.kill(-app.pid, 'SIGKILL');
    await once(app, 'exit');
    expect(await working).toBe(true);

    messy += Number(unfinished().length > 0 || filesIn(exports).some(isLeftover));
    window = await launch(home);
    await audit();
  }
  expect(messy, 'kills that left something to clean up').toBeGreaterThanOrEqual(5);

  for (const kind of ['maps', 'dicom']) await (await WORK[kind](window))();
  await window.close();
  expect(filesIn(exports).filter(isLeftover)).toEqual([]);
  filesIn(exports).forEach(expectWhole);
}, 600_000);

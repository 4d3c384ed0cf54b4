import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import { build } from 'vite';
import { afterEach, beforeAll, expect, test, vi } from 'vitest';
import { NO_ATTACHMENTS, viewSchema } from '#shared/contract/ipc/records';
import { scanProtocolSchema } from '#shared/contract/protocol';
import { affineFromColumns, voxelCount, voxelIndex } from '#shared/imaging/grid';
import { inverseOf } from '#shared/imaging/space';
import { Phantom } from '#shared/simulation/phantom/phantom';
import { ROOT } from '#test/support/files';
import { voxkinPlugins } from '../../scripts/build/plugins';

const cubeOf = (length, stepMm) => ({
  size: [length, length, length],
  voxelToRas: affineFromColumns([stepMm, 0, 0], [0, stepMm, 0], [0, 0, stepMm], [0, 0, 0]),
});

// One spot of one head, in two scans. It is at (12, 8, 4) mm in the first, and at (8, 4, 16) mm in the second.
const SCANS = {
  baseline: { grid: cubeOf(10, 2), spot: [6, 4, 2], activity: 100 },
  followUp: { grid: cubeOf(6, 4), spot: [2, 1, 4], activity: 70 },
};
/** A quarter turn about z, and a shift. */
const FOLLOW_UP_TO_BASELINE = {
  from: { kind: 'scan', id: 'followUp' },
  to: { kind: 'scan', id: 'baseline' },
  affine: affineFromColumns([0, 1, 0], [-1, 0, 0], [0, 0, 1], [16, 0, -12]),
};

let page;
let calls = [];
let unmount;

/** Stands in for the main process. */
async function answer(name, _requestId, input) {
  calls.push({ name, input });
  if (name === 'results.list') return { value: [] };
  if (name !== 'series.readFrames') return { value: null };
  const { grid, spot, activity } = SCANS[input.seriesId];
  const values = new Float32Array(voxelCount(grid));
  values[voxelIndex(grid, spot)] = activity;
  return { value: { grid, values } };
}

function opened(id) {
  const { grid, spot } = SCANS[id];
  const { acquisition } = new Phantom({ size: [8, 8, 8] });
  const series = {
    id,
    patient: { name: '', id: '' },
    description: id,
    header: { grid, acquisition, frameCount: acquisition.startSec.length },
    view: viewSchema.parse({ cursor: [0, 0, 0] }),
    protocol: scanProtocolSchema.parse({}),
    attachments: NO_ATTACHMENTS,
    transforms: [],
  };
  const region = { id: 'spot', name: 'Spot', voxels: Uint32Array.of(voxelIndex(grid, spot), 1) };
  return {
    series,
    regions: [region],
    analyses: [],
    inputsDigest: '',
    reading: { impression: '', reports: [] },
  };
}

async function openBoth() {
  let scene;
  let followUp;
  unmount = page.asComponent(() => {
    scene = new page.Scene(new page.ScanDocument(opened('baseline')));
    followUp = new page.ScanDocument(opened('followUp'));
  });
  const second = scene.add(followUp, FOLLOW_UP_TO_BASELINE);
  await expect.poll(() => scene.scans.every(({ base }) => base.shown)).toBe(true);
  calls = [];
  return { scene, first: scene.primary, second };
}

// Vitest would compile Svelte for a server, where effects never run.
beforeAll(async () => {
  const outDir = join(ROOT, 'out/scene-test');
  await build({
    configFile: false,
    logLevel: 'error',
    plugins: [svelte({ configFile: false }), ...voxkinPlugins()],
    build: {
      outDir,
      minify: false,
      lib: { entry: join(import.meta.dirname, 'scene-entry.svelte.ts'), formats: ['es'], fileName: 'page' },
    },
  });
  vi.stubGlobal('voxkin', { call: answer, listen() {} });
  vi.stubGlobal('addEventListener', () => {});
  page = await import(pathToFileURL(join(outDir, 'page.js')).href);
});

afterEach(() => unmount());

test('two scans on different grids show the same place of the head under the crosshairs', async () => {
  const { scene, second } = await openBoth();
  const { spot } = SCANS.baseline;
  expect(scene.scans.map(({ base }) => base.valueAt(spot))).toEqual([100, 70]);
  for (const { base } of scene.scans) {
    const { values } = base.slice('axial', spot[2]);
    expect(values.indexOf(Math.max(...values.filter(Number.isFinite)))).toBe(spot[0] + 10 * spot[1]);
  }
  expect(second.placement.scanVoxel(spot)).toEqual(SCANS.followUp.spot);
  expect(second.placement.scanVoxel([0, 0, 9])).toBeNull();

  // Single frames are placed too, though the main process cuts planes only along a scan's own grid.
  second.base.show('frame');
  await expect.poll(() => second.base.shown.kind).toBe('frame');
  expect(second.base.valueAt(spot)).toBe(70);
});

test('a placed scan’s region is outlined, and gone to, where it lies in the scene', async () => {
  const { scene, second } = await openBoth();
  const [region] = second.doc.regions.list;
  second.goToRegion(region);
  expect(scene.viewer.cursor).toEqual(SCANS.baseline.spot);
  // One voxel of 4 mm covers two by two of the scene's.
  expect(second.placement.cut(region.voxels, 'axial', 2)).toEqual([36, 37, 46, 47]);
  expect(second.placement.cut(region.voxels, 'axial', 4)).toEqual([]);
});

test('a change to one scan is saved for that scan alone', async () => {
  const { first, second } = await openBoth();
  second.doc.excludeFrames([3], true);
  page.flushSync();
  const saves = calls.filter(({ name }) => name === 'series.saveProtocol');
  expect(saves.map(({ input }) => [input.seriesId, input.protocol.edits.excludeFrames])).toEqual([
    ['followUp', [3]],
  ]);
  expect(first.doc.protocol.edits.excludeFrames).toEqual([]);
});

test('a removed scan is no longer read, and a transform that leads the wrong way is refused', async () => {
  const { scene, first, second } = await openBoth();
  scene.remove(second);
  second.base.show('frame');
  page.flushSync();
  expect(calls.filter(({ name }) => name.startsWith('series.read'))).toEqual([]);
  expect(() => scene.add(second.doc, inverseOf(FOLLOW_UP_TO_BASELINE))).toThrow(/does not lead/);
  expect(scene.scans).toEqual([first]);
});

import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { loadAtlas } from '#main/formats/atlas-files';
import { BRAIN_CENTRE, TEMPLATE_GRID, TEMPLATE_SPACE } from '#shared/atlas/atlas';
import { GROUP_NAMES } from '#shared/atlas/groups';
import { atlasRegions, type AtlasRegions } from '#shared/atlas/regions';
import { FREESURFER_LABELS, isCortex, STRUCTURES } from '#shared/atlas/structures';
import { mapInTemplate } from '#shared/atlas/to-template';
import { compose } from '#shared/imaging/grid';
import { resample } from '#shared/imaging/resample';
import { placeGrid } from '#shared/imaging/space';
import { gather, paintSet } from '#shared/imaging/voxel-set';
import { fitAtlas, type AtlasFit } from '#shared/registration/fit-atlas';
import { about, rotationBy, scaleBy, shiftBy } from '#shared/imaging/pose';
import { blur } from '#shared/registration/smoothing';
import { ATLAS_FOLDER, shippedAtlas } from '#test/support/atlas';
import {
  ANATOMY,
  centredGrid,
  dice,
  drawn,
  meanDice,
  NOT_HEADS,
  reshaped,
  SCAN,
  simulatedScan,
  slicesOf,
  storedSagittally,
  swelling,
  templateHead,
  UPTAKE,
  waves,
  withBias,
  withLesion,
} from '#test/support/heads';

const GRID = centredGrid([78, 90, 76], 2.4);
const atlas = await shippedAtlas();
const template = templateHead(atlas);
const pose = about(BRAIN_CENTRE, compose(rotationBy([-30, 8, 10]), scaleBy(0.9)), [0, 0, 5]);
const mean = (values: Float32Array) => values.reduce((sum, value) => sum + value, 0) / values.length;

describe("the atlas's files", () => {
  it("have a FreeSurfer region, on the right side and of the right name, for each of CerebrA's", async () => {
    const rows = (await readFile(join(ATLAS_FOLDER, 'labels.tsv'), 'utf8')).trim().split('\n').slice(1);
    expect(rows).toHaveLength(102);
    for (const [index, name, side, mindboggle] of rows.map((row) => row.split('\t'))) {
      const structure = STRUCTURES.find(({ label }) => label === FREESURFER_LABELS[Number(index)])!;
      expect(structure.name).not.toMatch(side === 'L' ? /^Right|-rh-/ : /^Left|-lh-/);
      if (Number(mindboggle) < 2000) continue;
      expect(structure.label).toBe(Number(mindboggle) - (side === 'L' ? 1000 : 0));
      expect(structure.name.slice('ctx-lh-'.length)).toBe(name.toLowerCase().replaceAll(' ', ''));
    }
  });

  it('are named when they are missing', async () => {
    await expect(loadAtlas(join(ATLAS_FOLDER, 'nowhere'))).rejects.toThrow(/nowhere.*missing or damaged/);
  });
});

describe('a static scan, tilted by 30°, in sagittal slices', () => {
  const head = reshaped(template, GRID, pose, [waves(1, 4)]);
  // The left putamen has lost half its uptake.
  const weakLeft = head.labels.values.map((label) => (label === 12 ? 13 : label));
  const late = storedSagittally(
    simulatedScan({ ...head, labels: { grid: GRID, values: weakLeft } }, UPTAKE.raclopride),
  );
  const truth = storedSagittally(head.labels).values;
  const fractions: number[] = [];
  let fit: AtlasFit;
  let found: AtlasRegions;
  const voxelsOf = (wanted: string) =>
    [...found.regions, ...found.groups].find(({ name }) => name === wanted)!.voxels;

  beforeAll(async () => {
    fit = await fitAtlas(
      atlas,
      { space: SCAN, late },
      { onProgress: (_, fraction) => fractions.push(fraction) },
    );
    found = await atlasRegions(atlas, fit.warp, late.grid);
  });

  it('gets its regions', () => {
    expect(fit.quality.verdict).toBe('good');
    expect(meanDice(found.labels.values, truth)).toBeGreaterThan(0.82);
    expect(found.regions.map(({ name }) => name)).toEqual(STRUCTURES.map(({ name }) => name));
    expect(found.groups.map(({ name }) => name)).toEqual(GROUP_NAMES);
  });

  it('keeps left on the left', () => {
    const uptake = (name: string) => mean(gather(voxelsOf(name), late.values));
    expect(uptake('Left-Putamen') / uptake('Right-Putamen')).toBeLessThan(0.7);
  });

  it('reports progress, and gives a fit that can be stored', () => {
    expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
    expect(fractions.at(-1)).toBe(1);
    expect(fit.warp).toMatchObject({ from: TEMPLATE_SPACE, to: SCAN });
    expect(JSON.parse(JSON.stringify(fit))).toEqual(fit);
    expect(JSON.stringify(fit).length).toBeLessThan(60_000);
  });

  it("has reference regions into which under 1% of the cortex's activity spills", () => {
    const spill = blur(
      { grid: late.grid, values: Float32Array.from(truth, (label) => Number(isCortex(label))) },
      5,
    );
    expect(mean(gather(voxelsOf('Left-Cerebellum-Cortex'), spill.values))).toBeGreaterThan(0.01);
    for (const name of [
      'cerebellum',
      'whole-cerebellum',
      'inferior-cerebellum',
      'pons',
      'centrum-semiovale',
    ]) {
      expect(mean(gather(voxelsOf(name), spill.values)), name).toBeLessThan(0.01);
    }
  });

  it('has its maps carried to the template, where NaN neither spreads nor counts as 0', async () => {
    const values = new Float32Array(truth.length).fill(NaN);
    paintSet(voxelsOf('Left-Thalamus'), values, 3);
    const carried = await mapInTemplate({ grid: late.grid, values }, fit.warp);
    expect(new Set(carried.values)).toEqual(new Set([NaN, 3]));
    const thalamus = resample(template.labels, TEMPLATE_GRID, { interpolation: 'labels' }).values.map(
      (label) => (label === 10 ? 3 : 0),
    );
    expect(dice(carried.values, thalamus, (value) => value === 3)).toBeGreaterThan(0.9);
  });
});

it('fits a dynamic scan without its vertex, from a start that the user gave', async () => {
  const head = reshaped(template, GRID, pose, [waves(2, 4)]);
  const late = slicesOf(simulatedScan(head, UPTAKE.tau), 0, 58);
  const early = slicesOf(simulatedScan(head, UPTAKE.flow, { seed: 2 }), 0, 58);
  const start = { from: TEMPLATE_SPACE, to: SCAN, affine: compose(shiftBy([8, -8, 8]), pose) };
  const { warp, quality } = await fitAtlas(atlas, { space: SCAN, late, early }, { start });
  const { labels } = await atlasRegions(atlas, warp, late.grid);
  expect(quality.verdict).toBe('good');
  expect(meanDice(labels.values, slicesOf(head.labels, 0, 58).values)).toBeGreaterThan(0.82);
});

it('fits a biased T1 image with a large lesion and large ventricles, and leaves the lesion out of the cortex', async () => {
  const bent = reshaped(template, GRID, pose, [waves(3, 3), swelling([0, -12, 16])]);
  const head = withLesion(bent, [42, 10, 25], 25);
  const t1 = withBias(head.t1);
  const { warp, quality } = await fitAtlas(atlas, { space: ANATOMY, image: t1 });
  const toGrid = { from: ANATOMY, to: SCAN, affine: compose(shiftBy([50, 0, -90]), rotationBy([10, 0, 20])) };
  const { labels } = await atlasRegions(atlas, warp, placeGrid(toGrid, GRID), { toGrid, t1 });
  expect(quality.verdict).toBe('good');
  expect(meanDice(labels.values, head.labels.values)).toBeGreaterThan(0.8);
  const lost = labels.values.filter(
    (_, voxel) => isCortex(bent.labels.values[voxel]) && !head.labels.values[voxel],
  );
  expect(lost.filter(isCortex).length / lost.length).toBeLessThan(0.1);
});

it('is not drawn away by a large lesion in a static scan, and says that it is there', async () => {
  const head = withLesion(reshaped(template, GRID, pose, [waves(3, 3)]), [42, 10, 25], 28);
  const { warp, quality } = await fitAtlas(atlas, {
    space: SCAN,
    late: simulatedScan(head, UPTAKE.raclopride),
  });
  expect(quality.faults).toMatchObject([{ code: 'lesion', verdict: 'doubtful' }]);
  const { labels } = await atlasRegions(atlas, warp, GRID);
  expect(meanDice(labels.values, head.labels.values)).toBeGreaterThan(0.8);
});

it.each([
  ['a phantom', () => NOT_HEADS['a cylinder with hot spheres'](centredGrid([50, 50, 44], 4))],
  ['a body scan', () => NOT_HEADS['a pelvis'](centredGrid([90, 66, 52], 4))],
  [
    'half a head',
    () => slicesOf(simulatedScan(reshaped(template, centredGrid([48, 56, 46], 4), pose), UPTAKE.flow), 0, 23),
  ],
  ['a blank image', () => drawn(GRID, () => 0)],
])('fails on %s', async (_, late) => {
  const { quality } = await fitAtlas(atlas, { space: SCAN, late: late() });
  expect(quality.verdict).toBe('failed');
  expect(quality.score).toBeLessThanOrEqual(0.3);
});

// Simulated patients whose binding is known: a head that is scanned twice, and small scans for whole cohorts.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAtlas } from '#main/formats/atlas-files';
import { sidecarOf } from '#main/formats/nifti/sidecar';
import { blur } from '#shared/imaging/gaussian';
import { invert, planeLength } from '#shared/imaging/grid';
import { rigidAffine } from '#shared/imaging/pose';
import { resample } from '#shared/imaging/resample';
import { IDENTITY } from '#shared/imaging/space';
import { Random } from '#shared/numerics/random';
import { tsvText } from './fitting';
import { centredGrid, reshaped, templateHead, waves } from './heads';
import { DURATIONS, HALF_LIFE_SEC, inputAt, SAMPLE_SEC, startsOf, tissue } from './known-study';
import { saveNifti } from './nifti';

const K1 = 0.5;
const K2_REFERENCE = 0.14;
export const VND = K1 / K2_REFERENCE;

const acquisitionOf = (tracer = 'raclopride', date = '2026-03-01') => ({
  startSec: startsOf(DURATIONS),
  durationSec: DURATIONS,
  injectionSec: 0,
  decay: { correctedToSec: 0 },
  nuclide: 'C11',
  halfLifeSec: HALF_LIFE_SEC,
  unit: 'Bq/mL',
  tracer,
  timeZero: { date, time: '10:00:00' },
});

/** The frames of one tissue with this BPND. A slow reference gives another shape with the same binding. */
function framesOf(bpnd, k2Reference = K2_REFERENCE) {
  const curve = tissue(K1, k2Reference / (1 + bpnd));
  return startsOf(DURATIONS).map((start, frame) => {
    const seconds = curve.slice(start, start + DURATIONS[frame] + 1);
    return (
      (seconds.reduce((sum, value) => sum + value) - (seconds[0] + seconds.at(-1)) / 2) / DURATIONS[frame]
    );
  });
}

function save(folder, name, grid, values, acquisition) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${name}_pet.json`), JSON.stringify(sidecarOf(acquisition)));
  return saveNifti(join(folder, `${name}_pet.nii`), grid, values);
}

function saveLabels(folder, name, grid, values, names) {
  writeFileSync(join(folder, `${name}_dseg.tsv`), tsvText([['index', 'name'], ...names]));
  return saveNifti(join(folder, `${name}_dseg.nii`), grid, values, { type: 'Uint8' });
}

export const BINDING = { cerebellum: 0, cortex: 0.2, thalamus: 0.8, caudate: 2, putamen: 2.5 };
const SLABS = Object.keys(BINDING);
const SMALL_GRID = centredGrid([6, 6, SLABS.length], 4);

/** A slice for each region of `BINDING`, too small to be a head. `binding` changes some regions' BPND. */
export function writeSmallScan(
  folder,
  name,
  { binding = {}, tracer, date, k2Reference, labelFolder = folder } = {},
) {
  const curves = Object.values({ ...BINDING, ...binding }).map((bpnd) => framesOf(bpnd, k2Reference));
  const inSlices = (valueOf) =>
    SLABS.flatMap((_, slab) => Array(planeLength(SMALL_GRID)).fill(valueOf(slab)));
  const values = DURATIONS.flatMap((_, frame) => inSlices((slab) => curves[slab][frame]));
  const scan = save(folder, name, SMALL_GRID, values, acquisitionOf(tracer, date));
  mkdirSync(labelFolder, { recursive: true });
  const names = SLABS.map((region, slab) => [slab + 1, region]);
  const labels = saveLabels(
    labelFolder,
    name,
    SMALL_GRID,
    inSlices((slab) => slab + 1),
    names,
  );
  return { scan, labels };
}

export function writeBlood(folder) {
  const path = join(folder, 'blood.tsv');
  writeFileSync(
    path,
    tsvText([['time', 'input_function [Bq/mL]'], ...SAMPLE_SEC.map((sec) => [sec, inputAt(sec)])]),
  );
  return path;
}

/** Every region's BPND, after a drug has taken this share of it. */
export const blocked = (occupancy) =>
  Object.fromEntries(Object.entries(BINDING).map(([name, bpnd]) => [name, bpnd * (1 - occupancy)]));

const CENTRE = [0, -18, 8];
const HEAD_GRID = centredGrid([46, 54, 44], 4, CENTRE);
const STRIATUM = [11, 12, 26, 50, 51, 58];
const HEAD_REGIONS = [
  [8, 'Left-Cerebellum-Cortex'],
  [47, 'Right-Cerebellum-Cortex'],
  [12, 'Left-Putamen'],
  [51, 'Right-Putamen'],
  [10, 'Left-Thalamus'],
];
const HEAD_BPND = 3;
const NOISE = 0.05;
let head;

/** Against that of grey matter. */
function deliveryOf(label) {
  if ([2, 41, 7, 46].includes(label)) return 0.5;
  if ([4, 5, 14, 15, 43, 44].includes(label)) return 0.1;
  return label === 250 ? 0.2 : Number(label > 0);
}

/** On a finer grid than the scans', so that the head keeps its shape in every position. */
async function drawHead() {
  const grid = centredGrid([74, 88, 70], 2.5, CENTRE);
  const { labels } = reshaped(templateHead(await loadAtlas()), grid, IDENTITY, [waves(3, 2)]);
  const [delivery, binding] = [deliveryOf, (label) => Number(STRIATUM.includes(label))].map((shareOf) => {
    const values = Float32Array.from(labels.values, shareOf);
    blur({ grid, values }, 7);
    return { grid, values };
  });
  return { labels, delivery, binding };
}

/**
 * A raclopride scan of one head, with its true labels. Only the striatum binds, and `occupancy` of that is blocked.
 * A voxel is a mixture of a free and a binding tissue, so blocking scales its BPND.
 */
export async function writeHeadScan(
  folder,
  name,
  { occupancy = 0, shiftMm = [0, 0, 0], turnDeg = [0, 0, 0], date, seed = 1 } = {},
) {
  head ??= await drawHead();
  const targetToSource = invert(rigidAffine({ shiftMm, turnDeg }, CENTRE));
  const placed = (image, interpolation) => resample(image, HEAD_GRID, { interpolation, targetToSource });
  const labels = placed(head.labels, 'labels');
  const delivery = placed(head.delivery, 'cubic').values;
  const binding = placed(head.binding, 'cubic').values;
  const free = framesOf(0);
  const bound = framesOf(HEAD_BPND * (1 - occupancy));
  const values = new Float32Array(delivery.length * DURATIONS.length);
  new Random(seed).fillNormal(values);
  for (let at = 0; at < values.length; at++) {
    const voxel = at % delivery.length;
    const frame = Math.floor(at / delivery.length);
    const activity = delivery[voxel] * free[frame] + binding[voxel] * (bound[frame] - free[frame]);
    values[at] = activity * (1 + NOISE * values[at]);
  }
  const scan = save(folder, name, HEAD_GRID, values, acquisitionOf('raclopride', date));
  const kept = labels.values.map((label) => (HEAD_REGIONS.some(([number]) => number === label) ? label : 0));
  return { scan, labels: saveLabels(folder, name, HEAD_GRID, kept, HEAD_REGIONS) };
}

/** Four controls, and four patients whose putamen has lost 0.8 of its BPND. Everyone's falls by 0.01 a year. */
export const COHORT = [
  { id: 'sub-01', group: 'control', age: 35, own: 0.03 },
  { id: 'sub-02', group: 'control', age: 62, own: -0.04 },
  { id: 'sub-03', group: 'control', age: 48, own: -0.01 },
  { id: 'sub-04', group: 'control', age: 55, own: 0.02 },
  { id: 'sub-05', group: 'PD', age: 71, own: 0.04 },
  { id: 'sub-06', group: 'PD', age: 58, own: -0.03 },
  { id: 'sub-07', group: 'PD', age: 66, own: -0.02 },
  { id: 'sub-08', group: 'PD', age: 50, own: 0.01 },
].map((person) => {
  const ageing = -0.01 * (person.age - 50);
  const putamen = BINDING.putamen + ageing + person.own - (person.group === 'PD' ? 0.8 : 0);
  const others = {
    caudate: 2 + ageing - person.own,
    thalamus: 0.8 + person.own,
    cortex: 0.2 - person.own / 2,
  };
  return { ...person, binding: { ...others, putamen } };
});

export function writeParticipants(folder) {
  const path = join(folder, 'participants.tsv');
  writeFileSync(
    path,
    tsvText([['participant_id', 'group', 'age'], ...COHORT.map(({ id, group, age }) => [id, group, age])]),
  );
  return path;
}

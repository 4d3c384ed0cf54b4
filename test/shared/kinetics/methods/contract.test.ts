// What every registered method must do, with each input that it takes.
import { afterAll, describe, expect, test } from 'vitest';
import { SlicePool } from '#main/analysis/threads/pool';
import { voxelCount } from '#shared/imaging/grid';
import { fitCurves, reviewCurve } from '#shared/kinetics/fitting/curve-fit';
import { framesOfBlocks } from '#shared/acquisition/frames';
import { METHODS } from '#shared/kinetics/methods/registry';
import { convolveOverFrames, frameAverages } from '#shared/kinetics/models/sampled-curve';
import { makeSetup } from '#shared/kinetics/fitting/setup';
import { Status } from '#shared/kinetics/fitting/status';
import { planForTable } from '#shared/kinetics/planning/table-plan';
import { plusScaled, scaled } from '#shared/numerics/vectors';
import { Random } from '#shared/numerics/random';
import { differences, mostlyWithin } from '#test/support/fitting';
import { analysers, protocolFor } from '#test/support/phantom-study';
import { remembered } from '#test/support/remembered';

const open = analysers(3);
const once = remembered();
const single = new SlicePool(1);
afterAll(() => single.close());

const frames = framesOfBlocks([12, 10], [16, 30], [20, 60], [15, 240]);
const timeMin = Array.from({ length: 1081 }, (_, i) => i / 12);
const plasma = {
  timeMin,
  values: timeMin.map((t) => 60 * t * Math.exp(-1.5 * t) + 6 * (Math.exp(-0.02 * t) - Math.exp(-2 * t))),
};
const oneTissue = (K1, k2) => scaled(convolveOverFrames(plasma, k2, frames), K1);
const K2REF = 0.125;
const reference = oneTissue(0.5, K2REF);
const tissue = oneTissue(0.45, 0.05);

const DOSED = { unit: 'kBq/mL', doseMbq: 200, weightKg: 50 };
const SUV_PER_UNIT = 0.25;

/** A curve for which a method is exact, and its truth. */
function truthFor({ id }, input) {
  if (id === 'suvr') return [scaled(reference, 1.7), { SUVR: 1.7 }];
  if (id === 'suv') return [reference.map(() => 6), { SUV: 6 * SUV_PER_UNIT }];
  if (id === 'patlak') {
    const trapped =
      input === 'plasma'
        ? convolveOverFrames(plasma, 0, frames)
        : plusScaled(oneTissue(0.5 / K2REF, 0), -1 / K2REF, reference);
    return [
      plusScaled(scaled(trapped, 0.02), 0.6, input === 'plasma' ? frameAverages(plasma, frames) : reference),
      { Ki: 0.02, V0: 0.6 },
    ];
  }
  if (id === '2tcm-irr')
    return [
      plusScaled(oneTissue(0.02, 0), 1, oneTissue(0.08, 0.2)),
      { Ki: 0.02, K1: 0.1, k2: 0.16, k3: 0.04 },
    ];
  if (id === '2tcm') return [plusScaled(oneTissue(0.15, 0.025), 1, oneTissue(0.3, 0.3)), { VT: 7, K1: 0.45 }];
  return [
    tissue,
    input === 'plasma'
      ? { VT: 9, K1: 0.45, k2: 0.05 }
      : { DVR: 2.25, BPND: 1.25, R1: 0.9, k2: 0.1125, k2ref: K2REF },
  ];
}

const acquisition = {
  startSec: frames.startMin.map((minutes) => Math.round(60 * minutes)),
  durationSec: frames.durationMin.map((minutes) => Math.round(60 * minutes)),
  injectionSec: 0,
  decay: { correctedToSec: 0 },
  nuclide: 'C11',
  halfLifeSec: 1221.8,
  unit: null,
  tracer: null,
  timeZero: null,
};
const grid = {
  size: [19, 7, 5],
  voxelToRas: [
    [2, 0, 0, 0],
    [0, 2, 0, 0],
    [0, 0, 3, 0],
  ],
};
const random = new Random(7);
const noisy = (curve) =>
  curve.map((value, i) => Math.fround(value + (0.3 * random.normal()) / Math.sqrt(frames.durationMin[i])));
const voxels = Array.from({ length: voxelCount(grid) }, (_, v) =>
  noisy(v % 19 < 9 ? tissue : oneTissue(0.4, 0.08)),
);
const HOSTILE = [
  tissue.map(() => 0),
  tissue.with(20, NaN),
  tissue.with(62, Infinity),
  tissue.map(() => 5),
  scaled(tissue, -1),
  tissue.with(61, 0),
  scaled(tissue, 1e36),
  scaled(tissue, 1e-42),
  tissue.map((_, i) => Number(i === 62)),
  tissue.map(() => random.normal()),
];

function* planesOf(curves) {
  for (const frame of frames.midMin.keys()) {
    for (let start = 0; start < curves.length; start += 19 * 7)
      yield Float32Array.from(curves.slice(start, start + 19 * 7), (curve) => curve[frame]);
  }
}

const WITH_HOSTILE = voxels.map((curve, v) => HOSTILE[(v - 40) / 3] ?? curve);
const WITH_MULTIPLES = voxels.map((curve, v) => (v % 19 < 12 ? scaled(reference, v < 133 ? 1 : 1.5) : curve));
const uniformImage = (curve) => once(curve, () => voxels.map(() => curve));

/** Every method is tried on the same few images, so each is stored once. */
const stored = new Map();
function analyserOf(curves, unit, pool) {
  if (!stored.has(curves)) stored.set(curves, remembered());
  return stored.get(curves)([unit, pool === single], () =>
    open({ grid, acquisition }, planesOf(curves.map((curve) => scaled(curve, unit))), pool),
  );
}

const CASES = METHODS.flatMap((method) => method.inputs.map((input) => [method.id, input, method]));

describe.each(CASES)('%s with a %s input', (id, input, method) => {
  const inputsIn = (unit) => ({
    regions: [],
    referenceTable: { acquisition, columns: [{ name: 'reference', values: scaled(reference, unit) }] },
    blood: [
      {
        name: 'blood',
        wholeBlood: null,
        plasma: null,
        parentFraction: null,
        decayCorrected: true,
        inputFunction: { timeSec: scaled(timeMin, 60), values: scaled(plasma.values, unit), unit: null },
      },
    ],
  });
  const protocol = (more = {}) =>
    protocolFor(input, {
      methods: [id],
      reference: [],
      mask: 'none',
      ...more,
      ...(method.needs.dose && { corrections: DOSED, plasma: { delaySec: 0, unit: DOSED.unit } }),
    });
  const FIXED = {
    tstarMin: 20,
    k2ref: K2REF,
    plasma: { delaySec: 0 },
    settings: { max: 50, repair: 'none', k2aMin: 0.006 },
  };
  const setup = makeSetup({
    frames,
    input,
    reference,
    plasma,
    meanCurve: tissue,
    k2refPerMin: K2REF,
    tstarMin: 20,
    highBindingEstimate: 9,
    suvFactor: SUV_PER_UNIT,
  });
  const testIf = (applies) => (applies ? test : () => {});
  const voxelTest = testIf(!method.regionalOnly);
  const dvrTest = testIf(method.measures(input)[0].id === 'DVR');
  const spatial = id.endsWith('-sc');

  async function maps(curves, { unit = 1, pool = undefined, ...more } = {}) {
    const analyser = await analyserOf(curves, unit, pool);
    const [result] = await analyser.fit(await analyser.prepare(inputsIn(unit), protocol(more)));
    return { values: result.maps.map(({ volume }) => volume.values), status: result.status.values };
  }
  function rows(curves, { unit = 1, ...more } = {}) {
    const columns = curves.map((curve, at) => ({ name: `c${at}`, values: scaled(curve, unit) }));
    const plan = planForTable({ acquisition, columns }, inputsIn(unit), protocol(more));
    return fitCurves(plan.setup, id, plan.regionCurves).map(({ estimates }) => Object.values(estimates));
  }

  testIf(input === 'plasma')('reads the reference curve only if it says that it has an instrument', () => {
    const curves = [{ name: '', values: voxels[0] }];
    const [one, other] = [reference, null].map((reference) => fitCurves({ ...setup, reference }, id, curves));
    if (method.hasInstrument) expect(one).not.toEqual(other);
    else expect(one).toEqual(other);
  });

  test('recovers noise-free truth, and its model follows the curve', async () => {
    const [curve, truth] = truthFor(method, input);
    const { estimates, model } = reviewCurve(setup, id, { name: '', values: curve });
    const known = Object.keys(truth).filter((key) => key in estimates);
    expect(known[0]).toBe(method.measures(input)[0].id);
    // Frames make integrals and convolutions inexact; the table of basis functions has steps of 4.8%.
    for (const key of known)
      expect(Math.abs(estimates[key] / truth[key] - 1), key).toBeLessThan(key === known[0] ? 0.005 : 0.025);
    expect(differences(model.slice(-10), curve.slice(-10)).at(-1)).toBeLessThan(0.01);
    if (method.regionalOnly) return;
    const { values } = await maps(uniformImage(curve), FIXED);
    expect(
      differences(
        values[0],
        values[0].map(() => truth[known[0]]),
      ).at(-1),
    ).toBeLessThan(0.005);
  });

  testIf(!method.needs.dose)('ignores the activity unit, automatic choices included', async () => {
    const few = voxels.slice(0, 12);
    const mainIn = (unit) => rows(few, { unit }).map(([main]) => main);
    const asIs = mainIn(1);
    for (const unit of [37e3, 1e-6]) {
      expect(differences(mainIn(unit), asIs).at(-1)).toBeLessThan(1e-4);
    }
    if (!method.regionalOnly)
      expect(
        mostlyWithin((await maps(voxels, { unit: 37e3 })).values[0], (await maps(voxels)).values[0]),
      ).toBeLessThan(1e-4);
  });

  voxelTest('gives the same bits on any number of threads', async () => {
    expect(await maps(voxels, { pool: single, uncertainty: true })).toEqual(
      await maps(voxels, { uncertainty: true }),
    );
  });

  // `1tcm` has one search for voxels and another for curves, which have their own test.
  testIf(!method.regionalOnly && id !== '1tcm')(
    'gives a voxel what it gives a one-curve table, spatial steps aside',
    async () => {
      const { values } = await maps(voxels, { ...FIXED, methods: [spatial ? id.replace('-sc', '') : id] });
      for (const voxel of [0, 75, 664])
        expect(rows([voxels[voxel]], FIXED)[0]).toEqual(values.map((map) => map[voxel]));
    },
  );

  test('never yields Infinity, and a bad curve harms only itself', async () => {
    const fits = rows([...HOSTILE, voxels[20]], FIXED);
    expect(fits.flat().filter((value) => Math.abs(value) === Infinity)).toEqual([]);
    expect(fits.slice(0, 3).flat().filter(Number.isFinite)).toEqual([]);
    expect(fits.at(-1)[0]).toBe(rows([voxels[20]], FIXED)[0][0]);
    if (method.regionalOnly) return;

    // The voxel of 1e36 decides the mask's mean curve, against which blood is checked, so no plan is made on it.
    const { values, status } = await maps(WITH_HOSTILE, {
      uncertainty: true,
      ...FIXED,
      settings: { max: 50 },
    });
    expect(values.flatMap((map) => [...map]).filter((value) => Math.abs(value) === Infinity)).toEqual([]);
    expect([status[40], status[43], status[46]]).toEqual([
      Status.noEstimate,
      Status.nonFinite,
      Status.nonFinite,
    ]);
    const voxelsWhere = (holds) => [...voxels.keys()].filter(holds);
    const blank = voxelsWhere((v) => Number.isNaN(values[0][v]));
    expect(blank).toEqual(
      voxelsWhere((v) => status[v] === Status.noEstimate || status[v] === Status.nonFinite),
    );
    expect(blank.filter((v) => !HOSTILE[(v - 40) / 3])).toEqual([]);
  });

  dvrTest('maps a multiple of the reference to that multiple', async () => {
    const { values } = await maps(WITH_MULTIPLES, FIXED);
    for (const [voxel, ratio] of [
      [0, 1],
      [11, 1],
      [140, 1.5],
    ])
      expect(values[0][voxel]).toBeCloseTo(ratio, 4);
    const k2 = method.measures(input).findIndex((measure) => measure.id === 'k2');
    if (k2 >= 0 && !method.needs.k2ref) expect(values[k2][0]).toBeNaN();
  });
});

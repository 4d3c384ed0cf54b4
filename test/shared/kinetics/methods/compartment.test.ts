import { describe, expect, test } from 'vitest';
import { parseProtocol } from '#shared/contract/stored/protocol';
import { planText, readPlan } from '#shared/contract/stored/plan';
import { fitCurves } from '#shared/kinetics/fitting/curve-fit';
import { prepareEstimator } from '#shared/kinetics/fitting/estimator';
import { Curves } from '#shared/kinetics/kernels/curves';
import { Neighbourhood } from '#shared/kinetics/kernels/neighbourhood';
import { givesMaps } from '#shared/kinetics/methods/registry';
import { fitRegions } from '#shared/kinetics/regional/standard-errors';
import { Random } from '#shared/numerics/random';
import { scoped } from '#shared/numerics/simd/workspace';
import { TracerScan, worstError } from '#test/support/tracer-scan';

const NO_DELAY = { delaySec: 0 };

describe('the one-tissue model', () => {
  const scan = new TracerScan('UCB-J', { bloodVolume: 0.04 });
  const planWith = (settings) =>
    scan.fitTable({ methods: ['1tcm'], plasma: NO_DELAY, settings }, scan.blood()).plan;

  test.each(['each', 0.04, 0])('gives voxels by basis functions what it gives curves, with vB %s', (vB) => {
    const { setup } = planWith({ vB });
    const random = new Random(5);
    const sds = scan.noiseSds(0.15)[1];
    const curves = Array.from({ length: 60 }, (_, at) => ({
      name: '',
      values: scan.curves[at % 4].map((value, i) => Math.fround(value + sds[i] * random.normal())),
    }));
    const { measures, fit } = prepareEstimator(setup, '1tcm');
    const maps = scoped(() => {
      const batch = {
        curves: Curves.of(
          curves.map(({ values }) => values),
          sds.length,
        ),
        neighbours: new Neighbourhood(Uint32Array.of(0, 60), 60, [2, 2]),
      };
      return fit(batch).values.map((row) => [...row]);
    });
    const fits = fitCurves(setup, '1tcm', curves);
    measures.forEach(({ id }, row) => {
      const gaps = fits.map(
        ({ estimates }, at) => Math.abs(maps[row][at] - estimates[id]) / (Math.abs(estimates[id]) + 0.01),
      );
      expect(Math.max(...gaps), id).toBeLessThan(1e-3);
    });
    const volumes = new Set(maps[3]);
    if (vB === 'each') expect(volumes).toContain(0);
    else expect([...volumes]).toEqual([Math.fround(vB)]);
  });

  test('had no maps in the results of version 3', () => {
    const stored = JSON.parse(planText(planWith({})));
    expect(givesMaps(readPlan(JSON.stringify(stored)).setup, '1tcm')).toBe(true);
    stored.protocol.version = 3;
    expect(givesMaps(readPlan(JSON.stringify(stored)).setup, '1tcm')).toBe(false);
  });
});

describe('vB of the compartment models', () => {
  const scan = new TracerScan('raclopride', { bloodVolume: 0.06 });
  const volumes = (settings, plasma = {}) =>
    scan.fitTable({ methods: ['2tcm'], settings, plasma: { ...NO_DELAY, ...plasma } }, scan.blood()).of('vB');

  test('is shared from the whole brain', () => {
    const shared = new Set(volumes({ vB: 'shared' }));
    expect(shared.size).toBe(1);
    expect([...shared][0]).toBeCloseTo(0.06, 2);
  });

  test('follows the blood volume that is subtracted, unless each curve is to have its own', () => {
    expect(volumes({}, { bloodVolume: 0.03 })).toEqual(Array(4).fill(Math.fround(0.03)));
    expect(worstError(volumes({ vB: 'each' }, { bloodVolume: 0.03 }), Array(4).fill(0.06))).toBeLessThan(
      0.02,
    );
  });
});

describe('a trapped tracer', () => {
  const scan = new TracerScan('FDG', { bloodVolume: 0.05 });
  const influxes = scan.rates.map(({ K1, k2, k3 }) => (K1 * k3) / (k2 + k3));
  const fitWith = (plasma, methods = ['2tcm-irr'], own = scan) =>
    own.fitTable({ methods, plasma: { ...NO_DELAY, ...plasma } }, own.blood());

  test('gives its rate constants to the irreversible model', () => {
    const { of } = fitWith({});
    expect(worstError(of('Ki'), influxes)).toBeLessThan(0.005);
    for (const id of ['K1', 'k2', 'k3'])
      expect(
        worstError(
          of(id),
          scan.rates.map((rates) => rates[id]),
        ),
        id,
      ).toBeLessThan(0.01);
  });

  test('has the same metabolic rate with glucose in either unit, and keeps it when stored', () => {
    const { of, plan } = fitWith({ glucose: { value: 5, unit: 'mmol/L' }, lumpedConstant: 0.8 });
    expect(
      worstError(
        of('CMRglu'),
        influxes.map((ki) => (100 * ki * 5) / 0.8),
      ),
    ).toBeLessThan(0.005);
    const inMg = fitWith({ glucose: { value: 90.08, unit: 'mg/dL' }, lumpedConstant: 0.8 });
    expect(worstError(inMg.of('CMRglu'), of('CMRglu'))).toBeLessThan(1e-6);
    const [{ estimates }] = fitRegions(readPlan(planText(plan)), '2tcm-irr');
    expect(estimates.CMRgluse / estimates.Kise).toBeCloseTo(625, 1);
  });

  test('gets it by Patlak too, with the usual lumped constant stated', () => {
    const { of, plan } = fitWith({ glucose: { value: 6.5, unit: 'mmol/L' } }, []);
    expect(of('CMRglu')[0] / of('Ki')[0]).toBeCloseTo(1000, 2);
    expect(plan.choices).toContainEqual(expect.objectContaining({ key: 'lumpedConstant', value: 0.65 }));
  });

  test('refuses glucose in the wrong unit or for another tracer, and says where it goes unused', () => {
    expect(() => fitWith({ glucose: { value: 90, unit: 'mmol/L' } })).toThrow(/Check its unit/);
    expect(() => fitWith({ glucose: { value: 5, unit: 'mg/dL' } })).toThrow(/Check its unit/);
    expect(() => parseProtocol({ plasma: { glucose: 5 } })).toThrow(/plasma.glucose/);
    const glucose = { value: 5, unit: 'mmol/L' };
    expect(() => fitWith({ glucose }, ['patlak'], new TracerScan('FDOPA'))).toThrow(/does not trace glucose/);
    expect(fitWith({ glucose }, ['logan']).plan.problems.map(({ code }) => code)).toContain('glucose-unused');
  });
});

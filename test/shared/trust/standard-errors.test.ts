import { describe, expect, test } from 'vitest';
import { fitCurves } from '#shared/kinetics/fitting/curve-fit';
import { methodsFor } from '#shared/kinetics/methods/registry';
import { makeSetup } from '#shared/kinetics/fitting/setup';
import { medianOf, robustSd, sortedFinite } from '#shared/numerics/statistics';
import { Phantom } from '#shared/simulation/phantom/phantom';
import { Random } from '#shared/numerics/random';
import { analysers, inputsOf, protocolFor, referenceTableOf } from '#test/support/phantom-study';
import { remembered } from '#test/support/remembered';

const open = analysers();
const once = remembered();
const SEEDS = 40;

/** By method, the median standard error over the median true scatter, in a slice through the striatum. */
async function errorsOverScatter(input, options) {
  const phantom = new Phantom({ size: [40, 48, 1], fieldOfViewMm: [80, 96, 2], ...options });
  const methods = methodsFor(input)
    .filter((method) => !method.regionalOnly && !method.needs.dose)
    .map(({ id }) => id);
  // Both inputs are tried on the same noisy copies.
  const copy = (seed) => once([options, seed], () => open(phantom, phantom.planes(seed)));
  const first = await copy(1000);
  const inputs = { ...inputsOf(phantom), referenceTable: referenceTableOf(phantom) };
  const prepared = await first.prepare(
    inputs,
    protocolFor(input, { methods, reference: [], uncertainty: true }),
  );
  const withErrors = await first.fit(prepared);

  prepared.plan.setup.uncertainty = false;
  const repeats = [];
  for (let seed = 1; seed <= SEEDS; seed++) repeats.push(await (await copy(seed)).fit(prepared));
  const brain = [...phantom.truth('dvr').values.entries()]
    .filter(([, dvr]) => dvr >= 1)
    .map(([voxel]) => voxel);
  expect(brain.length).toBeGreaterThan(500);
  return methods.map((id, at) => {
    const scatter = brain.map((voxel) =>
      robustSd(sortedFinite(repeats.map((maps) => maps[at].maps[0].volume.values[voxel]))),
    );
    const { measure, volume } = withErrors[at].maps.at(-1);
    expect(measure.id).toBe(`${withErrors[at].maps[0].measure.id}se`);
    return [id, medianOf(brain.map((voxel) => volume.values[voxel])) / medianOf(scatter)];
  });
}

describe.each(['reference', 'plasma'])('standard-error maps with a %s input', (input) => {
  test.each([
    [0.2, 0],
    [0.5, 0],
    [0.2, 5],
    [0.5, 5],
  ])(
    'are within a quarter of the true scatter at noise %f, correlated over %d mm',
    async (noise, noiseCorrelationMm) => {
      const ratios = await errorsOverScatter(input, { noise, noiseCorrelationMm });
      expect(ratios.filter(([, ratio]) => !(Math.abs(ratio - 1) <= 0.25))).toEqual([]);
    },
  );
});

test.each([
  ['reference', 'srtm', 'DVR'],
  ['reference', 'mtls1-sc', 'DVR'],
  ['plasma', 'ma1', 'VT'],
  ['plasma', '1tcm', 'VT'],
])('the errors of regional fits match their scatter: %s, %s', (input, methodId, measure) => {
  const phantom = new Phantom({ size: [4, 4, 4] });
  const { frames, plasma } = phantom;
  const { curve } = phantom.regions.find(({ name }) => name === 'Right-Putamen');
  const reference = referenceTableOf(phantom).columns[0].values;
  const setup = makeSetup({
    frames,
    input,
    plasma,
    reference,
    tstarMin: 15,
    halfLifeMin: 20.4,
    uncertainty: true,
  });
  const random = new Random(3);
  const noisy = () =>
    curve.map(
      (value, i) =>
        value +
        5 * random.normal() * Math.sqrt((value * 2 ** (frames.midMin[i] / 20.4)) / frames.durationMin[i]),
    );
  const fits = fitCurves(
    setup,
    methodId,
    Array.from({ length: 150 }, () => ({ name: '', values: noisy() })),
  );
  const scatter = robustSd(sortedFinite(fits.map(({ estimates }) => estimates[measure])));
  expect(
    Math.abs(medianOf(fits.map(({ estimates }) => estimates[`${measure}se`])) / scatter - 1),
  ).toBeLessThan(0.25);
});

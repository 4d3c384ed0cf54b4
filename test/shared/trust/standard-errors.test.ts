import { describe, expect, test } from 'vitest';
import { methodsFor } from '#shared/kinetics/methods/registry';
import { medianOf, robustSd, sortedFinite } from '#shared/numerics/statistics';
import { Phantom } from '#shared/simulation/phantom/phantom';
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

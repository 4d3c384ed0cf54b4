import { expect, test } from 'vitest';
import { advise } from '#main/analysis/advice/advise';
import { Phantom } from '#shared/simulation/phantom/phantom';
import { REFERENCE_REGIONS } from '#shared/simulation/phantom/tissues';
import { relativeError } from '#shared/trust/advice';
import { analysers, inputsOf, protocolFor } from '#test/support/phantom-study';

const open = analysers();

test.each([
  ['reference', 'fast', 0.2, 0, 0, 'all'],
  ['reference', 'fast', 0.5, 5, 5, 'all'],
  ['reference', 'slow', 0.5, 0, 4, 'all'],
  ['reference', 'slow', 0.2, 5, 5, 'reference'],
  ['reference', 'fast', 0.5, 0, 0, 'reference'],
  ['plasma', 'fast', 0.5, 0, 4, 'all'],
  ['plasma', 'slow', 0.2, 5, 5, 'all'],
  ['plasma', 'slow', 0.5, 0, 0, 'reference'],
])(
  'its first choice is within a tenth of the best RMSE: %s input, %s tracer, noise %f over %d mm, blur %d mm, %s regions',
  async (input, tracer, noise, noiseCorrelationMm, blurMm, labelled) => {
    const options = {
      size: [64, 80, 12],
      fieldOfViewMm: [160, 200, 150],
      tracer,
      noiseCorrelationMm,
      blurMm,
    };
    const [phantom, clean] = [noise, 0].map((level) => new Phantom({ ...options, noise: level }));
    const analyser = await open(phantom, phantom.planes());
    const inputs = inputsOf(phantom);
    if (labelled === 'reference')
      inputs.regions = inputs.regions.filter(({ name }) => REFERENCE_REGIONS.includes(name));
    const advice = await advise(analyser, inputs, protocolFor(input));

    // Blur mixes tissues, so a voxel's truth is what its noise-free curve gives.
    const exact = await open(clean, clean.planes());
    const unbiased = protocolFor(input, { methods: [input === 'plasma' ? 'ma1' : 'srtm'] });
    const truth = (await exact.fit(await exact.prepare(inputs, unbiased)))[0].maps[0].volume.values;
    const brain = [...phantom.labels().values.entries()].filter(([, label]) => label).map(([voxel]) => voxel);
    const byCandidate = new Map();
    for (const denoised of [false, true]) {
      const methods = advice.ranking
        .filter((score) => score.denoised === denoised)
        .map(({ methodId }) => methodId);
      const protocol = protocolFor(input, { methods, denoise: denoised ? 'on' : 'off' });
      for (const result of await analyser.fit(await analyser.prepare(inputs, protocol)))
        byCandidate.set(`${result.methodId} ${denoised}`, result);
    }
    const results = advice.ranking.map(({ methodId, denoised }) =>
      byCandidate.get(`${methodId} ${denoised}`),
    );
    const rmse = results.map(({ maps: [{ volume }] }) =>
      Math.sqrt(
        brain.reduce((sum, voxel) => sum + relativeError(volume.values[voxel], truth[voxel]) ** 2, 0) /
          brain.length,
      ),
    );
    expect(rmse[0] / Math.min(...rmse)).toBeLessThanOrEqual(1.1);
    expect(advice.modelWarning).toBeNull();
    expect(Math.abs(advice.noiseLevel / noise - 1)).toBeLessThan(0.25);
    expect(Math.abs(advice.correlationMm - noiseCorrelationMm)).toBeLessThan(0.5);
  },
);

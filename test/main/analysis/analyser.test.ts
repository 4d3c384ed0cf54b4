import { truncateSync } from 'node:fs';
import { timingSettingsOf } from '#shared/acquisition/timing';
import { expect, test } from 'vitest';
import { withPool } from '#main/analysis/threads/pool';
import { errorMessage } from '#main/formats/files/error-message';
import { gather, sliceOfSet } from '#shared/imaging/voxel-set';
import { Status } from '#shared/kinetics/fitting/status';
import { Phantom } from '#shared/simulation/phantom/phantom';
import { analysers, inputsOf, protocolFor } from '#test/support/phantom-study';

const open = analysers();
const phantom = new Phantom({ size: [24, 28, 40] });
const inputs = inputsOf(phantom);
const protocol = protocolFor('reference', { denoise: 'off' });

test('a fit reports its progress, and takes slices in the order asked for', async () => {
  const analyser = await open(phantom, phantom.planes());
  const prepared = await analyser.prepare(inputs, protocol);
  const fractions = [];
  const planes = [];
  const [{ maps }] = await analyser.fit(prepared, { onProgress: (_, fraction) => fractions.push(fraction) });
  expect(fractions).toEqual(Array.from({ length: 40 }, (_, at) => (at + 1) / 40));
  for await (const [{ values }] of analyser.fitSlices(prepared, {}, { order: [20, 7] }))
    planes.push(values[0]);
  expect(planes).toEqual(
    [20, 7].map((slice) => maps[0].volume.values.slice(24 * 28 * slice, 24 * 28 * (slice + 1))),
  );
});

test("packed slices hold the mask's voxels, also where one of them has no curve", async () => {
  const planes = Array.from(phantom.planes(), (plane) => plane.slice());
  planes[30 * 40 + 20][12 + 24 * 14] = NaN;
  const analyser = await open(phantom, planes);
  const prepared = await analyser.prepare(inputs, protocol);
  const order = [20, 21, 39];
  const slicesOf = async (isPacked) => {
    const slices = [];
    for await (const [slice] of analyser.fitSlices(prepared, {}, { order, isPacked })) slices.push(slice);
    return slices;
  };
  const whole = await slicesOf(false);
  expect(whole[0].status[12 + 24 * 14]).toBe(Status.nonFinite);
  expect(await slicesOf(true)).toEqual(
    whole.map(({ values, status }, at) => {
      const mask = sliceOfSet(prepared.mask, analyser.scan.grid, order[at]);
      return { values: values.map((plane) => gather(mask, plane)), status: gather(mask, status) };
    }),
  );
});

test('a cancelled fit stops within a slice, and the pool goes on', async () => {
  const analyser = await open(phantom, phantom.planes());
  const prepared = await analyser.prepare(inputs, protocol);
  const controller = new AbortController();
  let done = 0;
  const onProgress = () => ++done === 3 && controller.abort();
  expect(await analyser.fit(prepared, { signal: controller.signal, onProgress }).catch(errorMessage)).toBe(
    'Cancelled.',
  );
  expect(done).toBe(3);
  expect(
    (await analyser.fit(prepared))[0].maps[0].volume.values.filter(Number.isFinite).length,
  ).toBeGreaterThan(1000);
});

test('a thread that dies fails its job with a message, and is replaced', () =>
  withPool(1, async (pool) => {
    const analyser = await open(phantom, phantom.planes(), pool);
    const prepared = await analyser.prepare(inputs, protocol);
    const slow = {
      ...prepared,
      plan: { ...prepared.plan, setup: { ...prepared.plan.setup, uncertainty: true } },
    };
    const onProgress = (_, fraction) => fraction === 5 / 40 && pool.threads[0].worker.terminate();
    expect(await analyser.fit(slow, { onProgress }).catch(errorMessage)).toMatch(/a worker thread stopped/);
    expect(await analyser.fit(prepared)).toHaveLength(1);
  }));

test('frames and voxel curves are read as they were stored', async () => {
  const analyser = await open(phantom, phantom.planes());
  const values = Array.from(phantom.planes(), (plane) => [...plane]).flat();
  const voxels = 24 * 28 * 40;
  const voxel = 12 + 24 * (14 + 28 * 20);
  expect([...(await analyser.readFrames([30], timingSettingsOf(protocol))).values]).toEqual(
    values.slice(30 * voxels, 31 * voxels),
  );
  const [curve] = await analyser.curves([Uint32Array.of(voxel, 1)], timingSettingsOf(protocol));
  expect(curve.values).toEqual(values.filter((_, at) => at % voxels === voxel));
  // Frames 34 and 35 last one minute and four.
  expect(
    (await analyser.readFrames([33, 34], timingSettingsOf(protocol))).values[voxel] /
      (0.2 * curve.values[33] + 0.8 * curve.values[34]),
  ).toBeCloseTo(1, 6);

  truncateSync(analyser.scan.voxels.file, 4 * voxels);
  await expect(analyser.readFrames([30], timingSettingsOf(protocol))).rejects.toThrow(/has become shorter/);
});

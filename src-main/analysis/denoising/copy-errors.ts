// The errors of a denoised map, from a simulation of the whole analysis. The denoised scan stands in for the truth.
// Noise from the scan itself is added to it, and the copy is denoised and fitted again. How far that lands from the
// map holds both the noise that gets through and the detail that is smoothed away. One more fit, with what denoising
// took out of the scan itself, shows where the stand-in may lack a spot.
import type { JobOptions } from '#shared/contract/job';
import { addTo } from '#shared/imaging/coarse-series';
import { planeLength } from '#shared/imaging/grid';
import { gather, paintSet, scatter } from '#shared/imaging/voxel-set';
import { measuresOf } from '#shared/kinetics/fitting/estimator';
import { isDistributionVolume } from '#shared/kinetics/methods/measures';
import {
  boxPlaneLength,
  newFields,
  rowsOfBox,
  type Box,
  type Field,
} from '#shared/restoration/denoising/box';
import type { Components } from '#shared/restoration/denoising/components';
import { noiseShapesOfCopies } from '#shared/restoration/denoising/copies';
import { MAIN_COMPONENTS, projectorOf } from '#shared/restoration/denoising/temporal-basis';
import type { FitContext, SliceOfMask } from '../threads/fit-task';
import type { MapOptions, SlicePool } from '../threads/pool';
import type { DenoisedScan } from './denoised-scan';
import { denoise, newRoom, type Room } from './denoise';
import { passOptions, releaseThreadMemory, slabsOf, slicesOf } from './slabs';
import { Tally, type MeanAround } from './tally';

const COPIES = 3;
/** Under this Gaussian, what denoising took out loses most of its noise, and a lesion keeps much of its height. */
const DETAIL_SD_MM = 2;

/** Yields each slice of the box, with each method's main measure in it; NaN where it has none. */
async function* mapSlices(
  pool: SlicePool,
  context: FitContext,
  items: readonly SliceOfMask[],
  denoised: Components,
  job: MapOptions,
) {
  const { box } = denoised;
  const rows = rowsOfBox(box, context.stack.grid);
  const inBox = items.filter(({ slice }) => slice >= box.corner[2] && slice < box.corner[2] + box.size[2]);
  const setup = { ...context.setup, uncertainty: false };
  const plain = { ...context, setup, stack: { ...context.stack, denoised }, isPacked: true };
  const plane = new Float32Array(planeLength(context.stack.grid)).fill(NaN);
  let done = 0;
  for await (const methods of pool.map('fit', plain, inBox, job)) {
    const { slice, mask } = inBox[done];
    const planes = methods.map(({ values }) => {
      scatter(mask, values[0], plane);
      return gather(rows, plane);
    });
    paintSet(mask, plane, NaN);
    yield { start: (slice - box.corner[2]) * boxPlaneLength(box), planes };
    done++;
  }
}

/** The denoised scan with what was taken out of its main components, smoothed. It lasts until `room` is used again. */
async function withRemovedDetail(
  pool: SlicePool,
  { model: { stack, box, strays, basis }, components }: DenoisedScan,
  { main, pilot: removed }: Room,
  job: MapOptions,
): Promise<Components> {
  const vectors = basis.shapes.slice(0, MAIN_COMPONENTS).map((shape) => projectorOf(basis, shape));
  await pool.collect('projectBox', { stack, box, strays, vectors, fields: removed }, slicesOf(box), job);
  for (const [at, to] of main.entries()) {
    addTo(removed[at], -1, components.amounts[at]);
    await pool.collect(
      'smoothField',
      { box, from: removed[at], sdMm: DETAIL_SD_MM, to },
      slabsOf(box, pool),
      job,
    );
    addTo(to, 1, components.amounts[at]);
  }
  return { ...components, amounts: [...main, ...components.amounts.slice(MAIN_COMPONENTS)] };
}

/** `spare` is any three fields. */
function meansOnThreads(pool: SlicePool, box: Box, spare: Field[], job: MapOptions): MeanAround {
  const [from, means, totalWeights] = spare;
  return async (values, weights, sdMm) => {
    const smoothInto = (to: Field) =>
      pool.collect('smoothField', { box, from, sdMm, to }, slabsOf(box, pool), job);
    from.set(values);
    await smoothInto(means);
    from.set(weights);
    await smoothInto(totalWeights);
    for (let v = 0; v < means.length; v++) means[v] /= totalWeights[v];
    return means;
  };
}

/** For each method, the standard error that the voxels' own noise causes. */
export async function errorsFromCopies(
  pool: SlicePool,
  { model, components }: DenoisedScan,
  context: FitContext,
  items: readonly SliceOfMask[],
  { signal, onProgress }: JobOptions,
): Promise<Field[]> {
  const { stack, box, strays, basis } = model;
  // All of it stays on the threads that denoise, whose memory has grown already.
  const job = passOptions(box, pool, { signal });
  await releaseThreadMemory(box, pool);
  const tallies = context.methodIds.map(
    (id) => new Tally(box, isDistributionVolume(measuresOf(context.setup, id)[0])),
  );
  for await (const { start, planes } of mapSlices(pool, context, items, components, job))
    planes.forEach((plane, at) => tallies[at].map.set(plane, start));
  const noisy = newFields(box, basis.shapes.length);
  const room = newRoom(box);
  const detailed = await withRemovedDetail(pool, { model, components }, room, job);
  for await (const { start, planes } of mapSlices(pool, context, items, detailed, job))
    planes.forEach((plane, at) => tallies[at].detailed.set(plane, start));

  for (const [copy, shapes] of noiseShapesOfCopies(basis, COPIES).entries()) {
    const vectors = shapes.map((shape) => projectorOf(basis, shape));
    await pool.collect('projectBox', { stack, box, strays, vectors, fields: noisy }, slicesOf(box), job);
    noisy.forEach((field, at) => addTo(field, 1, components.amounts[at]));
    const ofCopy = (_: string, fraction: number) =>
      onProgress?.('Estimating errors', (copy + fraction) / COPIES);
    const denoised = await denoise(pool, { ...model, noisy }, { signal, onProgress: ofCopy }, room);
    for await (const { start, planes } of mapSlices(pool, context, items, denoised, job))
      planes.forEach((plane, at) => tallies[at].add(plane, start));
  }

  const meanAround = meansOnThreads(pool, box, [...room.pilot, room.spots], job);
  const errors: Field[] = [];
  for (const tally of tallies) errors.push(await tally.standardErrors(meanAround));
  await releaseThreadMemory(box, pool);
  return errors;
}

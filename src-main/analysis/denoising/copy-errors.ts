// The errors of a denoised map, from a simulation of the whole analysis. The denoised scan stands in for the truth.
// Noise from the scan itself is added to it, and the copy is denoised and fitted again. How far that lands from the
// map holds both the noise that gets through and the detail that is smoothed away.
import type { JobOptions } from '#shared/contract/job';
import { addTo } from '#shared/imaging/coarse-series';
import { gather } from '#shared/imaging/voxel-set';
import { newField, newFields, planeOfField, rowsOfBox, type Field } from '#shared/restoration/denoising/box';
import type { Components } from '#shared/restoration/denoising/components';
import { noiseShapesOfCopies } from '#shared/restoration/denoising/copies';
import { projectorOf } from '#shared/restoration/denoising/temporal-basis';
import type { FitContext, SliceOfMask } from '../threads/fit-task';
import type { SlicePool } from '../threads/pool';
import type { DenoisedScan } from './denoised-scan';
import { denoise, newRoom } from './denoise';
import { passOptions, slabsOf, slicesOf } from './slabs';

/** Few are enough, since neighbouring voxels pool their errors under a Gaussian, of at least a voxel. */
const COPIES = 3;
const POOLING_SD_MM = 2.5;
/** A normal variable's standard deviation over its mean size. */
const SD_PER_MEAN_SIZE = Math.sqrt(Math.PI / 2);

/** Each method's main measure in the box; NaN where it has none. */
async function mapsInBox(
  pool: SlicePool,
  context: FitContext,
  items: readonly SliceOfMask[],
  denoised: Components,
  job: JobOptions,
): Promise<Float32Array[]> {
  const { box } = denoised;
  const rows = rowsOfBox(box, context.stack.grid);
  const maps = context.methodIds.map(() => new Float32Array(denoised.missing.length).fill(NaN));
  const inBox = items.filter(({ slice }) => slice >= box.corner[2] && slice < box.corner[2] + box.size[2]);
  const setup = { ...context.setup, uncertainty: false };
  let done = 0;
  for await (const methods of pool.map(
    'fit',
    { ...context, setup, stack: { ...context.stack, denoised } },
    inBox,
    job,
  )) {
    const boxSlice = inBox[done].slice - box.corner[2];
    methods.forEach(({ values }, at) => planeOfField(maps[at], box, boxSlice).set(gather(rows, values[0])));
    done++;
  }
  return maps;
}

function addErrors(sizes: Field, counts: Field, copy: Float32Array, map: Float32Array): void {
  for (let v = 0; v < sizes.length; v++) {
    const error = Math.abs(copy[v] - map[v]);
    if (Number.isNaN(error)) continue;
    sizes[v] += error;
    counts[v]++;
  }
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
  const job = { signal };
  const maps = await mapsInBox(pool, context, items, components, job);
  const totals = maps.map(() => ({ sizes: newField(box), counts: newField(box) }));
  const noisy = newFields(box, basis.shapes.length);
  const room = newRoom(box);

  for (const [copy, shapes] of noiseShapesOfCopies(basis, COPIES).entries()) {
    const vectors = shapes.map((shape) => projectorOf(basis, shape));
    await pool.collect('projectBox', { stack, box, strays, vectors, fields: noisy }, slicesOf(box), job);
    noisy.forEach((field, at) => addTo(field, 1, components.amounts[at]));
    const ofCopy = (_: string, fraction: number) =>
      onProgress?.('Estimating errors', (copy + fraction) / COPIES);
    const denoised = await denoise(pool, { ...model, noisy }, { signal, onProgress: ofCopy }, room);
    const copies = await mapsInBox(pool, context, items, denoised, job);
    totals.forEach(({ sizes, counts }, at) => addErrors(sizes, counts, copies[at], maps[at]));
  }

  const sdMm = Math.max(POOLING_SD_MM, box.spacingMm[0], box.spacingMm[1]);
  const pooled = (from: Field, to: Field) =>
    pool.collect('smoothField', { box, from, sdMm, to }, slabsOf(box, pool), passOptions(box, pool, job));
  const [sizes, counts] = noisy;
  for (const total of totals) {
    await pooled(total.sizes, sizes);
    await pooled(total.counts, counts);
    for (let v = 0; v < sizes.length; v++) total.sizes[v] = (SD_PER_MEAN_SIZE * sizes[v]) / counts[v];
  }
  return totals.map((total) => total.sizes);
}

import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { scaleLinear } from 'd3-scale';
import type { Display, ExportForm } from '#shared/contract/dicom';
import { InputError } from '#shared/contract/problem';
import { sameGrid, type Volume } from '#shared/imaging/grid';
import { quantileOfPlanes } from '#shared/imaging/mask';
import { resampleNearest } from '#shared/imaging/resample';
import { writeTogether, type WriteOptions } from '../../atomic-file';
import type { JobOptions } from '../../source';
import { encodeFile, type Instance } from '../encode';
import { SYNTAX } from '../uids';
import { clippingRemark, integerScale, parametricMap, petImages, type MapExport } from './map-forms';
import { recordElements } from './map-record';
import { axialGrid } from './planes';

export interface MapOrder extends Omit<MapExport, 'map'> {
  /** In any axis order, but on the subject's voxels. */
  map: Volume;
  form: ExportForm;
  /** The image beneath the colours. Only the colour form uses it. */
  base: Volume;
}

/** From zero, or from below for a map that is mostly negative, to above nearly all values. */
export function usualRange({ values }: Volume): Display['range'] {
  const [low, middle, high] = [0.005, 0.5, 0.995].map((share) => quantileOfPlanes([values], share));
  const from = middle < 0 ? low : 0;
  const [start, end] = scaleLinear([from, high > from ? high : from + 1], [0, 1])
    .nice(6)
    .domain();
  return [start, end];
}

async function instancesOf(order: MapOrder): Promise<{ instances: Iterable<Instance>; remark: string }> {
  const grid = axialGrid(order.subject.grid);
  if (!sameGrid(grid, axialGrid(order.map.grid))) {
    throw new InputError("The map is not on the source's grid, so it was not made from this study.");
  }
  // One scanner gives every patient the same grid.
  const series = [order.record.SourceSeriesInstanceUID, order.subject.origin.seriesInstanceUid];
  if (series.every(Boolean) && series[0] !== series[1]) {
    throw new InputError(`The map was fitted from another series (${series[0]}) than the source.`);
  }
  if (!order.map.values.some(Number.isFinite)) throw new InputError('The map has no estimates.');
  const input = { ...order, map: resampleNearest(order.map, grid, NaN) };
  if (order.form === 'pmap') return { instances: [parametricMap(input)], remark: '' };
  if (order.form === 'rgb') {
    const { colourCaptures } = await import('./capture');
    return { instances: colourCaptures(input, order.base), remark: '' };
  }
  const scale = integerScale(input.map.values);
  return { instances: petImages(input, scale), remark: clippingRemark(scale) };
}

/** Writes a map as a new series. `remark` says what the form could not keep, if anything. */
export async function writeMapSeries(
  folder: string,
  order: MapOrder,
  options: WriteOptions & JobOptions = {},
) {
  const { instances, remark } = await instancesOf(order);
  const { Model, Measure } = order.record;
  const stem = [Measure, Model, order.form].join('_').replace(/[^\w-]/g, '_');
  const count = order.form === 'pmap' ? 1 : axialGrid(order.map.grid).size[2];
  const files: string[] = [];
  await writeTogether(options, async (stage) => {
    for (const instance of instances) {
      options.signal?.throwIfAborted();
      const path = join(folder, `${stem}_${String(files.length + 1).padStart(4, '0')}.dcm`);
      await writeFile(await stage(path), encodeFile(instance, SYNTAX.explicit, recordElements(order.record)));
      files.push(path);
      options.onProgress?.('Writing DICOM', files.length / count);
    }
  });
  return { files, remark };
}

import { readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ExportForm } from '#shared/contract/dicom';
import { InputError } from '#shared/contract/problem';
import { sameGrid, type Volume } from '#shared/imaging/grid';
import { resample } from '#shared/imaging/resample';
import { writeTogether, type WriteOptions } from '../../files/atomic-file';
import type { JobOptions } from '#shared/contract/job';
import { encodeFile, type Instance } from '../encode';
import { readDicomFile } from '../part10';
import { SYNTAX } from '../uids';
import type { SeriesLabel } from './composite';
import { beneathMapOnly, cleanRecord } from './deidentify';
import { clippingRemark, integerScale, parametricMap, petImages, type MapExport } from './map-forms';
import { recordElements, titleOf } from './map-record';
import { axialGrid } from './planes';
import { checkProvenance, type Provenance } from './provenance';
import { seriesLabel } from './series-label';

export interface MapOrder extends Omit<MapExport, 'map' | 'label'> {
  /** In any axis order, but on the subject's voxels. */
  map: Volume;
  form: ExportForm;
  /** The image beneath the colours. Only the colour form uses it. */
  base: Volume;
  provenance: Provenance;
  label?: Partial<SeriesLabel>;
}

/** The map on the grid that is written, with the record and the label that the files may carry. */
function exportOf({ subject, map, form, display, ...order }: MapOrder): MapExport {
  const grid = axialGrid(subject.grid);
  if (!sameGrid(grid, axialGrid(map.grid))) {
    throw new InputError("The map is not on the source's grid, so it was not made from this study.");
  }
  if (!map.values.some(Number.isFinite)) throw new InputError('The map has no estimates.');
  const record = subject.isDeidentified ? cleanRecord(order.record) : order.record;
  const title = form === 'rgb' ? `${titleOf(record)} colour` : titleOf(record);
  const content = [title, form, JSON.stringify(display), map.values];
  const label = seriesLabel(subject, title, content, order.label);
  return {
    subject,
    record,
    display,
    label,
    map: resample(map, grid, { interpolation: 'labels', outside: NaN }),
  };
}

async function instancesOf(
  input: MapExport,
  { form, base, provenance }: MapOrder,
): Promise<{ instances: Iterable<Instance>; remark: string }> {
  if (form === 'pmap') return { instances: [parametricMap(input)], remark: '' };
  if (form === 'rgb') {
    const { colourCaptures } = await import('./capture');
    const mayShowFace = input.subject.isDeidentified && provenance.base;
    const shown = mayShowFace ? beneathMapOnly(base, input.map, input.display.window[0]) : base;
    return { instances: colourCaptures(input, shown), remark: '' };
  }
  const scale = integerScale(input.map.values);
  return { instances: petImages(input, scale), remark: clippingRemark(scale) };
}

/** An earlier export under the same names, which may have more slices, and be another patient's. */
async function earlierExport(folder: string, stem: string): Promise<string[]> {
  const ownName = new RegExp(`^${stem}_\\d{4}\\.dcm$`);
  return (await readdir(folder))
    .filter((name) => ownName.test(name))
    .map((name) => join(folder, name))
    .filter((path) => readDicomFile(path)?.attributes.text('Manufacturer') === 'Voxkin');
}

/**
 * Writes a map as a new series. `remark` says what the form could not keep, if anything, and `doubts` what
 * could not be checked of whose the images are.
 */
export async function writeMapSeries(
  folder: string,
  order: MapOrder,
  options: WriteOptions & JobOptions = {},
) {
  const input = exportOf(order);
  const doubts = await checkProvenance(order.record, order.provenance);
  const { instances, remark } = await instancesOf(input, order);
  const privateElements = order.subject.isDeidentified ? {} : recordElements(order.record);
  const { Model, Measure } = order.record;
  const stem = [Measure, Model, order.form].join('_').replace(/[^\w-]/g, '_');
  const count = order.form === 'pmap' ? 1 : input.map.grid.size[2];
  const files: string[] = [];
  const superseded = () => earlierExport(folder, stem);
  await writeTogether({ ...options, superseded }, async (stage) => {
    for (const instance of instances) {
      options.signal?.throwIfAborted();
      const path = join(folder, `${stem}_${String(files.length + 1).padStart(4, '0')}.dcm`);
      await writeFile(await stage(path), encodeFile(instance, SYNTAX.explicit, privateElements));
      files.push(path);
      options.onProgress?.('Writing DICOM', files.length / count);
    }
  });
  return { files, remark, doubts, label: input.label };
}

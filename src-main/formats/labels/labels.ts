import { copyFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { InputError, refuseErrors } from '#shared/contract/problem';
import type { Region, SeriesHeader } from '#shared/contract/scan';
import { rounded } from '#shared/text/format';
import { voxelCount, type Grid, type Volume } from '#shared/imaging/grid';
import { countVoxels, paintSet, setsFromLabels, unionOfSets, type VoxelSet } from '#shared/imaging/voxel-set';
import { formatTable } from '#shared/text/tables';
import { writeTogether, type WriteOptions } from '../files/atomic-file';
import { companionOf } from '../bids';
import { namesOfLabels } from './label-naming';
import { writeNifti } from '../nifti/write';
import { isVolumeFile, openSeries } from '../registry';
import { isGzipped } from '../voxel-stream';

const MOST_LABELS = 5000;
const LARGEST_LABEL = 2 ** 24;
/** Labels stored as floats are whole numbers only to about this. */
const WHOLE_WITHIN = 0.01;
const INT16_LEVELS = 2 ** 15 - 1;

/**
 * Saving labels as integers with a scale factor moves each by up to half a step, and they keep that error
 * when they are saved again as floats. Mostly the largest label spans the positive 16-bit integers.
 */
function roundingError(largestLabel: number, valueStep = 0): number {
  const steps = [valueStep, largestLabel / INT16_LEVELS].filter((step) => step < 1);
  return WHOLE_WITHIN + Math.max(0, ...steps) / 2;
}

async function readLabelImage(path: string): Promise<Volume<Int32Array>> {
  const { header, planes, valueStep } = await openSeries(path);
  refuseErrors(header.problems);
  if (header.frameCount > 1)
    throw new InputError(`${basename(path)} has ${header.frameCount} volumes; a label image has one.`);
  const notALabel = (value: number) =>
    new InputError(
      `${basename(path)} holds ${rounded(value, 7)}, which is not a label. Labels and masks are whole numbers up to 16,777,216: threshold the image, or resample it by nearest neighbour.`,
    );
  const offWhole = (value: number) => Math.abs(value - Math.round(value));
  const values = new Int32Array(voxelCount(header.grid));
  const labels = new Set<number>();
  let leastWhole = 0;
  let previous = 0;
  let start = 0;
  for await (const plane of planes()) {
    for (let at = 0; at < plane.length; at++) {
      const value = plane[at];
      if (!value) continue;
      if (value !== previous) {
        if (!(Math.abs(value) <= LARGEST_LABEL)) throw notALabel(value);
        if (offWhole(value) > offWhole(leastWhole)) leastWhole = value;
        if (Math.round(value)) labels.add(Math.round(value));
        previous = value;
      }
      values[start + at] = Math.round(value);
    }
    if (labels.size > MOST_LABELS) {
      throw new InputError(
        `${basename(path)} has more than ${MOST_LABELS} values, so it is not a label image.`,
      );
    }
    start += plane.length;
  }
  if (offWhole(leastWhole) > roundingError(Math.max(0, ...labels), valueStep)) throw notALabel(leastWhole);
  if (!labels.size) throw new InputError(`${basename(path)} is empty: every voxel is zero.`);
  return { grid: header.grid, values };
}

async function readSets(path: string, grid: Grid): Promise<Map<number, VoxelSet>> {
  const sets = setsFromLabels(await readLabelImage(path), grid);
  if (sets.size) return sets;
  throw new InputError(
    `${basename(path)} does not overlap the scan in world space. Register it to the scan first.`,
  );
}

/**
 * A label image on any grid as regions on `grid`, named from `namesFile` or what belongs to it; or a DICOM
 * segmentation, which must be of the patient and frame of reference of `scan`.
 */
export async function readRegions(
  path: string,
  grid: Grid,
  scan?: SeriesHeader,
  namesFile?: string,
): Promise<Region[]> {
  if (!isVolumeFile(path)) {
    return (await import('../dicom/read-segmentation')).readSegmentation(path, grid, scan);
  }
  const sets = await readSets(path, grid);
  const names = await namesOfLabels(path, [...sets.keys()], namesFile);
  const taken = new Set<string>();
  return [...sets].map(([label, voxels]) => {
    const wanted = names.get(label) ?? `Label ${label}`;
    const name = taken.has(wanted) ? `${wanted} (${label})` : wanted;
    taken.add(name);
    return { name, label, voxels };
  });
}

/** Copies labels without their names, as one file named after `stem`. Gives the name, which `readRegions` can read. */
export async function copyLabels(path: string, folder: string, stem: string): Promise<string> {
  const name = `${stem}.${isVolumeFile(path) ? 'nii.gz' : 'dcm'}`;
  if (isVolumeFile(path)) await writeNifti(join(folder, name), await readLabelImage(path), { gzip: true });
  else await copyFile(path, join(folder, name));
  return name;
}

/** The non-zero voxels of an image on any grid. */
export const readMask = async (path: string, grid: Grid) =>
  unionOfSets([...(await readSets(path, grid)).values()], grid);

/** The text of the `.tsv` beside a label image. */
export const labelNamesText = (regions: readonly Pick<Region, 'label' | 'name'>[]) =>
  formatTable([['index', 'name'], ...regions.map(({ label, name }) => [label, name])]);

/** Regions that do not overlap as one image, and their numbers in it. Each keeps its own, if it has one that is free. */
export function labelImageOf(regions: readonly Region[], grid: Grid) {
  const used = new Set<number>();
  let highest = Math.max(0, ...regions.map(({ label }) => label ?? 0));
  const numbered = regions.map(({ name, label, voxels }) => {
    const keepsLabel = label && !used.has(label);
    if (!keepsLabel) highest++;
    const number = keepsLabel ? label : highest;
    used.add(number);
    return { label: number, name, voxels };
  });
  const isShort = numbered.every(({ label }) => label > 0 && label < 2 ** 16);
  const values = new (isShort ? Uint16Array : Int32Array)(voxelCount(grid));
  for (const { label, voxels } of numbered) paintSet(voxels, values, label);
  return { labels: { grid, values }, regions: numbered };
}

/** A label image with its names beside it. One voxel holds one label, so overlapping regions are refused. */
export async function writeRegions(
  path: string,
  regions: readonly Region[],
  grid: Grid,
  options: WriteOptions & { sformCode?: number },
): Promise<void> {
  const sets = regions.map(({ voxels }) => voxels);
  if (countVoxels(unionOfSets(sets, grid)) < sets.reduce((count, set) => count + countVoxels(set), 0)) {
    throw new InputError(
      'Some regions overlap, which a label image cannot hold. Export them separately, or as DICOM SEG.',
    );
  }
  const image = labelImageOf(regions, grid);
  await writeTogether(options, async (stage) => {
    await writeFile(await stage(companionOf(path, '.tsv')), labelNamesText(image.regions));
    await writeNifti(
      await stage(path),
      { ...image.labels, sformCode: options.sformCode },
      { gzip: isGzipped(path) },
    );
  });
}

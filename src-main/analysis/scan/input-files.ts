import { InputError } from '#shared/contract/problem';
import type { ScanProtocol } from '#shared/contract/protocol';
import type { Region, SeriesHeader } from '#shared/contract/scan';
import type { Grid } from '#shared/imaging/grid';
import { applicableFiles, stemOf } from '#main/formats/bids';
import { namesFileOf } from '#main/formats/labels/label-naming';
import { readMask, readRegions } from '#main/formats/labels/labels';
import { halfOfPair } from '#main/formats/nifti/read';
import { readBloodRecording } from '#main/formats/tables/blood';
import { readCurveTable } from '#main/formats/tables/curve-table';
import type { LabelSet } from '../prepare/label-check';
import type { AnalysisInputs } from '../prepare/preparation';

/** The files that go with one scan. */
export interface InputFiles {
  labels?: string;
  /** In place of the table beside `labels`. */
  labelNames?: string;
  /** Images whose non-zero voxels are each one region, named by `regionNameOf`. */
  regionMasks?: string[];
  mask?: string;
  blood?: string[];
  referenceTac?: string;
  /** The patient's MR or CT image, and which series of a folder it is. */
  anatomy?: string;
  anatomySeries?: string;
  /** What the labels and masks lie over. Unless that is said, they are checked against the scan. */
  labelsOn?: 'scan' | 'anatomy';
  /** Another scan of the patient, which the labels and masks lie over. */
  labelsFrom?: string;
  /** A normal database, for z-scores. */
  normals?: string;
}

export const regionNameOf = (maskFile: string) => `${stemOf(maskFile)} (mask)`;

/** The regions that `readInputs` gave, by the file that each came from. */
export function labelSetsOf(
  { regionMasks = [], labelsOn }: InputFiles,
  regions: readonly Region[],
): LabelSet[] {
  const maskNames = regionMasks.map(regionNameOf);
  const masks = regions.filter(({ name }) => maskNames.includes(name));
  const labels = regions.filter((region) => !masks.includes(region));
  return [labels, ...masks.map((mask) => [mask])].map((own) => ({
    regions: own,
    isVouchedFor: labelsOn === 'scan',
  }));
}

/** The inputs that are tables, which serve a table of curves as well as an image. */
export async function readTableInputs({ blood = [], referenceTac }: InputFiles) {
  return {
    blood: await Promise.all(blood.map(readBloodRecording)),
    referenceTable: referenceTac ? await readCurveTable(referenceTac) : undefined,
  };
}

export async function readInputs(
  files: InputFiles,
  grid: Grid,
  scan?: SeriesHeader,
): Promise<AnalysisInputs> {
  const regions: Region[] = files.labels ? await readRegions(files.labels, grid, scan, files.labelNames) : [];
  for (const file of new Set(files.regionMasks)) {
    if (regions.some(({ name }) => name === regionNameOf(file))) {
      throw new InputError(
        `Two masks are both named ${stemOf(file)}, and could not be told apart in the results. Rename one.`,
      );
    }
    regions.push({ name: regionNameOf(file), label: null, voxels: await readMask(file, grid) });
  }
  return {
    ...(await readTableInputs(files)),
    regions,
    hasOwnLabels: !!files.labels,
    mask: files.mask ? await readMask(files.mask, grid) : undefined,
  };
}

/** Every file whose content decides the result, with the names and units that lie beside them. */
export async function pathsOf({
  labels,
  labelNames,
  regionMasks = [],
  mask,
  blood = [],
  referenceTac,
  normals,
}: InputFiles): Promise<string[]> {
  const tables = [...blood, ...(referenceTac ? [referenceTac] : [])];
  const sidecars = await Promise.all(tables.map((table) => applicableFiles(table, '.json')));
  const images = [labels, ...regionMasks, mask].filter((path) => path !== undefined);
  const halves = images.flatMap((image) => [halfOfPair(image, 'hdr'), halfOfPair(image, 'img')]);
  const names = labelNames ?? (labels && (await namesFileOf(labels)));
  const paths = [...images, ...halves, ...tables, ...sidecars.flat(), names, normals];
  return [...new Set(paths.filter((path) => path !== undefined))];
}

export interface AnalysisRequest {
  files: InputFiles;
  protocol: ScanProtocol;
  /** Asks for the atlas's regions even where the fit could do without. */
  atlas?: boolean;
  /** `template` adds the maps in the template's space. */
  space?: 'scan' | 'template';
}

import { InputError } from '#shared/contract/problem';
import type { Protocol } from '#shared/contract/protocol';
import type { Region, SeriesHeader } from '#shared/contract/study';
import type { Grid } from '#shared/imaging/grid';
import { applicableFiles, stemOf } from '#main/formats/bids';
import { readMask, readRegions } from '#main/formats/labels';
import { readBloodRecording } from '#main/formats/tables/blood';
import { readCurveTable } from '#main/formats/tables/curve-table';
import type { AnalysisInputs } from './preparation';

/** The files that go with one study. */
export interface InputFiles {
  labels?: string;
  /** Images whose non-zero voxels are each one region, named by `regionNameOf`. */
  regionMasks?: string[];
  mask?: string;
  blood?: string[];
  referenceTac?: string;
}

export const regionNameOf = (maskFile: string) => `${stemOf(maskFile)} (mask)`;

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
  const regions: Region[] = files.labels ? await readRegions(files.labels, grid, scan) : [];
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
    mask: files.mask ? await readMask(files.mask, grid) : undefined,
  };
}

/** Every file whose content decides the result, with the names and units that lie beside them. */
export async function pathsOf({
  labels,
  regionMasks = [],
  mask,
  blood = [],
  referenceTac,
}: InputFiles): Promise<string[]> {
  const tables = [...blood, ...(referenceTac ? [referenceTac] : [])];
  const beside = await Promise.all([
    ...tables.map((table) => applicableFiles(table, '.json')),
    labels ? applicableFiles(labels, '.tsv') : [],
  ]);
  return [
    ...new Set(
      [labels, ...regionMasks, mask, ...tables, ...beside.flat()].filter((path) => path !== undefined),
    ),
  ];
}

export interface AnalysisRequest {
  files: InputFiles;
  protocol: Protocol;
}

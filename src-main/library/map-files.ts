import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { STATUS_MAP, type MethodSummary, type PackedMap } from '#shared/contract/ipc/records';
import { InputError } from '#shared/contract/problem';
import type { CurveFit, MethodMaps } from '#shared/contract/results';
import type { Region } from '#shared/contract/scan';
import { readRegionEntries, type RegionEntry } from '#shared/contract/stored/result';
import { voxelCount, type Grid, type Volume } from '#shared/imaging/grid';
import { scatter, type VoxelSet } from '#shared/imaging/voxel-set';
import { Status } from '#shared/kinetics/fitting/status';
import { countStatuses } from '#shared/trust/findings';
import type { StoredAnalysis } from './analyses';
import { mapName, MASK, REGION_NAMES, REGION_VOXELS } from './file-names';
import { readVerified, readVerifiedValue } from './stored-files';

/** One method's values at the voxels of the mask, with a map for each measure. */
export interface PackedMethod extends Pick<MethodSummary, 'methodId' | 'measures'> {
  maps: Float32Array[];
  status: Uint8Array;
}

/** Stores the maps, with the regions as they were when fitted. */
export async function writeResult(
  folder: string,
  mask: VoxelSet,
  regions: readonly Region[],
  results: readonly PackedMethod[],
): Promise<MethodSummary[]> {
  await writeFile(join(folder, MASK), mask);
  const entries = regions.map(({ name, label, voxels, fittedVoxels }): RegionEntry => ({
    name,
    label,
    length: voxels.length,
    fittedLength: fittedVoxels?.length,
  }));
  await writeFile(join(folder, REGION_NAMES), JSON.stringify(entries));
  const sets = regions.flatMap(({ voxels, fittedVoxels }) =>
    fittedVoxels ? [voxels, fittedVoxels] : [voxels],
  );
  await writeFile(
    join(folder, REGION_VOXELS),
    Buffer.concat(sets.map((set) => Buffer.from(set.buffer, set.byteOffset, set.byteLength))),
  );
  for (const [method, { measures, maps, status }] of results.entries()) {
    await writeFile(join(folder, mapName(method, STATUS_MAP)), new Float32Array(status));
    for (const [at, { id }] of measures.entries())
      await writeFile(join(folder, mapName(method, id)), maps[at]);
  }
  return results.map(({ methodId, measures, status }) => ({
    methodId,
    measures,
    statusCounts: countStatuses(status),
  }));
}

export const readMask = async (analysis: StoredAnalysis): Promise<VoxelSet> =>
  new Uint32Array(await readVerified(analysis, MASK));

export async function readPackedMap(
  analysis: StoredAnalysis,
  methodId: string,
  measureId: string,
): Promise<PackedMap> {
  const method = analysis.methods.findIndex((entry) => entry.methodId === methodId);
  const known = analysis.methods[method]?.measures.map((measure) => measure.id).concat(STATUS_MAP);
  if (!known?.includes(measureId)) throw new InputError('This result has no such map.');
  const values = new Float32Array(await readVerified(analysis, mapName(method, measureId)));
  return { mask: await readMask(analysis), values };
}

/** `grid` is the scan's transaxial grid. Voxels outside the mask are NaN. */
export async function readMap(
  analysis: StoredAnalysis,
  grid: Grid,
  methodId: string,
  measureId: string,
): Promise<Volume> {
  const packed = await readPackedMap(analysis, methodId, measureId);
  const values = new Float32Array(voxelCount(grid)).fill(NaN);
  scatter(packed.mask, packed.values, values);
  return { grid, values };
}

/** Every map of a result, as the fit returned them. */
export function readMethodMaps(analysis: StoredAnalysis, grid: Grid): Promise<MethodMaps[]> {
  const readMethod = async ({ methodId, measures }: MethodSummary): Promise<MethodMaps> => {
    const read = (measureId: string) => readMap(analysis, grid, methodId, measureId);
    const maps = await Promise.all(
      measures.map(async (measure) => ({ measure, volume: await read(measure.id) })),
    );
    // NaN converts to 0, the code for a voxel outside the mask.
    return { methodId, maps, status: { grid, values: new Uint8Array((await read(STATUS_MAP)).values) } };
  };
  return Promise.all(analysis.methods.map(readMethod));
}

/** Where a voxel's value lies in a packed map. Null outside the mask. */
function positionInMask(mask: VoxelSet, index: number): number | null {
  let before = 0;
  for (let run = 0; run < mask.length; run += 2) {
    const start = mask[run];
    const length = mask[run + 1];
    if (index >= start && index < start + length) return before + index - start;
    before += length;
  }
  return null;
}

/** One voxel's values in a method's maps. Undefined for a method that has none. */
export async function readVoxel(
  analysis: StoredAnalysis,
  methodId: string,
  index: number,
): Promise<Pick<CurveFit, 'estimates' | 'status'> | undefined> {
  const method = analysis.methods.findIndex((entry) => entry.methodId === methodId);
  if (method < 0) return undefined;
  const position = positionInMask(await readMask(analysis), index);
  const read = (measureId: string) =>
    position === null ? NaN : readVerifiedValue(analysis, mapName(method, measureId), position);
  const estimates = analysis.methods[method].measures.map(({ id }) => [id, read(id)]);
  return { estimates: Object.fromEntries(estimates), status: read(STATUS_MAP) || Status.outside };
}

export async function readRegionSnapshot(analysis: StoredAnalysis): Promise<Region[]> {
  const names = new TextDecoder().decode(await readVerified(analysis, REGION_NAMES));
  const voxels = new Uint32Array(await readVerified(analysis, REGION_VOXELS));
  let end = 0;
  function next(length: number): VoxelSet {
    end += length;
    return voxels.slice(end - length, end);
  }
  return readRegionEntries(names).map(({ length, fittedLength, ...region }) => ({
    ...region,
    voxels: next(length),
    ...(fittedLength !== undefined && { fittedVoxels: next(fittedLength) }),
  }));
}

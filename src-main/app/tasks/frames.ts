import { open } from 'node:fs/promises';
import type { StoredSeries } from '#main/library/series';
import { verifyScan } from '#main/library/stored-files';
import type { Corrections } from '#shared/contract/acquisition';
import type { FramePlanes } from '#shared/contract/ipc/analysis';
import type { Motion } from '#shared/contract/motion';
import { InputError } from '#shared/contract/problem';
import { voxelCount, type Vec3, type Volume } from '#shared/imaging/grid';
import { transaxialGrid } from '#shared/imaging/orientation';
import { PLANE_IDS, PLANES } from '#shared/display/planes';
import { sliceOf } from '#shared/display/slices';
import { frameScales } from '#shared/acquisition/timing';
import type { TaskJob } from './job';
import { analyserOf } from './open-scan';

interface Source {
  series: StoredSeries;
  corrections: Corrections;
  motion?: Motion;
}

/** A frame as it is stored, without decay correction. */
async function readStoredFrame(series: StoredSeries, frame: number, spare?: Volume): Promise<Volume> {
  verifyScan(series);
  const { header, voxelFile } = series;
  const grid = transaxialGrid(header.grid);
  const values =
    spare?.values.length === voxelCount(grid) ? spare.values : new Float32Array(voxelCount(grid));
  const file = await open(voxelFile);
  const { bytesRead } = await file
    .read(values, 0, values.byteLength, frame * values.byteLength)
    .finally(() => file.close());
  if (bytesRead < values.byteLength)
    throw new InputError(`The library's copy of ${header.name} has no frame ${frame + 1}.`);
  return { grid, values };
}

/** The frame last looked at, so that moving through it reads nothing. Whoever uses it takes it out. */
let held: { key: string; volume: Volume } | undefined;

export const frameTasks = {
  readFrames: (
    { series, frameIndices, corrections, motion }: Source & { frameIndices: number[] },
    job: TaskJob,
  ) => analyserOf(series).readFrames(frameIndices, { corrections, motion }, job),

  readAnatomy: (series: StoredSeries) => readStoredFrame(series, 0),

  async readPlanes(
    { series, corrections, motion, frameIndex, voxel }: Source & { frameIndex: number; voxel: Vec3 },
    job: TaskJob,
  ): Promise<FramePlanes> {
    const isRealigned = !!motion?.realigned.includes(frameIndex);
    const key = JSON.stringify([series.voxelFile, frameIndex, isRealigned && [motion, corrections]]);
    const taken = held;
    held = undefined;
    const read = () =>
      isRealigned
        ? analyserOf(series).readFrames([frameIndex], { corrections, motion }, job)
        : readStoredFrame(series, frameIndex, taken?.volume);
    const volume = taken?.key === key ? taken.volume : await read();
    held = { key, volume };
    const { scale } = frameScales(series.header.acquisition, series.header.frameCount, corrections);
    // The analyser's frames come decay-corrected.
    const factor = isRealigned ? 1 : scale[frameIndex];
    const planes = PLANE_IDS.map((plane) => {
      const slice = sliceOf(volume, volume.grid, plane, voxel[PLANES[plane].through]);
      return [plane, { ...slice, values: slice.values.map((value) => value * factor) }];
    });
    return Object.fromEntries(planes);
  },
};

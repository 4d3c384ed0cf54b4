import { copyFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect } from 'vitest';
import { writeNiftiPlanes } from '#main/formats/nifti/write';
import { writePhantom } from '#main/formats/phantom-files';
import { openSeries, readVolume } from '#main/formats/registry';
import { affineFromColumns, column, planeLength, transform, voxelCount } from '#shared/imaging/grid';
import { resample } from '#shared/imaging/resample';
import { Phantom } from '#shared/simulation/phantom/phantom';
import { GIVE_UP_MS, launch } from './app.js';

/** Like `expect`, for a state that the app has yet to reach. */
export const eventually = (read) => expect.poll(read, { timeout: GIVE_UP_MS });

export const smallPhantom = (options = {}) => new Phantom({ size: [56, 56, 32], ...options });

export const writeSmallPhantom = (folder, options = {}) =>
  writePhantom(folder, smallPhantom(options), { gzip: false });

/** Writes a phantom's scan again, stored sagittally and with two axes reversed. */
export async function writeReordered(phantom, petFile, folder) {
  const { size, voxelToRas } = phantom.grid;
  const reversed = (axis) => column(voxelToRas, axis).map((step) => -step);
  const origin = transform(voxelToRas, [size[0] - 1, 0, size[2] - 1]);
  const grid = {
    size: [size[1], size[2], size[0]],
    voxelToRas: affineFromColumns(column(voxelToRas, 1), reversed(2), reversed(0), origin),
  };
  function* planes() {
    const values = new Float32Array(voxelCount(grid));
    let filled = 0;
    for (const plane of phantom.planes()) {
      values.set(plane, filled);
      filled = (filled + plane.length) % values.length;
      if (filled) continue;
      const frame = resample({ grid: phantom.grid, values }, grid, { interpolation: 'labels' }).values;
      for (let at = 0; at < frame.length; at += planeLength(grid))
        yield frame.subarray(at, at + planeLength(grid));
    }
  }
  const path = join(folder, 'reordered_pet.nii');
  await writeNiftiPlanes(
    path,
    { grid, frameCount: phantom.frames.midMin.length, type: 'float32' },
    planes(),
    { gzip: false },
  );
  copyFileSync(petFile.replace(/\.nii$/, '.json'), join(folder, 'reordered_pet.json'));
  return path;
}

export const fileEndingWith = (folder, ending) =>
  join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(ending)),
  );

export const readImage = async (path) => readVolume(await openSeries(path));

export const readSavedMap = (folder, measure) =>
  readImage(fileEndingWith(folder, `meas-${measure}_mimap.nii.gz`));

/** Call at the top of a test file. Its windows are closed after each test, which fails if a page raised an error. */
export function windows() {
  const open = [];
  afterEach(async () => {
    const closing = open.splice(0);
    for (const window of closing) await window.close();
    expect(closing.flatMap(({ faults }) => faults)).toEqual([]);
  });
  return async (...request) => {
    open.push(await launch(...request));
    return open.at(-1);
  };
}

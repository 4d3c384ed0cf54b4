import { readFileSync, writeFileSync } from 'node:fs';
import { writeNiftiPlanes } from '#main/formats/nifti/write';
import { voxelCount } from '#shared/imaging/grid';
import { Random } from '#shared/numerics/random';
import { readFrames } from '#test/support/atlas';

/** A voxel's coefficient of variation in a frame of one minute. */
const NOISE = 0.1;

const sidecarOf = (pet: string) => pet.replace(/nii$/, 'json');

/** Writes a scan without noise anew, with each frame in `parts` parts that have their own noise. Gives its path. */
export async function splitFrames(pet: string, parts: number): Promise<string> {
  const frames = await readFrames(pet);
  const sidecar = JSON.parse(readFileSync(sidecarOf(pet), 'utf8')) as Record<string, number[]>;
  const pieces = frames.flatMap(({ values }, frame) => {
    const durationSec = sidecar.FrameDuration[frame] / parts;
    return Array.from({ length: parts }, (_, part) => ({
      values,
      startSec: sidecar.FrameTimesStart[frame] + part * durationSec,
      durationSec,
    }));
  });
  const { grid } = frames[0];

  function* noisyPieces() {
    const random = new Random(0);
    const deviates = new Float32Array(voxelCount(grid));
    for (const { values, durationSec } of pieces) {
      const noise = NOISE * Math.sqrt(60 / durationSec);
      random.fillNormal(deviates);
      yield values.map((value, voxel) => value * (1 + noise * deviates[voxel]));
    }
  }

  const path = pet.replace(/_pet.nii$/, `_rec-${pieces.length}_pet.nii`);
  const layout = { grid, frameCount: pieces.length, type: 'float32' } as const;
  await writeNiftiPlanes(path, layout, noisyPieces(), { gzip: false });
  const timing = {
    FrameTimesStart: pieces.map(({ startSec }) => startSec),
    FrameDuration: pieces.map(({ durationSec }) => durationSec),
  };
  writeFileSync(sidecarOf(path), JSON.stringify({ ...sidecar, ...timing }));
  return path;
}

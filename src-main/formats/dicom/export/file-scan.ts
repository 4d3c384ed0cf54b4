import type { Corrections } from '#shared/contract/acquisition';
import { voxelCount, type Volume } from '#shared/imaging/grid';
import { frameScales } from '#shared/acquisition/timing';
import { shares } from '#shared/numerics/vectors';
import { checksumsOf, type Checksum } from '../../files/checksum';
import type { SeriesSource } from '../../source';
import type { SourceScan } from './provenance';

/** A scan that is read from the user's files, and not from the library. */
export type FileScan = SeriesSource & SourceScan;

/** The sum of the frames, each times its weight. Frames after the last weight are not read. */
async function weightedSum({ header, planes }: SeriesSource, weights: readonly number[]): Promise<Volume> {
  const values = new Float32Array(voxelCount(header.grid));
  let read = 0;
  for await (const plane of planes()) {
    const frame = Math.floor(read / values.length);
    if (frame === weights.length) break;
    const start = read % values.length;
    if (weights[frame])
      for (let at = 0; at < plane.length; at++) values[start + at] += weights[frame] * plane[at];
    read += plane.length;
  }
  return { grid: header.grid, values };
}

export function scanOf(source: SeriesSource): FileScan {
  let checksums: Promise<Checksum[]> | undefined;
  return {
    ...source,
    checksums: () => (checksums ??= checksumsOf(source.files)),
    frame: (index) => weightedSum(source, [...Array<number>(index).fill(0), 1]),
  };
}

/** The mean over time as the window shows it: decay-corrected to injection, and weighted by duration. */
export function meanImage(source: SeriesSource, corrections: Corrections): Promise<Volume> {
  const { acquisition, frameCount, modality } = source.header;
  if (frameCount === 1 || modality === 'MR' || modality === 'CT') {
    return weightedSum(source, Array<number>(frameCount).fill(1 / frameCount));
  }
  const { scale, durationSec } = frameScales(acquisition, frameCount, corrections);
  const weights = shares(durationSec).map((share, frame) => share * scale[frame]);
  return weightedSum(source, weights);
}

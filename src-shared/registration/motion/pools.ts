import type { Frames } from '../../acquisition/frames';
import { weightedSum } from './weighted-sum';

/** Before this the tracer is still arriving, and each frame shows a different picture. */
const FROM_MIN = 0.7;
/** Shorter frames are pooled, for their noise. */
const SHORTEST_POOL_MIN = 1;
/** A gap this long may be a break in which the patient left the scanner. */
const BREAK_MIN = 2;

/** Frames that are registered as one image. */
export interface Pool {
  frames: number[];
  weight: number;
  midMin: number;
}

export function poolFrames({ startMin, durationMin, endMin, midMin }: Frames): Pool[] {
  const pools: Pool[] = [];
  for (const frame of [...startMin.keys()].filter((i) => startMin[i] >= FROM_MIN - 1e-6)) {
    const last = pools.at(-1);
    const followsBreak = startMin[frame] - endMin[frame - 1] > BREAK_MIN;
    if (last && last.weight < SHORTEST_POOL_MIN - 1e-6 && !followsBreak) {
      last.frames.push(frame);
      last.weight += durationMin[frame];
    } else pools.push({ frames: [frame], weight: durationMin[frame], midMin: midMin[frame] });
  }
  return pools;
}

/** From an image for each frame, each pool's mean over time. */
export const pooledImages = (frames: Frames, images: readonly Float32Array[]): Float32Array[] =>
  poolFrames(frames).map((pool) =>
    weightedSum(
      pool.frames.map((frame) => images[frame]),
      pool.frames.map((frame) => frames.durationMin[frame] / pool.weight),
    ),
  );

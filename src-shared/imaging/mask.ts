import { setFromMask, type VoxelSet } from './voxel-set';

/** Low enough to keep white matter and a reference region beside the hottest tissue. */
export const MASK = { smoothingMm: 8, percentile: 0.98, fraction: 0.2 };

/** Maps a float32's bits to an integer of the same order. */
const orderedBits = (bits: number) => (bits ^ ((bits >> 31) | 0x80000000)) >>> 0;

/**
 * The exact quantile of the finite values of many arrays, found 16 bits at a time without copying or
 * sorting them. A sample would be quicker, but would depend on the order in which voxels are stored.
 */
export function quantileOfPlanes(planes: readonly Float32Array[], share: number): number {
  const asBits = planes.map((plane) => new Int32Array(plane.buffer, plane.byteOffset, plane.length));
  const binAt = (counts: Uint32Array, rank: number) => {
    let bin = 0;
    for (; rank >= counts[bin]; bin++) rank -= counts[bin];
    return { bin, rank };
  };
  const coarse = new Uint32Array(65536);
  for (const bits of asBits) for (let at = 0; at < bits.length; at++) coarse[orderedBits(bits[at]) >>> 16]++;
  // Infinities and NaN lie in the bins at either end.
  const total = coarse
    .fill(0, 0, 0x80)
    .fill(0, 0xff80)
    .reduce((sum, count) => sum + count, 0);
  if (!total) return NaN;
  const high = binAt(coarse, Math.floor(share * (total - 1)));

  const fine = new Uint32Array(65536);
  for (const bits of asBits) {
    for (let at = 0; at < bits.length; at++) {
      const key = orderedBits(bits[at]);
      if (key >>> 16 === high.bin) fine[key & 0xffff]++;
    }
  }
  const key = (high.bin << 16) | binAt(fine, high.rank).bin;
  return new Float32Array(Int32Array.of(key < 0 ? key ^ 0x80000000 : ~key).buffer)[0];
}

/** The pixels of one slice above a threshold, with all that they enclose. */
export function thresholdAndFill(plane: Float32Array, width: number, threshold: number): VoxelSet {
  const inside = new Uint8Array(plane.length).fill(1);
  const open = (at: number) => inside[at] === 1 && !(plane[at] > threshold);
  const seeds: number[] = [];
  for (let x = 0; x < width; x++) seeds.push(x, plane.length - 1 - x);
  for (let start = 0; start < plane.length; start += width) seeds.push(start, start + width - 1);

  // The background is flooded from the border, a stretch of a row at a time.
  for (let seed = seeds.pop(); seed !== undefined; seed = seeds.pop()) {
    if (!open(seed)) continue;
    const rowStart = seed - (seed % width);
    let [left, right] = [seed, seed + 1];
    while (left > rowStart && open(left - 1)) left--;
    while (right < rowStart + width && open(right)) right++;
    inside.fill(0, left, right);
    for (const step of [-width, width]) {
      if (left + step < 0 || left + step >= plane.length) continue;
      for (let at = left + step, wasOpen = false; at < right + step; at++) {
        const isOpen = open(at);
        if (isOpen && !wasOpen) seeds.push(at);
        wasOpen = isOpen;
      }
    }
  }
  return setFromMask(inside, width);
}

import { InputError } from '#shared/contract/problem';
import { eachAxis } from '#shared/imaging/grid';
import { LIMITS } from '../limits';
import type { BlockReader } from './block-reader';

// An ECAT 7 file is big-endian, in blocks counted from 1: the main header, then a chain of directory
// blocks that point to matrices, each a subheader block followed by its voxels.
export const BLOCK_BYTES = 512;
const FIRST_DIRECTORY = 2;
const ENTRIES_PER_DIRECTORY = 31;
const DECAY_CORRECTED_BIT = 0x200;

const textAt = (block: Buffer, offset: number, length: number) =>
  block
    .toString('latin1', offset, offset + length)
    .split('\0')[0]
    .trim();

export const parseMainHeader = (block: Buffer) => ({
  fileType: block.readUInt16BE(50),
  scanStartSec: block.readUInt32BE(62),
  isotope: textAt(block, 66, 8),
  halfLifeSec: block.readFloatBE(74),
  tracer: textAt(block, 78, 32),
  calibrationFactor: block.readFloatBE(144),
  /** 0 is uncalibrated, 1 calibrated, and 2 processed. */
  calibrationUnits: block.readUInt16BE(148),
  patientId: textAt(block, 166, 16),
  patientName: textAt(block, 182, 32),
  patientSex: textAt(block, 214, 1),
  weightKg: block.readFloatBE(224),
  patientOrientation: block.readUInt16BE(330),
  frameCount: block.readUInt16BE(354),
  doseStartSec: block.readUInt32BE(454),
  unit: textAt(block, 466, 32),
});

const parseSubheader = (block: Buffer, blockNumber: number) => ({
  voxelOffset: blockNumber * BLOCK_BYTES,
  dataType: block.readUInt16BE(0),
  size: eachAxis((axis) => block.readUInt16BE(4 + 2 * axis)),
  scale: block.readFloatBE(26),
  spacingMm: eachAxis((axis) => 10 * block.readFloatBE(34 + 4 * axis)),
  durationSec: block.readUInt32BE(46) / 1000,
  startSec: block.readUInt32BE(50) / 1000,
  decayFactor: block.readFloatBE(80),
  /** False where not even the corrections that every image has are marked. */
  listsCorrections: block.readUInt32BE(84) !== 0,
  decayCorrected: (block.readUInt32BE(84) & DECAY_CORRECTED_BIT) !== 0,
});

export type MainHeader = ReturnType<typeof parseMainHeader>;
export type Matrix = ReturnType<typeof parseSubheader>;

/** The subheaders, in the order of their frame numbers. */
export async function readMatrices(reader: BlockReader, fileName: string): Promise<Matrix[]> {
  const readBlock = (number: number) => {
    if (number < FIRST_DIRECTORY) throw new InputError(`${fileName} has a damaged list of frames.`);
    return reader.read((number - 1) * BLOCK_BYTES, BLOCK_BYTES);
  };
  const byFrame = new Map<number, Matrix>();
  const visited = new Set<number>();
  for (let next = FIRST_DIRECTORY; next >= FIRST_DIRECTORY && !visited.has(next);) {
    visited.add(next);
    if (visited.size > LIMITS.frames) throw new InputError(`${fileName} has a damaged list of frames.`);
    const directory = await readBlock(next);
    next = directory.readInt32BE(4);
    for (let entry = 1; entry <= Math.min(directory.readInt32BE(12), ENTRIES_PER_DIRECTORY); entry++) {
      const id = directory.readInt32BE(16 * entry);
      const blockNumber = directory.readInt32BE(16 * entry + 4);
      const status = directory.readInt32BE(16 * entry + 12);
      if (status !== 1 && status !== 2) continue;
      const frame = id & 0x1ff;
      if (byFrame.has(frame)) {
        throw new InputError(
          `${fileName} holds gates, bed positions or single planes, which are not supported.`,
        );
      }
      byFrame.set(frame, parseSubheader(await readBlock(blockNumber), blockNumber));
    }
  }
  return [...byFrame].sort(([a], [b]) => a - b).map(([, matrix]) => matrix);
}

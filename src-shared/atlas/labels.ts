import {
  invert,
  planeLength,
  transform,
  voxelCount,
  type Grid,
  type Vec3,
  type Volume,
} from '../imaging/grid';
import type { Checkpoint } from '../registration/job';
import { movePoints, pointCount, type Points } from '../registration/points';
import { slicePositions, type PointMap } from '../registration/warp';
import { positionsOf } from '../registration/working-image';
import { ATLAS_GRID, type Atlas } from './atlas';
import { FREESURFER_LABELS, labelsOf, labelTable, LEFT_WHITE_MATTER, RIGHT_WHITE_MATTER } from './structures';

const [WIDTH, HEIGHT, DEPTH] = ATLAS_GRID.size;

export const whiteMatterAt = (voxel: number) =>
  voxel % WIDTH < (WIDTH - 1) / 2 ? LEFT_WHITE_MATTER : RIGHT_WHITE_MATTER;

/** FreeSurfer's number at a voxel of the atlas. White matter is what CerebrA leaves of the brain's tissue. */
export function labelAt({ labels, white, grey }: Atlas, voxel: number): number {
  if (labels[voxel]) return FREESURFER_LABELS[labels[voxel]];
  const isWhite = white[voxel] >= 50 || (white[voxel] >= 25 && white[voxel] + grey[voxel] >= 80);
  return isWhite ? whiteMatterAt(voxel) : 0;
}

/** The steps from a voxel of the atlas to those around it, nearest first. */
export function offsetsWithin(radiusMm: number, stepMm = 1): Int32Array {
  const reach = stepMm * Math.floor(radiusMm / stepMm);
  const found: { offset: number; mm: number }[] = [];
  for (let k = -reach; k <= reach; k += stepMm) {
    for (let j = -reach; j <= reach; j += stepMm) {
      for (let i = -reach; i <= reach; i += stepMm) {
        const mm = Math.hypot(i, j, k);
        if (mm <= radiusMm) found.push({ offset: i + WIDTH * (j + HEIGHT * k), mm });
      }
    }
  }
  return Int32Array.from(
    found.sort((a, b) => a.mm - b.mm),
    ({ offset }) => offset,
  );
}

/** The nearest of the labels in a `labelTable`, or 0 if there is none among the offsets. */
export function nearestLabel(
  { labels }: Atlas,
  voxel: number,
  offsets: Int32Array,
  wanted: Uint8Array,
): number {
  for (let at = 0; at < offsets.length; at++) {
    const neighbour = voxel + offsets[at];
    if (neighbour < 0 || neighbour >= labels.length) continue;
    const label = FREESURFER_LABELS[labels[neighbour]];
    if (wanted[label]) return label;
  }
  return 0;
}

/** Where voxels of the atlas lie in the template. */
export const atlasPositions = (voxels: number[]): Points => positionsOf(ATLAS_GRID, voxels);

/** The same for one voxel. */
export const atlasPosition = (voxel: number): Vec3 =>
  transform(ATLAS_GRID.voxelToRas, [
    voxel % WIDTH,
    Math.floor(voxel / WIDTH) % HEIGHT,
    Math.floor(voxel / (WIDTH * HEIGHT)),
  ]);

/** The atlas's voxel nearest to each point of the template, or −1 beyond its grid. */
export function nearestAtlasVoxels(points: Points): Int32Array {
  const at = movePoints(invert(ATLAS_GRID.voxelToRas), points);
  const voxels = new Int32Array(pointCount(points));
  for (let point = 0; point < voxels.length; point++) {
    const i = Math.floor(at[3 * point] + 0.5);
    const j = Math.floor(at[3 * point + 1] + 0.5);
    const k = Math.floor(at[3 * point + 2] + 0.5);
    const isInside = i >= 0 && i < WIDTH && j >= 0 && j < HEIGHT && k >= 0 && k < DEPTH;
    voxels[point] = isInside ? i + WIDTH * (j + HEIGHT * k) : -1;
  }
  return voxels;
}

/** For each voxel of a patient's grid, the atlas's voxel that lies there, or −1. */
export async function atlasVoxelsOn(
  grid: Grid,
  toTemplate: PointMap,
  checkpoint: Checkpoint,
): Promise<Volume<Int32Array>> {
  const values = new Int32Array(voxelCount(grid));
  for (let k = 0; k < grid.size[2]; k++) {
    if (k % 8 === 0) await checkpoint(k / grid.size[2]);
    values.set(nearestAtlasVoxels(toTemplate(slicePositions(grid, k))), k * planeLength(grid));
  }
  return { grid, values };
}

/** CerebrA's brainstem runs on down the spinal cord. FreeSurfer's ends at this height, about that of the foramen magnum. */
const FORAMEN_MAGNUM_Z_MM = -65;
const BRAINSTEM = labelTable(labelsOf('Brain-Stem'));

const isSpinalCord = (voxel: number, label: number) =>
  BRAINSTEM[label] && atlasPosition(voxel)[2] < FORAMEN_MAGNUM_Z_MM;

export function labelsFrom(atlas: Atlas, atlasVoxels: Int32Array): Uint16Array {
  const labels = new Uint16Array(atlasVoxels.length);
  for (let at = 0; at < labels.length; at++) {
    const label = atlasVoxels[at] < 0 ? 0 : labelAt(atlas, atlasVoxels[at]);
    if (!isSpinalCord(atlasVoxels[at], label)) labels[at] = label;
  }
  return labels;
}

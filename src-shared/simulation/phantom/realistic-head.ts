// A head made from the atlas: smaller, bent out of symmetry, tilted in the scanner, and restless.
import { ATLAS_GRID, BRAIN_CENTRE, type Atlas } from '../../atlas/atlas';
import { labelAt, nearestAtlasVoxels } from '../../atlas/labels';
import { labelsOf, labelsOfLobe, LOBES } from '../../atlas/structures';
import {
  affineFromColumns,
  compose,
  invert,
  planeLength,
  voxelCount,
  type Affine,
  type Grid,
  type Vec3,
  type Volume,
} from '../../imaging/grid';
import { linearSampler } from '../../imaging/resample';
import { shiftBy } from '../../imaging/pose';
import { affineOfParameters } from '../../registration/motion/rigid';
import { movePoints, type Points } from '../../registration/points';
import { slicePositions } from '../../registration/warp';
import { tissueIndex, type TissueKind } from './tissues';

const RADIANS_PER_DEGREE = Math.PI / 180;

/** A shift (right, forwards, up), and a turn about those three axes through the brain's centre. */
function pose(shiftMm: Vec3, [nod, roll, shake]: Vec3): Affine {
  const turn: Vec3 = [nod * RADIANS_PER_DEGREE, roll * RADIANS_PER_DEGREE, shake * RADIANS_PER_DEGREE];
  return affineOfParameters([...shiftMm, ...turn], BRAIN_CENTRE);
}

/** The template is larger than most heads. */
const SHRINK = affineFromColumns([0.93, 0, 0], [0, 0.91, 0], [0, 0, 0.88], [0, 0, 0]);
const IN_SCANNER = compose(pose([2, 3, 0], [11, -3, 5]), SHRINK);
const BEND_MM = 2.2;

export const AT_REST = shiftBy([0, 0, 0]);

/** From a share of the scan's length on, the head lies about 5 mm and then 8 mm from where it began. */
const MOVES = [
  { fromShare: 0.55, pose: pose([2.5, -1.5, 3], [3, 0, -2]) },
  { fromShare: 0.8, pose: pose([-3, 2, 5.5], [4, 2, 3]) },
];

export const poseAt = (shareOfScan: number): Affine =>
  MOVES.findLast(({ fromShare }) => shareOfScan >= fromShare)?.pose ?? AT_REST;

/** The MR scanner has another origin, and the head lay otherwise in it. */
const MR_ORIGIN_MM: Vec3 = [14, -22, 17];
export const SCAN_TO_ANATOMY = pose(MR_ORIGIN_MM, [-14, 4, -8]);

const KIND_OF_STRUCTURES: [TissueKind, string[]][] = [
  ['white', ['Cerebral-White-Matter', 'VentralDC', 'Optic-Chiasm']],
  ['ventricle', ['Lateral-Ventricle', 'Inf-Lat-Vent']],
  ['cerebellarWhite', ['Cerebellum-White-Matter']],
  ['cerebellum', ['Cerebellum-Cortex']],
  ['thalamus', ['Thalamus']],
  ['caudate', ['Caudate', 'Accumbens-area']],
  ['putamen', ['Putamen']],
  ['pallidum', ['Pallidum']],
  ['brainstem', ['Brain-Stem']],
  ['hippocampus', ['Hippocampus']],
  ['amygdala', ['Amygdala']],
];

const KIND_OF_LABEL = new Map<number, TissueKind>([
  ...KIND_OF_STRUCTURES.flatMap(([kind, names]) => labelsOf(...names).map((label) => [label, kind] as const)),
  ...LOBES.flatMap((lobe) => labelsOfLobe(lobe).map((label) => [label, lobe] as const)),
]);

/** Outside the brain, the template is darker than this only in air and bone. */
const SOFT_TISSUE_T1 = 50;

function tissueAt(atlas: Atlas, voxel: number): number {
  const xMm = (voxel % ATLAS_GRID.size[0]) + ATLAS_GRID.voxelToRas[0][3];
  if (atlas.brain[voxel]) return tissueIndex(KIND_OF_LABEL.get(labelAt(atlas, voxel)) ?? 'fluid', xMm);
  return tissueIndex(atlas.t1[voxel] > SOFT_TISSUE_T1 ? 'scalp' : 'air', xMm);
}

/** Where in the template the voxels of slice `k` lie. Waves about 12 cm long make the two sides differ. */
function templatePositions(grid: Grid, k: number, headPose: Affine): Points {
  const points = movePoints(invert(compose(headPose, IN_SCANNER)), slicePositions(grid, k));
  for (let at = 0; at < points.length; at += 3) {
    const x = points[at];
    const y = points[at + 1];
    const z = points[at + 2];
    points[at] += BEND_MM * Math.sin(x / 41 + y / 23 + 0.7);
    points[at + 1] += BEND_MM * Math.sin(x / 27 - z / 25 + 2.1);
    points[at + 2] += BEND_MM * Math.sin(x / 24 - y / 31 + z / 47 + 4);
  }
  return points;
}

/** The index in `TISSUES` at the centre of each voxel. */
export function realisticTissues(atlas: Atlas, grid: Grid, headPose: Affine): Uint8Array {
  const tissues = new Uint8Array(voxelCount(grid));
  for (let k = 0; k < grid.size[2]; k++) {
    const voxels = nearestAtlasVoxels(templatePositions(grid, k, headPose));
    const start = k * planeLength(grid);
    for (let at = 0; at < voxels.length; at++) {
      if (voxels[at] >= 0) tissues[start + at] = tissueAt(atlas, voxels[at]);
    }
  }
  return tissues;
}

/** The head's T1 image without noise, on a grid like `aboutHead` at the MR scanner's origin. */
export function realisticT1(atlas: Atlas, aboutHead: Grid): Volume {
  const grid = { size: aboutHead.size, voxelToRas: compose(shiftBy(MR_ORIGIN_MM), aboutHead.voxelToRas) };
  const values = new Float32Array(voxelCount(grid));
  const t1At = linearSampler({ grid: ATLAS_GRID, values: atlas.t1 });
  for (let k = 0; k < grid.size[2]; k++) {
    const points = templatePositions(grid, k, SCAN_TO_ANATOMY);
    const nearest = nearestAtlasVoxels(points);
    const exact = movePoints(invert(ATLAS_GRID.voxelToRas), points);
    const start = k * planeLength(grid);
    for (let at = 0; at < nearest.length; at++) {
      if (nearest[at] < 0) continue;
      values[start + at] = t1At(exact[3 * at], exact[3 * at + 1], exact[3 * at + 2]);
    }
  }
  return { grid, values };
}

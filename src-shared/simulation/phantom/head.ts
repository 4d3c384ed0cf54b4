import { transform, voxelCount, type Grid } from '../../imaging/grid';
import { cerebrumAt, cerebrumOutline } from './cerebrum';
import { ellipsoid, norm, smoothMin, tube, type Shape } from './shapes';
import { tissueIndex, type TissueKind } from './tissues';

// Millimetres in RAS, placed roughly as in MNI space. Shapes are the right side's, and are mirrored.

/** The first that holds a point wins. */
const DEEP_STRUCTURES: [TissueKind, Shape][] = [
  [
    'ventricle',
    tube(
      [15, 27, 6, 2.5],
      [7.5, 18, 10, 4.5],
      [6, 2, 19, 4.5],
      [10, -18, 23, 5],
      [21, -37, 19, 5.5],
      [27, -46, 9, 5.5],
      [23, -66, 5, 1.2],
    ),
  ],
  ['fluid', ellipsoid([0, -12, 3], [2.2, 15, 9])],
  ['caudate', tube([10, 13, -3, 5], [13.5, 13, 8, 6.8], [15.5, -2, 18, 4.6], [19, -22, 22, 2.4])],
  ['thalamus', ellipsoid([11, -19, 7], [9.5, 15.5, 10], { x: -0.22, z: 0 })],
  ['pallidum', ellipsoid([19.5, -4, -1], [4, 9, 6], { x: -0.45, z: 0 })],
  ['putamen', ellipsoid([26, 1, 2], [6.2, 17.5, 12], { x: -0.28, z: -0.1 })],
  ['amygdala', ellipsoid([24, -2, -20], [7.5, 6.5, 7])],
  ['hippocampus', tube([26, -13, -20, 6.5], [29, -24, -13, 5.2], [25, -36, -3, 3.8])],
];

const brainstem = tube(
  [0, -21, -9, 10],
  [0, -26, -20, 11],
  [0, -26, -33, 14],
  [0, -36, -50, 8.5],
  [0, -46, -90, 5.5],
);
const cerebellarHemisphere = ellipsoid([23, -64, -35], [29, 27, 21]);
const vermis = ellipsoid([0, -60, -28], [17, 22, 21]);
const cerebellarCore = tube([9, -33, -32, 6], [17, -50, -34, 7.5], [25, -62, -36, 4]);
const fourthVentricle = ellipsoid([0, -43, -32], [6, 4.5, 8]);

const face = ellipsoid([0, 22, -48], [60, 54, 62]);
const neck = ellipsoid([0, -36, -75], [60, 58, 70]);
const nose = tube([0, 70, -22, 5], [0, 82, -52, 9]);
const eye = ellipsoid([31, 56, -36], [11.5, 11.5, 11.5]);
const orbit = tube([31, 54, -36, 15], [19, 26, -31, 4]);

/** Distances out from the brain. */
const SKULL_FROM_MM = 2;
const SCALP_FROM_MM = 8;
const AIR_FROM_MM = 12.5;

function outsideBrain(side: number, y: number, z: number, toBrain: number): TissueKind {
  if (toBrain < SKULL_FROM_MM) return 'fluid';
  const toNose = y > 50 && side < 25 ? nose(side, y, z) : Infinity;
  const lowerHead = smoothMin(Math.min(face(side, y, z), neck(side, y, z)), toNose, 8);
  const toSkin = smoothMin(toBrain - AIR_FROM_MM, lowerHead, 14);
  if (toSkin > 0) return 'air';
  if (eye(side, y, z) < 0) return 'fluid';
  if (toBrain < SCALP_FROM_MM) return 'bone';
  return toSkin > SCALP_FROM_MM - AIR_FROM_MM || (y > 20 && orbit(side, y, z) < 0) ? 'scalp' : 'muscle';
}

function tissueAt(x: number, y: number, z: number): TissueKind {
  const side = Math.abs(x);
  const toCerebrum = cerebrumOutline(side, y, z);
  if (toCerebrum > AIR_FROM_MM + 5 && z > 0) return 'air';
  const toCerebellum = z > 20 ? Infinity : smoothMin(cerebellarHemisphere(side, y, z), vermis(side, y, z), 5);
  if (side < 6 && fourthVentricle(side, y, z) < 0) return 'fluid';
  if (side < 37 && y > -70 && y < 32 && Math.abs(z) < 29) {
    for (const [kind, shape] of DEEP_STRUCTURES) if (shape(side, y, z) < 0) return kind;
  }
  const toBrainstem = z < 10 && side < 32 ? brainstem(side, y, z) : Infinity;
  if (toBrainstem < 0) return 'brainstem';
  if (toCerebellum < 8 && cerebellarCore(side, y, z) < 0) return 'cerebellarWhite';
  if (toCerebellum < 0) return 'cerebellum';
  if (toCerebrum < 0) return cerebrumAt(x, y, z, smoothMin(-toCerebrum, toCerebellum - 2, 4));
  return outsideBrain(side, y, z, Math.min(smoothMin(toCerebrum, toCerebellum, 16), toBrainstem - 3));
}

/** The index in `TISSUES` at the centre of each voxel of a grid that is not rotated. */
export function renderTissues(grid: Grid): Uint8Array {
  const tissues = new Uint8Array(voxelCount(grid));
  const [width, height, depth] = grid.size;
  const stepMm = grid.voxelToRas[0][0];
  for (let row = 0; row < height * depth; row++) {
    const [firstX, y, z] = transform(grid.voxelToRas, [0, row % height, Math.floor(row / height)]);
    for (let i = 0; i < width; i++) {
      const x = firstX + i * stepMm;
      const nearHead = Math.abs(x) < 86 && y > -120 && y < 95;
      if (nearHead) tissues[row * width + i] = tissueIndex(tissueAt(x, y, z), x);
    }
  }
  return tissues;
}

/** From −1 in the fissures between the cerebellum's leaves to 1 in their white cores. */
export const cerebellarFolia = (x: number, y: number, z: number) =>
  Math.sin(9 * Math.atan2(z + 33, norm(0.75 * x, y + 42) - 6) + 0.45 * norm(0.8 * x, y + 36));

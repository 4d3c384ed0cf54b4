// The maximum-intensity view, which turns about the head's upright axis.
import { compose, spacingMm, type Affine, type Vec3, type Volume } from '../imaging/grid';
import type { Slice } from './slices';

export interface Projecting {
  /** From the volume's space to the RAS frame about whose z axis the view turns. */
  toFrame: Affine;
  /** The middle of the picture, in that frame. */
  centre: Vec3;
  widthMm: number;
  heightMm: number;
  /** The view is from the front at 0, and from the patient's left at 90. */
  angleDeg: number;
  /** For a map with a sign: the value farthest from 0 is shown, and not the highest. */
  isSigned?: boolean;
}

/** A picture whose rows run from the top. */
export interface Projection {
  slice: Slice;
  /** Of a pixel. */
  widthOverHeight: number;
  /** The index of the voxel that each pixel shows, or −1. */
  voxels: Int32Array;
}

/** At each eighth of a turn: where the head is seen from, and the side of the patient at the picture's left. */
const VIEWS = [
  ['front', 'R'],
  ['front left', 'AR'],
  ['left', 'A'],
  ['back left', 'AL'],
  ['back', 'L'],
  ['back right', 'PL'],
  ['right', 'P'],
  ['front right', 'PR'],
];

export function viewAt(angleDeg: number): { title: string; sides: string[] } {
  const eighth = Math.round(angleDeg / 45);
  const [from, atLeft] = VIEWS[eighth % 8];
  return { title: `From the ${from}`, sides: [atLeft, VIEWS[(eighth + 4) % 8][1], 'S', 'I'] };
}

/**
 * Each voxel is cast onto the pixel in front of it, so none is missed, and every pixel holds a voxel's own value.
 * Pixels are as large as voxels, which leaves no gaps between them.
 */
export function project({ grid, values: source }: Volume, view: Projecting): Projection {
  const { centre, isSigned } = view;
  const [dx, dy, rowMm] = spacingMm(grid);
  const columnMm = Math.max(dx, dy);
  const width = Math.ceil(view.widthMm / columnMm);
  const height = Math.ceil(view.heightMm / rowMm);
  const angle = (view.angleDeg * Math.PI) / 180;
  const rightX = -Math.cos(angle) / columnMm;
  const rightY = -Math.sin(angle) / columnMm;
  // Voxels that fell exactly between two pixels would go to either by rounding, and leave stripes.
  const tieBreak = 1e-3;
  const frameToPixel: Affine = [
    [rightX, rightY, 0, width / 2 + tieBreak - rightX * centre[0] - rightY * centre[1]],
    [0, 0, -1 / rowMm, height / 2 + tieBreak + centre[2] / rowMm],
    [0, 0, 0, 0],
  ];
  const [toU, toV] = compose(frameToPixel, compose(view.toFrame, grid.voxelToRas));

  const values = new Float32Array(width * height).fill(NaN);
  const voxels = new Int32Array(width * height).fill(-1);
  const strongest = new Float32Array(width * height).fill(-Infinity);
  const [nx, ny, nz] = grid.size;
  for (let row = 0; row < ny * nz; row++) {
    const j = row % ny;
    const k = (row - j) / ny;
    const u0 = toU[1] * j + toU[2] * k + toU[3];
    const v0 = toV[1] * j + toV[2] * k + toV[3];
    for (let i = 0; i < nx; i++) {
      const value = source[i + nx * row];
      if (Number.isNaN(value)) continue;
      const u = u0 + toU[0] * i;
      const v = v0 + toV[0] * i;
      if (u < 0 || u >= width || v < 0 || v >= height) continue;
      const pixel = (u | 0) + width * (v | 0);
      const strength = isSigned ? Math.abs(value) : value;
      if (strength <= strongest[pixel]) continue;
      strongest[pixel] = strength;
      values[pixel] = value;
      voxels[pixel] = i + nx * row;
    }
  }
  return {
    slice: { width, height, samplesPerVoxel: 1, values },
    widthOverHeight: columnMm / rowMm,
    voxels,
  };
}

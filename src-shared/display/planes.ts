import { eachAxis, spacingMm, type Grid, type Vec3 } from '../imaging/grid';

export type Plane = 'axial' | 'coronal' | 'sagittal';
type Axis = 0 | 1 | 2;

/** The axes of a transaxial grid that run across, down and through each plane. */
export const PLANES: Record<Plane, { title: string; across: Axis; down: Axis; through: Axis }> = {
  axial: { title: 'Axial', across: 0, down: 1, through: 2 },
  coronal: { title: 'Coronal', across: 0, down: 2, through: 1 },
  sagittal: { title: 'Sagittal', across: 1, down: 2, through: 0 },
};
export const PLANE_IDS = Object.keys(PLANES) as Plane[];

/** For each LPS axis, the side at its low end and at its high end. */
const SIDES = ['RL', 'AP', 'IS'];

/**
 * The space that the viewports work in: LPS millimetres, with the grid's axes laid along the nearest
 * anatomical ones. A tilted scan is thus shown slice by slice as it was reconstructed.
 */
export class ViewSpace {
  /** Signed millimetres per voxel. */
  readonly stepMm: Vec3;

  constructor(readonly grid: Grid) {
    const rasToLps = [-1, -1, 1];
    const spacing = spacingMm(grid);
    this.stepMm = eachAxis((axis) => rasToLps[axis] * Math.sign(grid.voxelToRas[axis][axis]) * spacing[axis]);
  }

  toWorld(voxel: Vec3): Vec3 {
    return eachAxis((axis) => voxel[axis] * this.stepMm[axis]);
  }

  toVoxel(world: Vec3): Vec3 {
    return eachAxis((axis) => world[axis] / this.stepMm[axis]);
  }

  /** The voxel at a world point, or the closest one where the point is outside. */
  nearestVoxel(world: Vec3): Vec3 {
    return this.clamp(this.toVoxel(world));
  }

  clamp(voxel: Vec3): Vec3 {
    return eachAxis((axis) => Math.max(0, Math.min(this.grid.size[axis] - 1, Math.round(voxel[axis]))));
  }

  /** The voxel at a position in voxels, or null outside the grid. */
  voxelAt(position: Vec3): Vec3 | null {
    const nearest = this.clamp(position);
    return nearest.every((at, axis) => Math.abs(at - position[axis]) <= 0.5) ? nearest : null;
  }

  /** A positive step goes to the patient's left, back or top, whichever way the grid is stored. */
  stepFrom(voxel: Vec3, axis: Axis, by: number): Vec3 {
    return voxel.with(axis, voxel[axis] + by * Math.sign(this.stepMm[axis])) as Vec3;
  }

  /** The sides of the patient at the start and the end of a walk along an axis, in steps of this sign. */
  sides(axis: Axis, voxelStep: number): [string, string] {
    const [low, high] = SIDES[axis];
    return voxelStep * this.stepMm[axis] > 0 ? [low, high] : [high, low];
  }
}

/** Where a pane looks: its size in CSS pixels, and the voxel coordinates at its top left and bottom right. */
export interface Framing {
  width: number;
  height: number;
  from: Vec3;
  to: Vec3;
}

/** A voxel's centre in a pane's CSS pixels. */
export function toPane({ width, height, from, to }: Framing, plane: Plane, voxel: Vec3): [number, number] {
  const share = (axis: Axis) => (voxel[axis] - from[axis]) / (to[axis] - from[axis]);
  return [width * share(PLANES[plane].across), height * share(PLANES[plane].down)];
}

/** The position in voxels at a pane's CSS pixel, in slice `index`. */
export function fromPane(
  { width, height, from, to }: Framing,
  plane: Plane,
  index: number,
  [x, y]: [number, number],
): Vec3 {
  const { across, through } = PLANES[plane];
  const share = (axis: Axis) => (axis === across ? x / width : y / height);
  return eachAxis((axis) => (axis === through ? index : from[axis] + (to[axis] - from[axis]) * share(axis)));
}

/** The sides of the patient at a pane's left, right, top and bottom. They come from the framing, as its pixels do. */
export const sidesOf = (space: ViewSpace, plane: Plane, { from, to }: Framing) =>
  [PLANES[plane].across, PLANES[plane].down].flatMap((axis) => space.sides(axis, to[axis] - from[axis]));

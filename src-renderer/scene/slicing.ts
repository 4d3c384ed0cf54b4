import { sizeMmOf, type Bounds } from '#shared/display/mosaic';
import { PLANES, type Plane, type ViewSpace } from '#shared/display/planes';
import { eachAxis, type Vec3 } from '#shared/imaging/grid';
import type { Placement } from './placement';

/** Pan and zoom. The scale is relative to the whole slice, so it suits a pane of any size. */
export interface Camera {
  /** The point that is held at `anchorCanvas`, which is in shares of the pane's width and height. */
  anchorWorld?: Vec3;
  anchorCanvas?: [number, number];
  scale?: number;
}

/** A camera of null fits the head. */
export type Cameras = Record<Plane, Camera | null>;
export const FITTING_CAMERAS: Cameras = { axial: null, coronal: null, sagittal: null };

/** One way to cut the head into planes: as it was scanned, or along the AC-PC line. Voxels are those of its own grid. */
export interface Slicing {
  readonly space: ViewSpace;
  readonly cursor: Vec3;
  /** Null until there is an image in which to find it. */
  readonly head: Bounds | null;
  cameras: Cameras;
  moveTo(voxel: Vec3): void;
  /** A positive step goes to the patient's left, back or top, whichever way the file is stored. */
  step(axis: 0 | 1 | 2, by: number): void;
  /** Tells the read-out which voxel is under the mouse. */
  hoverOver(voxel: Vec3 | null): void;
  /** Takes where a scan lies in the scene, and gives where it lies on this grid. */
  place(inScene: Placement): Placement;
  sliceName(axis: 0 | 1 | 2, index: number): { short: string; full: string };
}

/** How much larger than the head the first view is. */
const MARGIN = 1.3;

export const centreOfBounds = ({ low, high }: Bounds) => eachAxis((axis) => (low[axis] + high[axis]) / 2);

/** The camera that fills a pane of this size with the head. */
export function fittingCamera({ space, head }: Slicing, plane: Plane, width: number, height: number): Camera {
  if (!head) return {};
  const { across, down } = PLANES[plane];
  const pixelsPerMm = (sizeMm: Vec3) => Math.min(width / sizeMm[across], height / sizeMm[down]);
  const gridMm = eachAxis((axis) => space.grid.size[axis] * Math.abs(space.stepMm[axis]));
  return {
    anchorWorld: space.toWorld(centreOfBounds(head)),
    anchorCanvas: [0.5, 0.5],
    scale: pixelsPerMm(sizeMmOf(head, space)) / MARGIN / pixelsPerMm(gridMm),
  };
}

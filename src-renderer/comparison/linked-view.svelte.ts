import { PLANES, ViewSpace, type Framing, type Plane } from '#shared/display/planes';
import { eachAxis, type Vec3, type Volume } from '#shared/imaging/grid';
import { headBounds } from '../scene/head-bounds';

/** How much larger than the head the unzoomed view is. */
const MARGIN = 1.2;
const MOST_ZOOM = 8;

/** The plane, crosshairs and zoom that several panes share. Their maps lie on one grid. */
export class LinkedView {
  readonly space: ViewSpace;
  readonly maximised = true;
  readonly showsCrosshairs = true;
  plane = $state<Plane>('axial');
  cursor = $state.raw<Vec3>([0, 0, 0]);
  private zoom = $state(1);
  /** The voxel that zooming keeps in its place. */
  private anchor = $state.raw<Vec3>([0, 0, 0]);
  private readonly head: { centre: Vec3; size: Vec3 };

  constructor({ grid, values }: Volume) {
    this.space = new ViewSpace(grid);
    const { low, high } = headBounds({ grid, values: values.map((value) => Number(Number.isFinite(value))) });
    this.head = {
      centre: eachAxis((axis) => (low[axis] + high[axis]) / 2),
      size: eachAxis((axis) => high[axis] - low[axis] + 1),
    };
    this.moveTo(this.head.centre);
  }

  moveTo(voxel: Vec3): void {
    this.cursor = this.space.clamp(voxel);
  }

  /** A positive step goes to the patient's left, back or top. */
  step(axis: 0 | 1 | 2, by: number): void {
    this.moveTo(this.cursor.with(axis, this.cursor[axis] + by * Math.sign(this.space.stepMm[axis])) as Vec3);
  }

  /** About the crosshairs. */
  zoomBy(factor: number): void {
    this.anchor = this.cursor;
    this.zoom = Math.max(1, Math.min(MOST_ZOOM, this.zoom * factor));
  }

  /** As a radiologist sees it: the patient's left on the right, and the face or the top of the head up. */
  framing(width: number, height: number): Framing {
    const { across, down } = PLANES[this.plane];
    const { head, anchor, zoom } = this;
    const { stepMm } = this.space;
    const sizeMm = (axis: number) => head.size[axis] * Math.abs(stepMm[axis]);
    const mmPerPixel = (MARGIN * Math.max(sizeMm(across) / width, sizeMm(down) / height)) / zoom;
    const reachMm: Vec3 = [0, 0, 0];
    reachMm[across] = (mmPerPixel * width) / 2;
    reachMm[down] = ((down === 2 ? -1 : 1) * mmPerPixel * height) / 2;
    const corner = (side: number) =>
      eachAxis(
        (axis) =>
          anchor[axis] + (head.centre[axis] - anchor[axis]) / zoom + (side * reachMm[axis]) / stepMm[axis],
      );
    return { width, height, from: corner(-1), to: corner(1) };
  }
}

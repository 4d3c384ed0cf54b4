import { eventTarget, type Types as Core } from '@cornerstonejs/core';
import { annotation, Enums, utilities, type Types } from '@cornerstonejs/tools';
import { AXES, spacingMm, voxelCount, voxelIndex, type Vec3 } from '#shared/imaging/grid';
import { resample } from '#shared/imaging/resample';
import { paintSet, setFromMask, type VoxelSet } from '#shared/imaging/voxel-set';
import { notify } from '../ui/notices.svelte';
import { PLANES } from '#shared/display/planes';
import type { Scene } from '../scene/scene.svelte';
import { sameSet, voxelsWithin, withSlicesOf } from './set-operations';

const { SEGMENTATION_DATA_MODIFIED, ANNOTATION_COMPLETED } = Enums.Events;
const NOTHING: VoxelSet = new Uint32Array();
export const MOST_RADIUS_MM = 30;

/**
 * Joins the tools to the regions. Regions may overlap, which one labelmap cannot hold, so the
 * labelmap holds only the active region of the scene's primary scan: the tools paint there, and each stroke is read back.
 */
export class Drawing {
  /** Whose values the threshold and grow tools look at. */
  source = $state<'image' | 'map'>('image');
  grow = $state({ tolerancePercent: 20, radiusMm: 25 });
  /** Whether the keys were used in the planes since the mouse last was. */
  isByKeys = $state(false);
  /** Of the outline that is being drawn with the keys. */
  corners = $state.raw<Vec3[]>([]);
  /** 1 inside the active region, on the scene's grid. */
  readonly labelmap: Uint8Array;
  /** What the labelmap holds. */
  private painted = NOTHING;
  private pressed = false;

  constructor(private readonly scene: Scene) {
    this.labelmap = new Uint8Array(voxelCount(scene.grid));
    $effect(() => this.mirror(scene.primary.selection.active?.voxels ?? NOTHING));
    const { viewer } = scene;
    const slice = $derived(`${viewer.tool} ${viewer.plane} ${viewer.cursor[PLANES[viewer.plane].through]}`);
    // An outline lies in one slice.
    $effect(() => {
      void slice;
      this.corners = [];
    });
    $effect(() => {
      const listening = new AbortController();
      const options = { capture: true, signal: listening.signal };
      addEventListener('pointerdown', () => (this.pressed = true), options);
      // The tools finish a stroke in their own handlers of this event, which come later.
      addEventListener('mouseup', () => setTimeout(() => this.release()), options);
      eventTarget.addEventListener(SEGMENTATION_DATA_MODIFIED, this.onPainted);
      eventTarget.addEventListener(ANNOTATION_COMPLETED, this.onOutlined);
      return () => {
        listening.abort();
        eventTarget.removeEventListener(SEGMENTATION_DATA_MODIFIED, this.onPainted);
        eventTarget.removeEventListener(ANNOTATION_COMPLETED, this.onOutlined);
      };
    });
  }

  /** The source's values on the scene's grid. */
  private async values(): Promise<Float32Array | null> {
    const { overlay, base } = this.scene.primary;
    const volume = (this.source === 'map' ? overlay.shown[0] : null)?.volume ?? (await base.volume());
    return volume && resample(volume, this.scene.grid, { interpolation: 'labels', outside: NaN }).values;
  }

  startRegion(): void {
    const { primary, viewer } = this.scene;
    primary.selection.addEmpty();
    viewer.choose(viewer.isDrawing && viewer.tool !== 'eraser' ? viewer.tool : 'brush');
  }

  widenBrush(byMm: number): void {
    const { brush } = this.scene.viewer;
    brush.radiusMm = Math.max(1, Math.min(MOST_RADIUS_MM, brush.radiusMm + byMm));
  }

  /** Does at the crosshairs what a click of the chosen tool would. The sphere has the brush's radius. */
  drawAtCursor(): void {
    const { grid, viewer } = this.scene;
    const { tool, cursor, brush, plane } = viewer;
    if (tool === 'grow') void this.growFrom(cursor);
    if (tool === 'outline') this.corners = [...this.corners, cursor];
    if (tool !== 'brush' && tool !== 'eraser' && tool !== 'sphere') return;
    const flatAxis = brush.solid || tool === 'sphere' ? null : PLANES[plane].through;
    for (const at of voxelsWithin(grid, cursor, brush.radiusMm, flatAxis))
      this.labelmap[at] = Number(tool !== 'eraser');
    this.readBack();
  }

  closeCorners(): void {
    if (this.corners.length < 3) return;
    this.fillPolygon(this.corners);
    this.corners = [];
  }

  /** `add` takes in every voxel within the range; `trim` drops the region's voxels outside it. */
  async threshold(action: 'add' | 'trim', low: number, high: number): Promise<void> {
    const values = await this.values();
    const { labelmap } = this;
    if (!values) return;
    for (let at = 0; at < values.length; at++) {
      const isWithin = values[at] >= low && values[at] <= high;
      if (action === 'add' && isWithin) labelmap[at] = 1;
      if (action === 'trim' && !isWithin) labelmap[at] = 0;
    }
    this.readBack();
  }

  /** Adds the connected voxels whose values are close to the seed's. */
  async growFrom(seed: Vec3): Promise<void> {
    const values = await this.values();
    const { labelmap } = this;
    const { grid } = this.scene;
    const level = values?.[voxelIndex(grid, seed)] ?? NaN;
    if (!values || Number.isNaN(level)) return notify('There is no value here to grow from.');
    const { tolerancePercent, radiusMm } = this.grow;
    const spacing = spacingMm(grid);
    const belongs = (...voxel: Vec3) =>
      AXES.every((axis) => voxel[axis] >= 0 && voxel[axis] < grid.size[axis]) &&
      Math.hypot(...AXES.map((axis) => (voxel[axis] - seed[axis]) * spacing[axis])) <= radiusMm &&
      Math.abs(values[voxelIndex(grid, voxel)] - level) <= (Math.abs(level) * tolerancePercent) / 100;
    const onFlood = (i: number, j: number, k = 0) => (labelmap[voxelIndex(grid, [i, j, k])] = 1);
    utilities.segmentation.floodFill(belongs, seed, { onFlood });
    this.readBack();
  }

  private readonly onPainted = ({ detail }: CustomEvent<{ modifiedSlicesToUse?: number[] }>) =>
    this.readBack(detail.modifiedSlicesToUse);

  private readonly onOutlined = ({ detail }: CustomEvent<{ annotation: Types.ContourAnnotation }>) => {
    const { space } = this.scene.viewer;
    annotation.state.removeAnnotation(detail.annotation.annotationUID!);
    this.fillPolygon(detail.annotation.data.contour.polyline.map((world) => space.toVoxel(world)));
  };

  /** Adds the voxels of the present slice whose centres lie within a polygon, or on it. */
  private fillPolygon(positions: Vec3[]): void {
    const { grid, viewer } = this.scene;
    const { across, down } = PLANES[viewer.plane];
    const corners = positions.map((position): Core.Point2 => [position[across], position[down]]);
    const isOnEdge = (point: Core.Point2) =>
      corners.some(
        (corner, at) => utilities.math.lineSegment.distanceToPoint(corners.at(at - 1)!, corner, point) < 1e-6,
      );
    const { minX, maxX, minY, maxY } = utilities.math.polyline.getAABB(corners);
    const voxel: Vec3 = [...viewer.cursor];
    const lastRow = Math.min(maxY, grid.size[down] - 1);
    const lastColumn = Math.min(maxX, grid.size[across] - 1);
    for (let row = Math.max(0, Math.ceil(minY)); row <= lastRow; row++) {
      for (let column = Math.max(0, Math.ceil(minX)); column <= lastColumn; column++) {
        const point: Core.Point2 = [column, row];
        if (!utilities.math.polyline.containsPoint(corners, point, { closed: true }) && !isOnEdge(point))
          continue;
        voxel[across] = column;
        voxel[down] = row;
        this.labelmap[voxelIndex(grid, voxel)] = 1;
      }
    }
    this.readBack();
  }

  private mirror(voxels: VoxelSet): void {
    if (voxels === this.painted) return;
    paintSet(this.painted, this.labelmap, 0);
    paintSet(voxels, this.labelmap, 1);
    this.painted = voxels;
  }

  private readBack(slices?: number[]): void {
    const { grid, viewer } = this.scene;
    const { selection } = this.scene.primary;
    const voxels = slices?.length
      ? withSlicesOf(this.painted, this.labelmap, grid, slices)
      : setFromMask(this.labelmap, grid.size[0]);
    if (sameSet(voxels, this.painted)) return;
    if (!selection.active) selection.addEmpty();
    this.painted = voxels;
    selection.draft = voxels;
    viewer.focus = 'region';
    if (!this.pressed) this.release();
  }

  private release(): void {
    this.pressed = false;
    this.scene.primary.selection.finishStroke();
  }
}

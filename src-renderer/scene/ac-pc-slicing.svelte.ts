import { acPcFrame, acPcGrid, brainBounds } from '#shared/display/ac-pc';
import type { Bounds } from '#shared/display/mosaic';
import { ViewSpace } from '#shared/display/planes';
import { compose, invert, transform, type Affine, type Vec3 } from '#shared/imaging/grid';
import { chain, type Transform } from '#shared/imaging/space';
import type { Warp } from '#shared/registration/warp';
import { Placement } from './placement';
import { FITTING_CAMERAS, type Slicing } from './slicing';
import type { Viewer } from './viewer.svelte';

/**
 * Planes along the AC-PC line. The viewer's crosshairs stay on a voxel of the scan, the one nearest to these,
 * so the read-out and the curve are never of a resampled value.
 */
export class AcPcSlicing implements Slicing {
  readonly space: ViewSpace;
  readonly head: Bounds;
  cameras = $state.raw(FITTING_CAMERAS);
  /** Where the user last put the crosshairs here, and where that put the viewer's. */
  private chosen = $state.raw<{ voxel: Vec3; inScene: Vec3 } | null>(null);
  private readonly sceneToFrame: Transform;
  private readonly toSceneVoxel: Affine;
  private readonly placements = new WeakMap<Placement, Placement>();

  /** `warp` leads from the template to the scene. */
  constructor(
    private readonly viewer: Viewer,
    warp: Warp,
  ) {
    const grid = acPcGrid(viewer.grid);
    const frame = acPcFrame(warp.affine);
    this.space = new ViewSpace(grid);
    this.head = brainBounds(warp.affine, grid);
    this.sceneToFrame = {
      from: warp.to,
      to: { kind: 'scan', id: `${warp.to.id} AC-PC` },
      affine: invert(frame),
    };
    this.toSceneVoxel = compose(invert(viewer.grid.voxelToRas), compose(frame, grid.voxelToRas));
  }

  readonly cursor = $derived.by(() => {
    const { cursor } = this.viewer;
    if (this.chosen?.inScene === cursor) return this.chosen.voxel;
    return this.space.clamp(transform(invert(this.toSceneVoxel), cursor));
  });

  /** The crosshairs cannot leave the scan, where there would be no voxel to read. */
  moveTo(position: Vec3): void {
    const voxel = this.space.clamp(position);
    const inScene = this.sceneVoxel(voxel);
    if (!inScene) return;
    this.viewer.moveTo(inScene);
    this.chosen = { voxel, inScene: this.viewer.cursor };
  }

  step(axis: 0 | 1 | 2, by: number): void {
    this.viewer.hover = null;
    this.viewer.focus = 'voxel';
    this.moveTo(this.space.stepFrom(this.cursor, axis, by));
  }

  hoverOver(voxel: Vec3 | null): void {
    this.viewer.hover = voxel && this.sceneVoxel(voxel);
  }

  place(inScene: Placement): Placement {
    const placement =
      this.placements.get(inScene) ??
      new Placement(inScene.scanGrid, chain(inScene.toScene, this.sceneToFrame), this.space.grid);
    this.placements.set(inScene, placement);
    return placement;
  }

  /** Its distance from the anterior commissure, as `L 12 mm`. Heights have a sign, since `I 8` would read as 18. */
  sliceName(axis: 0 | 1 | 2, index: number) {
    const mm = transform(this.space.grid.voxelToRas, [index, index, index])[axis];
    const directions = mm < 0 ? ['L ', 'P ', '−'] : ['R ', 'A ', '+'];
    const short = mm ? `${directions[axis]}${Math.abs(mm)}` : '0';
    return { short, full: `${short} mm` };
  }

  private sceneVoxel(voxel: Vec3): Vec3 | null {
    return this.viewer.space.voxelAt(transform(this.toSceneVoxel, voxel));
  }
}

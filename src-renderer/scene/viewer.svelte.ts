import { untrack } from 'svelte';
import type { SavedView } from '#shared/contract/ipc/records';
import { PLANE_IDS, ViewSpace, type Plane } from '#shared/display/planes';
import { eachAxis, type Grid, type Vec3, type Volume } from '#shared/imaging/grid';
import { headBounds } from './head-bounds';
import type { Placement } from './placement';
import { centreOfBounds, FITTING_CAMERAS, type Slicing } from './slicing';

export type ToolId = 'cursor' | 'window' | 'pan' | 'zoom' | DrawingToolId;
export const DRAWING_TOOLS = ['brush', 'eraser', 'sphere', 'outline', 'threshold', 'grow'] as const;
export type DrawingToolId = (typeof DRAWING_TOOLS)[number];

export interface Brush {
  radiusMm: number;
  solid: boolean;
}

export type Layout = 'planes' | 'mosaic' | 'projection' | 'cortex';

export const TURN_STEP_DEG = 5;
const TURN_STEP_MS = 100;

const withinATurn = (degrees: number) => ((degrees % 360) + 360) % 360;

/** Where the planes are, how they are laid out, and what the mouse does in them. */
export class Viewer implements Slicing {
  readonly space: ViewSpace;
  /** The voxel that the planes cross at. */
  cursor = $state.raw<Vec3>([0, 0, 0]);
  /** The voxel under the mouse. */
  hover = $state.raw<Vec3 | null>(null);
  /** The plane that the keys act on, and that a comparison shows. */
  plane = $state<Plane>('axial');
  maximised = $state(false);
  layout = $state<Layout>('planes');
  isAlongAcPc = $state(false);
  mosaicCount = $state(18);
  /** Of the maximum-intensity view. */
  angleDeg = $state(0);
  isTurning = $state(false);
  cameras = $state.raw(FITTING_CAMERAS);
  /** The scale at which each pane last fitted the head, from which the keys zoom. */
  readonly fittingScales: Record<Plane, number> = { axial: 1, coronal: 1, sagittal: 1 };
  tool = $state<ToolId>('cursor');
  brush = $state<Brush>({ radiusMm: 6, solid: false });
  /** Whose curve is plotted. */
  focus = $state<'voxel' | 'region'>('voxel');
  showsCrosshairs = $state(true);
  showsRegions = $state(true);

  /** `overview` gives the image on `grid` in which to find the head, once there is one. */
  constructor(
    readonly grid: Grid,
    private readonly saved: Pick<SavedView, 'cursor'>,
    private readonly overview: () => Volume | null,
  ) {
    this.space = new ViewSpace(grid);
    this.cursor = this.space.clamp(saved.cursor ?? eachAxis((axis) => (grid.size[axis] - 1) / 2));
    this.maximised = grid.size[2] === 1;
    $effect(() => {
      const { head } = this;
      if (head && !untrack(() => saved.cursor)) untrack(() => this.moveTo(centreOfBounds(head)));
    });
    $effect(() => {
      if (!this.isTurning || this.layout !== 'projection') return;
      const next = withinATurn(this.angleDeg + TURN_STEP_DEG);
      const timer = setTimeout(() => (this.angleDeg = next), TURN_STEP_MS);
      return () => clearTimeout(timer);
    });
  }

  readonly head = $derived.by(() => {
    const overview = this.overview();
    return overview && headBounds(overview);
  });

  /** False while only the three planes through the crosshairs are shown. */
  readonly needsWholeImage = $derived(this.layout !== 'planes' || this.isAlongAcPc);

  get isDrawing(): boolean {
    return DRAWING_TOOLS.some((tool) => tool === this.tool);
  }

  moveTo(voxel: Vec3): void {
    const next = this.space.clamp(voxel);
    if (next.some((index, axis) => index !== this.cursor[axis])) this.cursor = next;
    this.saved.cursor = next;
  }

  step(axis: 0 | 1 | 2, by: number): void {
    this.hover = null;
    if (!this.isDrawing) this.focus = 'voxel';
    this.moveTo(this.space.stepFrom(this.cursor, axis, by));
  }

  hoverOver(voxel: Vec3 | null): void {
    this.hover = voxel;
  }

  place(inScene: Placement): Placement {
    return inScene;
  }

  sliceName(axis: 0 | 1 | 2, index: number) {
    return { short: `${index + 1}`, full: `${index + 1} / ${this.grid.size[axis]}` };
  }

  /** Tools work in the planes, and those that draw only in the scan's own, whose voxels the regions are made of. */
  choose(tool: ToolId): void {
    this.tool = tool;
    if (tool !== 'cursor') this.layout = 'planes';
    if (!this.isDrawing) return;
    this.isAlongAcPc = false;
    this.showsRegions = true;
    this.focus = 'region';
  }

  show(layout: Layout): void {
    this.layout = layout;
    this.hover = null;
    this.isTurning = layout === 'projection' && !matchMedia('(prefers-reduced-motion)').matches;
    if (layout !== 'planes') this.tool = 'cursor';
  }

  toggleAcPc(): void {
    this.isAlongAcPc = !this.isAlongAcPc;
    if (this.isDrawing) this.tool = 'cursor';
  }

  /** By hand, which stops it turning by itself. */
  turnBy(degrees: number): void {
    this.isTurning = false;
    this.angleDeg = withinATurn(this.angleDeg + degrees);
  }

  nextPlane(): void {
    this.plane = PLANE_IDS[(PLANE_IDS.indexOf(this.plane) + 1) % PLANE_IDS.length];
  }
}

import Brain from '@lucide/svelte/icons/brain';
import Brush from '@lucide/svelte/icons/brush';
import CircleDot from '@lucide/svelte/icons/circle-dot';
import Contrast from '@lucide/svelte/icons/contrast';
import Crosshair from '@lucide/svelte/icons/crosshair';
import Eraser from '@lucide/svelte/icons/eraser';
import Grid from '@lucide/svelte/icons/grid-3x3';
import Hand from '@lucide/svelte/icons/hand';
import Lasso from '@lucide/svelte/icons/lasso';
import Panels from '@lucide/svelte/icons/layout-panel-left';
import Rotate from '@lucide/svelte/icons/rotate-3d';
import SlidersHorizontal from '@lucide/svelte/icons/sliders-horizontal';
import WandSparkles from '@lucide/svelte/icons/wand-sparkles';
import ZoomIn from '@lucide/svelte/icons/zoom-in';
import type { Component } from 'svelte';
import type { Drawing } from '../regions/drawing.svelte';
import type { BaseImage } from '../scene/base-image.svelte';
import type { Overlay } from '../scene/overlay.svelte';
import type { Layout, ToolId, Viewer } from '../scene/viewer.svelte';

export const TOOLS: Record<ToolId, { label: string; key: string; icon: Component }> = {
  cursor: { label: 'Crosshairs', key: 'C', icon: Crosshair },
  window: { label: 'Window', key: 'W', icon: Contrast },
  pan: { label: 'Pan', key: 'H', icon: Hand },
  zoom: { label: 'Zoom', key: 'Z', icon: ZoomIn },
  brush: { label: 'Brush', key: 'B', icon: Brush },
  eraser: { label: 'Eraser', key: 'E', icon: Eraser },
  sphere: { label: 'Sphere', key: 'S', icon: CircleDot },
  outline: { label: 'Freehand outline', key: 'F', icon: Lasso },
  threshold: { label: 'Threshold', key: 'T', icon: SlidersHorizontal },
  grow: { label: 'Grow', key: 'G', icon: WandSparkles },
};

export const LAYOUTS: Record<Layout, { label: string; key: string; icon: Component }> = {
  planes: { label: 'Three planes', key: '1', icon: Panels },
  mosaic: { label: 'Mosaic', key: '2', icon: Grid },
  projection: { label: 'Maximum intensity', key: '3', icon: Rotate },
  cortex: { label: 'Cortex', key: '4', icon: Brain },
};

interface Targets {
  viewer: Viewer;
  drawing: Drawing;
  base: BaseImage;
  overlay: Overlay;
  addKeyImage(): unknown;
}

export interface Shortcut {
  key: string;
  label: string;
  run(targets: Targets): unknown;
}

export const TOOL_SHORTCUTS: Shortcut[] = [
  ...Object.entries(TOOLS).map(([tool, { key, label }]) => ({
    key,
    label,
    run: ({ viewer }: Targets) => viewer.choose(tool as ToolId),
  })),
  { key: 'N', label: 'New region', run: ({ drawing }) => drawing.startRegion() },
  { key: '[', label: 'Smaller brush', run: ({ drawing }) => drawing.widenBrush(-1) },
  { key: ']', label: 'Larger brush', run: ({ drawing }) => drawing.widenBrush(1) },
];

export const VIEW_SHORTCUTS: Shortcut[] = [
  ...Object.entries(LAYOUTS).map(([layout, { key, label }]) => ({
    key,
    label,
    run: ({ viewer }: Targets) => viewer.show(layout as Layout),
  })),
  { key: 'A', label: 'Along the AC-PC line', run: ({ viewer }) => viewer.toggleAcPc() },
  { key: 'O', label: 'Show or hide the map', run: ({ overlay }) => (overlay.visible = !overlay.visible) },
  {
    key: 'R',
    label: 'Show or hide the regions',
    run: ({ viewer }) => (viewer.showsRegions = !viewer.showsRegions),
  },
  {
    key: 'X',
    label: 'Show or hide the crosshairs',
    run: ({ viewer }) => (viewer.showsCrosshairs = !viewer.showsCrosshairs),
  },
  { key: 'M', label: 'Maximise the plane', run: ({ viewer }) => (viewer.maximised = !viewer.maximised) },
  { key: 'P', label: 'Next plane', run: ({ viewer }) => viewer.nextPlane() },
  { key: ',', label: 'Previous frame', run: ({ base }) => base.stepFrame(-1) },
  { key: '.', label: 'Next frame', run: ({ base }) => base.stepFrame(1) },
  { key: 'K', label: 'Play or pause the frames', run: ({ base }) => base.togglePlaying() },
  { key: 'I', label: 'Add a key image', run: ({ addKeyImage }) => addKeyImage() },
];

/** The keys of an open scan, which act unless a field has the focus. The help dialog lists them. */
export const SHORTCUTS = [...TOOL_SHORTCUTS, ...VIEW_SHORTCUTS];

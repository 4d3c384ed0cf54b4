<script lang="ts">
  import { Enums, type PlanarViewport } from '@cornerstonejs/core';
  import Maximize from '@lucide/svelte/icons/maximize-2';
  import Minimize from '@lucide/svelte/icons/minimize-2';
  import { untrack } from 'svelte';
  import type { RegionRecord } from '#shared/contract/ipc/records';
  import IconButton from '../ui/IconButton.svelte';
  import { useScene } from '../workspace/context';
  import type { ShownMap } from '../scene/overlay.svelte';
  import type { ShownScan } from '../scene/shown-scan.svelte';
  import type { Camera } from '../scene/viewer.svelte';
  import { outlineOf, paintPane } from './paint';
  import { PLANES, type Framing, type Plane } from '#shared/display/planes';
  import PaneMarks from './PaneMarks.svelte';
  import type { Stage } from './cornerstone/stage';

  interface Props {
    stage: Stage;
    scan: ShownScan;
    plane: Plane;
    map: ShownMap | null;
    /** Set in a comparison, where the panes differ by map and not by plane. */
    caption?: string;
  }
  let { stage, scan, plane, map, caption }: Props = $props();

  /** A wheel's notch, in the pixels that a touchpad reports. */
  const PIXELS_PER_SLICE = 50;

  const { grid, viewer } = useScene();
  const { space } = viewer;
  const { base, overlay, selection, placement } = $derived(scan);
  const { view } = $derived(scan.doc);
  const { title, across, through } = $derived(PLANES[plane]);

  let viewport = $state.raw<PlanarViewport | null>(null);
  let size = $state.raw({ width: 0, height: 0 });
  let framing = $state.raw<Framing | null>(null);
  /** Set while the pane moves its own camera, which is then no gesture of the user's. */
  let steering = false;
  /** The camera that the user last gave this very pane, which need not be given to it again. */
  let ownCamera: Camera | null = null;
  let scrolled = 0;

  const inking = $derived(['brush', 'eraser', 'sphere', 'outline'].includes(viewer.tool));
  const index = $derived(viewer.cursor[through]);
  const baseSlice = $derived(base.slice(plane, index));
  const comparison = $derived(base.comparedWith(plane, index));
  const mapSlice = $derived(map && overlay.visible ? placement.slice(map.volume, plane, index) : null);
  const outline = ({ voxels, colour }: RegionRecord, filled = false) => ({
    colour,
    ...outlineOf(placement.cut(voxels, plane, index), grid.size[across], filled),
  });
  const otherOutlines = $derived(
    viewer.showsRegions ? selection.others.map((region) => outline(region)) : [],
  );
  const outlines = $derived.by(() => {
    const { active } = selection;
    return active && viewer.showsRegions
      ? [...otherOutlines, outline(active, viewer.isDrawing)]
      : otherOutlines;
  });

  function connect(element: HTMLDivElement) {
    const id = crypto.randomUUID();
    const reframe = () => {
      if (viewport) framing = stage.framingOf(viewport);
    };
    const observer = new ResizeObserver(() => {
      viewport?.resize();
      size = { width: element.clientWidth, height: element.clientHeight };
    });
    untrack(() => stage.addViewport(id, element, plane, reframe)).then((added) => {
      if (!element.isConnected) return;
      viewport = added;
      observer.observe(element);
    });
    element.addEventListener(Enums.Events.CAMERA_MODIFIED, () => {
      if (steering || !viewport) return;
      const { anchorWorld, anchorCanvas, scale } = viewport.getViewState();
      ownCamera = { anchorWorld, anchorCanvas, scale } as Camera;
      viewer.cameras = { ...viewer.cameras, [plane]: ownCamera };
    });
    return () => {
      observer.disconnect();
      viewer.hover = null;
      stage.removeViewport(id);
    };
  }

  $effect(() => {
    if (!viewport || !size.width || !size.height) return;
    const camera = viewer.cameras[plane] ?? viewer.fitted(plane, size.width, size.height);
    const sliceWorldPoint = space.toWorld(
      untrack(() => viewer.cursor).with(through, index) as [number, number, number],
    );
    steering = true;
    viewport.setViewState({
      ...(camera === ownCamera ? {} : camera),
      slice: { kind: 'volumePoint', sliceWorldPoint },
    });
    steering = false;
  });

  $effect(() => {
    const context = viewport?.getCanvas().getContext('2d');
    if (!context || !framing?.width || !framing.height) return;
    const layers = {
      base: baseSlice && { slice: baseSlice, window: base.window },
      overlay: mapSlice && overlay.scale && { slice: mapSlice, scale: overlay.scale, opacity: view.opacity },
      comparison,
      smooth: view.smooth,
    };
    const startMs = performance.now();
    paintPane(context, plane, framing, layers, outlines);
    performance.clearMeasures('paint');
    performance.measure('paint', { start: startMs });
  });

  function toggleMaximised() {
    viewer.plane = plane;
    viewer.maximised = !viewer.maximised;
  }

  function track({ clientX, clientY, currentTarget }: MouseEvent & { currentTarget: HTMLElement }) {
    if (!viewport) return;
    const { left, top } = currentTarget.getBoundingClientRect();
    const voxel = space.toVoxel(viewport.canvasToWorld([clientX - left, clientY - top]));
    const nearest = space.clamp(voxel);
    viewer.hover = nearest.every((at, axis) => Math.abs(at - voxel[axis]) <= 0.5) ? nearest : null;
  }

  function scroll(event: WheelEvent) {
    // Cornerstone would take the wheel for a tool.
    event.stopPropagation();
    event.preventDefault();
    if (event.ctrlKey)
      return viewport?.setZoom(viewport.getZoom() * Math.exp(-event.deltaY / 600), [
        event.offsetX,
        event.offsetY,
      ]);
    scrolled += event.deltaY;
    if (Math.abs(scrolled) < PIXELS_PER_SLICE) return;
    viewer.step(through, -Math.sign(scrolled));
    scrolled = 0;
  }
</script>

<section
  class={['pane', { inking }]}
  aria-label={caption ?? title}
  onmousemovecapture={track}
  onpointerleave={() => (viewer.hover = null)}
  onpointerdowncapture={() => (viewer.plane = plane)}
  onwheelcapture={scroll}
  oncontextmenu={(event) => event.preventDefault()}
>
  <div class="viewport" {@attach connect}></div>
  {#if framing}<PaneMarks {viewer} {plane} {framing} {caption} />{/if}
  {#if !caption}
    <span class="corner">
      <IconButton
        icon={viewer.maximised ? Minimize : Maximize}
        label={viewer.maximised ? 'Show three planes' : `Maximise the ${plane} plane`}
        keys="M"
        onclick={toggleMaximised}
      />
    </span>
  {/if}
</section>

<style>
  .pane {
    position: relative;
    min-width: 0;
    min-height: 0;
    overflow: hidden;
    background: #000;
    font-size: var(--small);
    container-type: inline-size;
  }
  /* Cornerstone sets a position of its own on the element. */
  .viewport {
    position: absolute !important;
    inset: 0;
    outline: 0;
  }
  /* The brush's ring would stay behind where it was last. */
  .pane:not(.inking:hover) :global(.svg-layer) {
    visibility: hidden;
  }
  .corner {
    position: absolute;
    top: 0.1rem;
    right: 0.1rem;
  }
</style>

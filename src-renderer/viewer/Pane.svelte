<script lang="ts">
  import { Enums, type PlanarViewport } from '@cornerstonejs/core';
  import Maximize from '@lucide/svelte/icons/maximize-2';
  import Minimize from '@lucide/svelte/icons/minimize-2';
  import { untrack } from 'svelte';
  import IconButton from '../ui/IconButton.svelte';
  import { useDrawing, useScene } from '../workspace/context';
  import type { ShownMap } from '../scene/overlay.svelte';
  import type { ShownScan } from '../scene/shown-scan.svelte';
  import { fittingCamera, type Camera, type Slicing } from '../scene/slicing';
  import KeyMarks from './KeyMarks.svelte';
  import { paintPane } from './paint';
  import { planeContent } from './plane-content.svelte';
  import { byNotches } from './wheel';
  import { PLANES, type Framing, type Plane } from '#shared/display/planes';
  import PaneMarks from './PaneMarks.svelte';
  import type { Stage } from './cornerstone/stage';

  interface Props {
    stage: Stage;
    slicing: Slicing;
    scan: ShownScan;
    plane: Plane;
    map: ShownMap | null;
    /** Set in a comparison, where the panes differ by map and not by plane. */
    caption?: string;
  }
  let { stage, slicing, scan, plane, map, caption }: Props = $props();

  const scene = useScene();
  const { viewer } = scene;
  const drawing = useDrawing();
  const { space } = $derived(slicing);
  const { title, through } = $derived(PLANES[plane]);

  let viewport = $state.raw<PlanarViewport | null>(null);
  let size = $state.raw({ width: 0, height: 0 });
  let framing = $state.raw<Framing | null>(null);
  /** Set while the pane moves its own camera, which is then no gesture of the user's. */
  let steering = false;
  /** The camera that the user last gave this very pane, which need not be given to it again. */
  let ownCamera: Camera | null = null;

  const inking = $derived(['brush', 'eraser', 'sphere', 'outline'].includes(viewer.tool));
  const index = $derived(slicing.cursor[through]);
  const content = planeContent(scene, () => ({ scan, map, plane, index }));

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
      slicing.cameras = { ...slicing.cameras, [plane]: ownCamera };
    });
    return () => {
      observer.disconnect();
      viewer.hover = null;
      stage.removeViewport(id);
    };
  }

  $effect(() => {
    if (!viewport || !size.width || !size.height) return;
    const fitting = fittingCamera(slicing, plane, size.width, size.height);
    viewer.fittingScales[plane] = fitting.scale ?? 1;
    const camera = slicing.cameras[plane] ?? fitting;
    const sliceWorldPoint = space.toWorld(
      untrack(() => slicing.cursor).with(through, index) as [number, number, number],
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
    const { layers, outlines } = content;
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
    slicing.hoverOver(space.voxelAt(voxel));
    drawing.isByKeys = false;
  }

  const stepByWheel = byNotches((by) => slicing.step(through, by));

  function scroll(event: WheelEvent) {
    // Cornerstone would take the wheel for a tool.
    event.stopPropagation();
    event.preventDefault();
    if (event.ctrlKey)
      return viewport?.setZoom(viewport.getZoom() * Math.exp(-event.deltaY / 600), [
        event.offsetX,
        event.offsetY,
      ]);
    stepByWheel(event);
  }
</script>

<section
  class={['pane', { inking: inking && !drawing.isByKeys }]}
  aria-label={caption ?? title}
  onmousemovecapture={track}
  onpointerleave={() => (viewer.hover = null)}
  onpointerdowncapture={() => (viewer.plane = plane)}
  onwheelcapture={scroll}
  oncontextmenu={(event) => event.preventDefault()}
>
  <div class="viewport" {@attach connect}></div>
  {#if framing}
    <PaneMarks {viewer} {slicing} {plane} {framing} {caption} />
    {#if viewer.isDrawing && viewer.plane === plane}<KeyMarks {plane} {framing} />{/if}
  {/if}
  {#if !caption}
    <span class="corner">
      <IconButton
        icon={viewer.maximised ? Minimize : Maximize}
        label={viewer.maximised ? 'Show three planes' : `Maximise the ${plane} plane`}
        keys="M"
        tabindex={-1}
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

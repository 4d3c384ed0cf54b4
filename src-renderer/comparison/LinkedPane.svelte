<script lang="ts">
  import type { ColouredMap } from '#shared/comparison/change-maps';
  import { PLANES } from '#shared/display/planes';
  import { cutSet, sliceOf } from '#shared/display/slices';
  import { voxelIndex, type Vec3 } from '#shared/imaging/grid';
  import type { VoxelSet } from '#shared/imaging/voxel-set';
  import { formatNumber } from '../ui/format';
  import { outlineOf, paintCanvas } from '../viewer/paint';
  import PaneMarks from '../viewer/PaneMarks.svelte';
  import { byNotches } from '../viewer/wheel';
  import type { LinkedView } from './linked-view.svelte';

  interface Props {
    view: LinkedView;
    caption: string;
    map: ColouredMap;
    outlined?: VoxelSet;
  }
  let { view, caption, map, outlined }: Props = $props();

  let width = $state(0);
  let height = $state(0);

  const { grid, values } = $derived(map.volume);
  const { across, down, through } = $derived(PLANES[view.plane]);
  const index = $derived(view.cursor[through]);
  const framing = $derived(width && height ? view.framing(width, height) : null);

  function paint(canvas: HTMLCanvasElement) {
    if (!framing) return;
    const overlay = { slice: sliceOf(map.volume, grid, view.plane, index), scale: map.scale, opacity: 1 };
    const outlines = outlined
      ? [
          {
            colour: '#ffffff',
            ...outlineOf(cutSet(outlined, grid, view.plane, index), grid.size[across], false),
          },
        ]
      : [];
    paintCanvas(canvas, view.plane, framing, { base: null, overlay, smooth: true }, outlines);
  }

  function point({ buttons, offsetX, offsetY }: PointerEvent) {
    if (!framing || buttons !== 1) return;
    const { from, to } = framing;
    const voxel: Vec3 = [...view.cursor];
    voxel[across] = from[across] + ((to[across] - from[across]) * offsetX) / width;
    voxel[down] = from[down] + ((to[down] - from[down]) * offsetY) / height;
    view.moveTo(voxel);
  }

  const stepByWheel = byNotches((by) => view.step(through, by));

  function scroll(event: WheelEvent) {
    event.preventDefault();
    if (event.ctrlKey) return view.zoomBy(Math.exp(-event.deltaY / 600));
    stepByWheel(event);
  }
</script>

<section aria-label={caption} bind:clientWidth={width} bind:clientHeight={height}>
  <canvas {@attach paint} onpointerdown={point} onpointermove={point} onwheel={scroll}></canvas>
  {#if framing}<PaneMarks plane={view.plane} {framing} {caption} viewer={view} />{/if}
  <output class="number" aria-label="Value">{formatNumber(values[voxelIndex(grid, view.cursor)])}</output>
</section>

<style>
  section {
    position: relative;
    flex: 1;
    min-width: 0;
    overflow: hidden;
    background: #000;
    font-size: var(--small);
  }
  canvas {
    position: absolute;
    width: 100%;
    height: 100%;
  }
  output {
    position: absolute;
    right: 0.35rem;
    bottom: 0.3rem;
    padding: 0 0.25rem;
    background: #000c;
    font-size: 1rem;
    font-weight: 600;
    pointer-events: none;
  }
</style>

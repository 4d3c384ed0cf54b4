<script lang="ts">
  import { fromPane, PLANES, toPane, type Framing } from '#shared/display/planes';
  import type { ShownMap } from '../scene/overlay.svelte';
  import { useScene } from '../workspace/context';
  import { paintCanvas } from './paint';
  import { planeContent } from './plane-content.svelte';

  let { map, index, framing }: { map: ShownMap | null; index: number; framing: Framing } = $props();

  /** In a lower tile, its name would hide the slice. */
  const LEAST_NAMED_PX = 44;

  const scene = useScene();
  const { viewer } = scene;
  const { plane } = $derived(viewer);
  const { slicing } = $derived(scene);
  const { through } = $derived(PLANES[plane]);
  const content = planeContent(scene, () => ({ scan: scene.primary, map, plane, index }));
  const isCurrent = $derived(slicing.cursor[through] === index);

  function point({ buttons, offsetX, offsetY }: PointerEvent) {
    const voxel = slicing.space.voxelAt(fromPane(framing, plane, index, [offsetX, offsetY]));
    slicing.hoverOver(voxel);
    if (!voxel || buttons !== 1) return;
    viewer.focus = 'voxel';
    slicing.moveTo(voxel);
  }
</script>

<div style:height="{framing.height}px">
  <canvas
    {@attach (canvas) => paintCanvas(canvas, plane, framing, content.layers, content.outlines)}
    onpointerdown={point}
    onpointermove={point}
    onpointerleave={() => slicing.hoverOver(null)}
    ondblclick={() => viewer.show('planes')}
  ></canvas>
  {#if isCurrent && viewer.showsCrosshairs}
    {const [x, y] = $derived(toPane(framing, plane, slicing.cursor))}
    <i style:left="{x}px" style:top="{y}px"></i>
  {/if}
  {#if Math.min(framing.width, framing.height) >= LEAST_NAMED_PX}
    <span class={['number', { isCurrent }]} data-label>{slicing.sliceName(through, index).short}</span>
  {/if}
</div>

<style>
  div {
    position: relative;
    overflow: hidden;
  }
  canvas {
    width: 100%;
    height: 100%;
  }
  span,
  i {
    position: absolute;
    pointer-events: none;
  }
  span {
    bottom: 0;
    left: 0;
    padding: 0 0.2rem;
    border-radius: 0.25rem;
    background: #000c;
    color: var(--muted);
    font-size: 0.8rem;
    line-height: 1.2;
  }
  .isCurrent {
    color: var(--accent);
  }
  i {
    width: 0.6rem;
    height: 0.6rem;
    border: 1px solid #fff;
    border-radius: 50%;
    outline: 1px solid #000;
    translate: -50% -50%;
  }
</style>

<script lang="ts">
  import {
    bestColumns,
    framingAround,
    mosaicSlices,
    mosaicSpacing,
    sizeMmOf,
    type Bounds,
  } from '#shared/display/mosaic';
  import { PLANES, sidesOf } from '#shared/display/planes';
  import type { ShownMap } from '../scene/overlay.svelte';
  import { useScene } from '../workspace/context';
  import MosaicTile from './MosaicTile.svelte';
  import SideMarks from './SideMarks.svelte';
  import { byNotches } from './wheel';

  let { map, head }: { map: ShownMap | null; head: Bounds } = $props();

  const scene = useScene();
  const { viewer } = scene;

  let width = $state(0);
  let height = $state(0);

  const { slicing } = $derived(scene);
  const { title, across, down, through } = $derived(PLANES[viewer.plane]);
  const slices = $derived(
    mosaicSlices(slicing.space, head, viewer.plane, slicing.cursor, viewer.mosaicCount),
  );
  const sizeMm = $derived(sizeMmOf(head, slicing.space));
  // Room for the most, so that the tiles keep their size while the slices are stepped.
  const count = $derived(mosaicSpacing(head, viewer.plane, viewer.mosaicCount).most);
  const columns = $derived(bestColumns(count, sizeMm[across] / sizeMm[down], width, height));
  const tileWidth = $derived(Math.floor(width / columns));
  const tileHeight = $derived(Math.floor(height / Math.ceil(count / columns)));
  const framing = $derived(framingAround(slicing.space, head, viewer.plane, tileWidth, tileHeight));
</script>

<section aria-label="{title} slices" onwheel={byNotches((by) => slicing.step(through, by))}>
  <div
    style:grid-template-columns="repeat({columns}, {tileWidth}px)"
    bind:clientWidth={width}
    bind:clientHeight={height}
  >
    {#if tileWidth > 0 && tileHeight > 0}
      {#each slices as index, at (at)}<MosaicTile {map} {index} {framing} />{/each}
    {/if}
  </div>
  <SideMarks sides={sidesOf(slicing.space, viewer.plane, framing)} />
</section>

<style>
  section {
    position: relative;
  }
  div {
    position: absolute;
    inset: 1.3rem 1.4rem;
    display: grid;
    align-content: start;
  }
</style>

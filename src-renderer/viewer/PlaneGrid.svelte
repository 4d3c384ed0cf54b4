<script lang="ts">
  import { PLANE_IDS } from '#shared/display/planes';
  import { voxelCount } from '#shared/imaging/grid';
  import type { Slicing } from '../scene/slicing';
  import { useDrawing, useScan, useScene } from '../workspace/context';
  import { Stage } from './cornerstone/stage';
  import { chooseTool } from './cornerstone/tools';
  import Pane from './Pane.svelte';

  let { slicing }: { slicing: Slicing } = $props();

  const scan = useScan();
  const { base, overlay } = scan;
  const { viewer } = useScene();
  const drawing = useDrawing();

  let stage = $state.raw<Stage | null>(null);
  // In an effect, so that the stage before it has given back Cornerstone's cache.
  $effect(() => {
    const { space } = slicing;
    // Regions lie on the scan's own voxels, and cannot be drawn on others.
    const labelmap = slicing === viewer ? drawing.labelmap : new Uint8Array(voxelCount(space.grid));
    const made = new Stage(space, labelmap, {
      point: (world) => {
        viewer.focus = 'voxel';
        slicing.moveTo(space.toVoxel(world));
      },
      seed: (world) => drawing.growFrom(space.nearestVoxel(world)),
      window: (right, down) => base.dragWindow(right, down),
    });
    stage = made;
    return () => made.destroy();
  });
  $effect(() => {
    if (stage) chooseTool(stage.tools, viewer.tool, { ...viewer.brush });
  });

  const compared = $derived(overlay.shown.length > 1);
  const planes = $derived(viewer.maximised ? [viewer.plane] : PLANE_IDS);
</script>

<div class={compared ? `of-${overlay.shown.length}` : { three: planes.length > 1 }}>
  {#if stage && compared}
    {#key viewer.plane}
      {#each overlay.shown as map, at (at)}
        <Pane {stage} {slicing} {scan} plane={viewer.plane} {map} caption={map.title} />
      {/each}
    {/key}
  {:else if stage}
    {#each planes as plane (plane)}<Pane
        {stage}
        {slicing}
        {scan}
        {plane}
        map={overlay.shown[0] ?? null}
      />{/each}
  {/if}
</div>

<style>
  div {
    display: grid;
    flex: 1;
    grid-auto-columns: 1fr;
    grid-auto-flow: column;
    grid-template-rows: 1fr;
    gap: 1px;
    min-width: 0;
  }
  @container (aspect-ratio < 3.2) {
    .three {
      grid-template: 1fr 1fr / 3fr 2fr;
    }
    .three > :global(:first-child) {
      grid-row: span 2;
    }
  }
  @container (aspect-ratio < 2.1) {
    .of-4 {
      grid-auto-flow: row;
      grid-template: 1fr 1fr / 1fr 1fr;
    }
  }
</style>

<script lang="ts">
  import Pause from '@lucide/svelte/icons/pause';
  import RotateCw from '@lucide/svelte/icons/rotate-cw';
  import { DEPTHS_MM } from '#shared/display/cortex-surface';
  import { PLANE_IDS, PLANES } from '#shared/display/planes';
  import { TURN_STEP_DEG } from '../scene/viewer.svelte';
  import IconButton from '../ui/IconButton.svelte';
  import { useScene } from '../workspace/context';

  const MOSAIC_COUNTS = [8, 12, 18, 24, 40];

  const scene = useScene();
  const { viewer } = scene;
  const { overlay } = scene.primary;
</script>

<div class="row" role="group" aria-label="Layout options">
  {#if viewer.layout === 'mosaic'}
    <span class="grow hint">Scroll to step the slices. Double-click one to open it.</span>
    <select aria-label="Plane of the mosaic" bind:value={viewer.plane}>
      {#each PLANE_IDS as plane (plane)}<option value={plane}>{PLANES[plane].title}</option>{/each}
    </select>
    <select aria-label="Number of slices" bind:value={viewer.mosaicCount}>
      {#each MOSAIC_COUNTS as count (count)}<option value={count}>Up to {count}</option>{/each}
    </select>
  {:else if viewer.layout === 'projection'}
    <span class="grow hint">
      The {scene.showsMap && overlay.fixedColourMap ? 'value farthest from 0' : 'highest value'} along each line
      of sight.
    </span>
    <IconButton
      icon={viewer.isTurning ? Pause : RotateCw}
      label={viewer.isTurning ? 'Stop turning' : 'Turn'}
      keys="Space"
      onclick={() => (viewer.isTurning = !viewer.isTurning)}
    />
    <input
      type="range"
      aria-label="Angle of view"
      max={360 - TURN_STEP_DEG}
      step={TURN_STEP_DEG}
      bind:value={() => viewer.angleDeg, (angleDeg) => viewer.turnBy(angleDeg - viewer.angleDeg)}
    />
  {:else}
    <span class="hint">
      The mean over the outer {DEPTHS_MM.at(-1)} mm of grey matter, on the template’s brain. Point at it to read
      a voxel.
    </span>
  {/if}
</div>

<style>
  div {
    --control: 1.8rem;
    flex: none;
    min-height: calc(var(--control) + 0.4rem + 1px);
    padding: 0.2rem 0.4rem 0.2rem 0.7rem;
    border-bottom: 1px solid var(--line);
  }
  div select {
    width: 7rem;
  }
  div input[type='range'] {
    width: 14rem;
    margin-right: 0.4rem;
  }
</style>

<script lang="ts">
  import { oneStop } from '../ui/one-stop';
  import { useScan, useScene } from '../workspace/context';
  import { keyText, MAX_COMPARED } from '../scene/overlay.svelte';
  import type { MapChoice } from '../scene/result-view.svelte';
  import { PLANE_IDS, PLANES } from '#shared/display/planes';

  const { results, overlay } = useScan();
  const { viewer } = useScene();

  const isDifference = $derived(overlay.mode === 'difference');

  function toggle(map: MapChoice, ticked: boolean) {
    const kept = isDifference ? [] : overlay.compared.filter((other) => other !== map);
    overlay.others = (ticked ? [...kept, map] : kept).map(keyText);
  }
</script>

<div class="row" role="group" aria-label="Compared maps" {@attach oneStop}>
  <span class="muted">{results.selectedMap?.title} {isDifference ? 'minus' : 'beside'}</span>
  {#each overlay.comparable as map (keyText(map))}
    {const ticked = $derived(overlay.compared.includes(map))}
    <button
      class="quiet"
      aria-pressed={ticked}
      disabled={!isDifference && !ticked && overlay.compared.length >= MAX_COMPARED - 1}
      onclick={() => toggle(map, !ticked)}
    >
      {map.title}
    </button>
  {/each}
  {#if !isDifference && viewer.layout === 'planes'}
    <select aria-label="Plane" bind:value={viewer.plane}>
      {#each PLANE_IDS as plane (plane)}<option value={plane}>{PLANES[plane].title}</option>{/each}
    </select>
  {/if}
</div>

<style>
  div {
    flex: none;
    flex-wrap: wrap;
    gap: 0.3rem;
    max-height: 7.5rem;
    padding: 0.3rem 0.4rem 0.3rem 0.7rem;
    overflow: auto;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
  }
  div select {
    width: 8.5rem;
    margin-left: auto;
  }
</style>

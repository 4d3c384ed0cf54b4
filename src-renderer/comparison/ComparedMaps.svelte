<script lang="ts">
  import { untrack } from 'svelte';
  import { changeMaps, scanMaps } from '#shared/comparison/change-maps';
  import type { Comparison } from '#shared/comparison/compare-scans';
  import type { Region } from '#shared/contract/scan';
  import type { Plane } from '#shared/display/planes';
  import { centralVoxel } from '../regions/set-operations';
  import ColourBar from '../viewer/ColourBar.svelte';
  import { moveByKey } from '../viewer/cursor-keys';
  import { LinkedView } from './linked-view.svelte';
  import LinkedPane from './LinkedPane.svelte';

  interface Props {
    /** Of scans that could be registered. */
    comparison: Comparison;
    /** The place among all scans of the later one that is shown. */
    at: number;
    plane: Plane;
    region?: Region;
  }
  let { comparison, at, plane, region }: Props = $props();

  const maps = $derived(scanMaps(comparison));
  const view = untrack(() => new LinkedView(maps[0].volume));
  const { letter } = $derived(comparison.changes[at - 1].scan);
  const { difference, percent } = $derived(changeMaps(comparison, maps, at));
  const outlined = $derived(region?.voxels);

  $effect(() => {
    view.plane = plane;
  });
  $effect(() => {
    if (outlined?.length) view.moveTo(centralVoxel(outlined, view.space.grid));
  });
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions -->
<div role="application" aria-label="Compared maps" tabindex="0" onkeydown={(event) => moveByKey(event, view)}>
  <LinkedPane {view} {outlined} caption="Scan A" map={maps[0]} />
  <LinkedPane {view} {outlined} caption="Scan {letter}" map={maps[at]} />
  <ColourBar scale={maps[0].scale} measure={maps[0].measure} opacity={1} />
  <LinkedPane {view} {outlined} caption="{letter} − A" map={difference} />
  <ColourBar scale={difference.scale} measure={difference.measure} opacity={1} />
  <LinkedPane {view} {outlined} caption="Change" map={percent} />
  <ColourBar scale={percent.scale} measure={percent.measure} opacity={1} />
</div>

<style>
  div {
    display: flex;
    flex: 1;
    min-height: 12rem;
    overflow: hidden;
    border-radius: var(--radius);
    background: #000;
    overflow-wrap: normal;
  }
</style>

<script lang="ts">
  import { untrack } from 'svelte';
  import { changeMaps, sharedRange, valueScale } from '#shared/comparison/change-maps';
  import type { Measure } from '#shared/contract/results';
  import type { Region } from '#shared/contract/scan';
  import type { Plane } from '#shared/display/planes';
  import type { Volume } from '#shared/imaging/grid';
  import { centralVoxel } from '../regions/set-operations';
  import ColourBar from '../viewer/ColourBar.svelte';
  import { moveByKey } from '../viewer/cursor-keys';
  import { LinkedView } from './linked-view.svelte';
  import LinkedPane from './LinkedPane.svelte';

  interface Props {
    /** Of every scan, on one grid, so that the colours stay when another is shown. */
    maps: Volume[];
    /** The place of the later scan that is shown, and its letter. */
    at: number;
    letter: string;
    measure: Measure;
    plane: Plane;
    region?: Region;
  }
  let { maps, at, letter, measure, plane, region }: Props = $props();

  const view = untrack(() => new LinkedView(maps[0]));
  const scale = $derived(valueScale(sharedRange(maps)));
  const { difference, percent } = $derived(changeMaps(maps[0], maps[at], measure));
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
  <LinkedPane {view} {outlined} caption="A" map={{ volume: maps[0], measure, scale }} />
  <LinkedPane {view} {outlined} caption={letter} map={{ volume: maps[at], measure, scale }} />
  <ColourBar {scale} {measure} opacity={1} />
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
  }
</style>

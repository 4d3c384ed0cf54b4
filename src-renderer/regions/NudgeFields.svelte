<script lang="ts">
  import { carryRegions } from '#shared/imaging/carry-regions';
  import { compose } from '#shared/imaging/grid';
  import { centreOf, rigidAffine, UNMOVED } from '#shared/imaging/pose';
  import type { Nudging } from '../document/region-sources.svelte';
  import PoseFields from '../ui/PoseFields.svelte';
  import { useDocument, useScan } from '../workspace/context';

  let { nudging, onclose }: { nudging: Nudging; onclose: () => void } = $props();

  const { grid, sources } = useDocument();
  const { selection } = useScan();
  let pose = $state.raw(UNMOVED);
  const nudge = $derived(rigidAffine(pose, centreOf(grid)));

  $effect(() => {
    selection.activeId = null;
    selection.nudged = carryRegions(
      nudging.outlines,
      { ...grid, voxelToRas: compose(nudge, grid.voxelToRas) },
      grid,
    );
    return () => (selection.nudged = null);
  });

  async function register() {
    if (await sources.registerFrom(nudging, nudge)) onclose();
  }
</script>

<p class="hint">
  Move the outlines over the head.
  {#if nudging.order.replacedIds.length}
    Registering again replaces these regions, with your changes to them; Undo brings them back.
  {/if}
</p>
<PoseFields {pose} onchange={(next) => (pose = next)} />
<div class="row">
  <button class="grow primary" disabled={sources.busy} onclick={register}>Register from here</button>
  <button onclick={onclose}>Cancel</button>
</div>

<script lang="ts">
  import type { RegionBatch } from '#shared/contract/ipc/records';
  import { carryRegions } from '#shared/imaging/carry-regions';
  import { compose } from '#shared/imaging/grid';
  import { centreOf, rigidAffine, UNMOVED } from '#shared/imaging/pose';
  import PoseFields from '../ui/PoseFields.svelte';
  import { useDocument, useScan } from '../workspace/context';

  let { batch, onclose }: { batch: RegionBatch; onclose: () => void } = $props();

  const { grid, regions, sources } = useDocument();
  const { selection } = useScan();
  let pose = $state.raw(UNMOVED);
  const nudge = $derived(rigidAffine(pose, centreOf(grid)));

  $effect(() => {
    const own = regions.list.filter(({ id }) => batch.regionIds.includes(id));
    selection.activeId = null;
    selection.nudged = carryRegions(own, { ...grid, voxelToRas: compose(nudge, grid.voxelToRas) }, grid);
    return () => (selection.nudged = null);
  });

  async function register() {
    if (await sources.registerFrom(batch, nudge)) onclose();
  }
</script>

<p class="hint">
  Move the outlines over the head. Registering again replaces these regions, with your changes to them; Undo
  brings them back.
</p>
<PoseFields {pose} onchange={(next) => (pose = next)} />
<div class="row">
  <button class="grow primary" disabled={sources.busy} onclick={register}>Register from here</button>
  <button onclick={onclose}>Cancel</button>
</div>

<script lang="ts">
  import Settings from '@lucide/svelte/icons/settings-2';
  import { dialogs } from '../ui/dialogs.svelte';
  import IconButton from '../ui/IconButton.svelte';
  import { archives } from './archives.svelte';
  import DestinationsDialog from './DestinationsDialog.svelte';

  let { disabled = false }: { disabled?: boolean } = $props();

  const edit = () => dialogs.open(DestinationsDialog, {});
</script>

<div class="row">
  {#if archives.picked}
    <select
      aria-label="Archive"
      {disabled}
      value={archives.picked.id}
      onchange={({ currentTarget }) => (archives.pickedId = currentTarget.value)}
    >
      {#each archives.destinations as { id, destination } (id)}<option value={id}>
          {destination.name}
        </option>{/each}
    </select>
    <IconButton icon={Settings} label="Edit the destinations" {disabled} onclick={edit} />
  {:else}
    <button type="button" onclick={edit}>Add an archive…</button>
  {/if}
</div>

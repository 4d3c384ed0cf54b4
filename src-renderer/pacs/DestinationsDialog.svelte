<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import { addressOf } from '#shared/contract/pacs';
  import Dialog from '../ui/Dialog.svelte';
  import { archives } from './archives.svelte';
  import DestinationForm from './DestinationForm.svelte';

  let { onclose }: { onclose: () => void } = $props();

  let selectedId = $state(archives.picked?.id ?? null);
  const selected = $derived(archives.destinations.find(({ id }) => id === selectedId) ?? null);

  async function show(id: string | null) {
    await archives.refresh();
    selectedId = id ?? archives.picked?.id ?? null;
    if (id) archives.pickedId = id;
  }
</script>

<Dialog title="Destinations" widthRem={56} {onclose}>
  <div class="columns">
    <nav class="stack" aria-label="Destinations">
      <ul>
        {#each archives.destinations as { id, destination, preset } (id)}
          <li class={['row', { chosen: id === selected?.id }]}>
            <button class="bare" aria-current={id === selected?.id} onclick={() => (selectedId = id)}>
              <span class="grow lines">
                <span class="clip">{destination.name}</span>
                <span class="clip hint">{addressOf(destination)}</span>
              </span>
              {#if preset}<span class="badge">Site</span>{/if}
            </button>
          </li>
        {:else}
          <li class="hint">No archive is set up. Your PACS administrator has its AE title, host and port.</li>
        {/each}
      </ul>
      <button disabled={!selected} onclick={() => (selectedId = null)}><Plus />New destination</button>
    </nav>
    {#key selected}<DestinationForm saved={selected} onchanged={show} {onclose} />{/key}
  </div>
</Dialog>

<style>
  .columns {
    display: grid;
    grid-template-columns: 17rem minmax(0, 1fr);
    gap: 1.2rem;
    min-height: 28rem;
  }
  nav {
    justify-content: space-between;
    padding-right: 1.2rem;
    border-right: 1px solid var(--line);
  }
  li.row {
    padding: 0.4rem 0.6rem;
    border-radius: var(--radius);
  }
  li.row:hover {
    background: var(--raised);
  }
  li.row.chosen {
    background: var(--accent-wash);
  }
</style>

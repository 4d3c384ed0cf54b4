<script lang="ts">
  import type { SeriesSummary } from '#shared/contract/ipc/records';
  import { counted } from '#shared/text/format';
  import { call } from '../ipc';
  import { navigation } from '../navigation.svelte';
  import Dialog from '../ui/Dialog.svelte';
  import Message from '../ui/Message.svelte';
  import { offerUndo } from './bin';
  import SeriesIdentity from './SeriesIdentity.svelte';

  interface Props {
    series: SeriesSummary[];
    /** Ticked too, but scrolled out of view, and so perhaps forgotten. */
    outOfView: SeriesSummary[];
    onclose: () => void;
  }
  let { series, outOfView, onclose }: Props = $props();

  let includesOutOfView = $state(false);
  const chosen = $derived(includesOutOfView ? [...series, ...outOfView] : series);
  const signedCount = $derived(chosen.filter(({ signed }) => signed).length);

  async function remove() {
    const seriesIds = chosen.map(({ id }) => id);
    onclose();
    await call('library.delete', { seriesIds }).finally(() => navigation.refresh());
    offerUndo(`Moved ${seriesIds.length} series to the bin`, seriesIds);
  }
</script>

<Dialog
  title={chosen.length === 1 ? 'Delete this series?' : `Delete ${chosen.length} series?`}
  widthRem={40}
  {onclose}
>
  {#if outOfView.length}
    <Message
      severity="warning"
      text="{outOfView.length} ticked series {outOfView.length > 1 ? 'are' : 'is'} out of view."
    >
      <label class="row"><input type="checkbox" bind:checked={includesOutOfView} />Include here</label>
    </Message>
  {/if}
  {#if signedCount}
    <Message
      severity="warning"
      text="This takes the signed reports of {counted(signedCount, 'scan')} to the bin."
    />
  {/if}
  <ul class="stack">
    {#each chosen as one (one.id)}<li class="row"><SeriesIdentity series={one} /></li>{/each}
  </ul>
  <p class="hint">
    A series goes to the bin with its regions and results, and can be put back until the bin is emptied. The
    files that you imported from are not touched.
  </p>
  {#snippet footer()}
    <button onclick={onclose}>Cancel</button>
    <button class="danger" disabled={!chosen.length} onclick={remove}>Move to the bin</button>
  {/snippet}
</Dialog>

<style>
  li {
    gap: 0.9rem;
  }
</style>

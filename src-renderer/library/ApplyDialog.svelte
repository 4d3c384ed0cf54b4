<script lang="ts">
  import type { NamedProtocol } from '#shared/contract/ipc/library';
  import type { SeriesSummary } from '#shared/contract/ipc/records';
  import { protocolSchema } from '#shared/contract/protocol';
  import { call } from '../ipc';
  import Dialog from '../ui/Dialog.svelte';
  import { chooseThen } from '../ui/drop';
  import { fitQueue } from './fit-queue.svelte';
  import FitOutcomes from './FitOutcomes.svelte';

  let { series, onclose }: { series: SeriesSummary[]; onclose: () => void } = $props();

  const RECOMMENDED = { name: 'The recommended analysis', protocol: protocolSchema.parse({}), preset: true };

  let protocols = $state.raw<NamedProtocol[]>([]);
  let chosen = $state.raw<NamedProtocol>();
  let isQueued = $state(false);

  void call('protocols.list', {}).then((saved) => {
    protocols = [...saved, RECOMMENDED];
    chosen = protocols[0];
  });

  const fitOf = (seriesId: string) => (isQueued ? fitQueue.of(seriesId) : undefined);
  const isUnderWay = $derived(
    isQueued && fitQueue.pending.some(({ seriesId }) => series.some(({ id }) => id === seriesId)),
  );

  const readFile = () =>
    chooseThen('protocol', 'Choose a protocol', async ([{ token, name }]) => {
      chosen = { name, protocol: await call('protocols.readFile', { token }), preset: false };
      protocols = [...protocols, chosen];
    });

  async function apply({ name, protocol }: NamedProtocol) {
    await call('fitQueue.add', { seriesIds: series.map(({ id }) => id), protocolName: name, protocol });
    isQueued = true;
  }
</script>

<Dialog title="Apply a protocol" widthRem={70} {onclose}>
  <div class="row">
    <select aria-label="Protocol" disabled={isUnderWay} bind:value={chosen}>
      {#each protocols as entry (entry)}<option value={entry}>{entry.name}</option>{/each}
    </select>
    <button disabled={isUnderWay} onclick={readFile}>From a file…</button>
  </div>
  <p class="hint">
    Each scan is fitted with its own regions, blood and corrections, and one without regions gets the atlas’s.
    The protocol finds its reference region by name.
  </p>
  <FitOutcomes {series} {fitOf} />
  {#snippet footer()}
    {#if isUnderWay}<span class="hint grow">The fits go on if you close this.</span>{/if}
    <button onclick={onclose}>{isQueued ? 'Done' : 'Cancel'}</button>
    <button class="primary" disabled={!chosen || isUnderWay} onclick={() => chosen && apply(chosen)}>
      Fit {series.length === 1 ? 'the scan' : `${series.length} scans`}
    </button>
  {/snippet}
</Dialog>

<style>
  .row select {
    flex: 1;
  }
</style>

<script lang="ts">
  import { untrack } from 'svelte';
  import type { Grant } from '#shared/contract/ipc/call';
  import type { Candidate } from '#shared/contract/ipc/import';
  import { listed } from '#shared/text/format';
  import Dialog from '../ui/Dialog.svelte';
  import { patientName } from '../ui/format';
  import Message from '../ui/Message.svelte';
  import BulkImportDialog from './BulkImportDialog.svelte';
  import CandidateList from './CandidateList.svelte';
  import { SeriesImport, type Host } from './series-import.svelte';
  import SeriesReview from './SeriesReview.svelte';
  import StrayFiles from './StrayFiles.svelte';
  import UnreadableFiles from './UnreadableFiles.svelte';

  interface Props {
    grants: Grant[];
    host: Host | null;
    onclose: () => void;
  }
  let { grants, host, onclose }: Props = $props();

  const importing = untrack(() => new SeriesImport(host, onclose));
  const { job } = importing;
  const { candidates, unreadableCount, strayFiles, chosen, inspection, bulk, beside, kind, known, ready } =
    $derived(importing);

  const showsList = $derived(!bulk && (candidates?.length ?? 0) > 1);
  const title = $derived.by(() => {
    if (bulk) return `Review “${chosen?.description}”`;
    return beside ? `Add anatomy for ${patientName(beside.patient)}` : 'Import';
  });

  const choose = (candidate: Candidate) => importing.choose(candidate);
  const importMany = () => importing.importMany();
  const accept = () => importing.accept();

  $effect(() => {
    void untrack(() => importing.scan(grants));
    return () => importing.cancel();
  });
</script>

{#if bulk && !chosen}
  <BulkImportDialog {bulk} {unreadableCount} {strayFiles} onreview={choose} {onclose} />
{:else}
  <Dialog
    {title}
    {job}
    widthRem={candidates?.length ? (showsList ? 76 : 56) : 34}
    onclose={bulk ? importMany : onclose}
  >
    {#if candidates?.length}
      <div class="columns" inert={job.running && !!inspection}>
        {#if showsList}<CandidateList {candidates} {chosen} onchoose={choose} />{/if}
        <div class="review stack grow">
          {#if !chosen}
            <p class="empty">Choose the series to import.</p>
          {:else}
            <SeriesReview {importing} {chosen} isAlone={!showsList && !bulk} />
          {/if}
        </div>
      </div>
    {:else if candidates}
      <Message
        severity="error"
        text="No DICOM, NIfTI, FreeSurfer or ECAT image was found in {listed(
          grants.map(({ name }) => name),
        )}."
      />
    {/if}
    {#if !bulk}
      <UnreadableFiles count={unreadableCount} />
      {#if kind === 'dynamic'}<StrayFiles names={strayFiles} />{/if}
    {/if}

    {#snippet footer()}
      {#if showsList && !host?.anatomyOnly}<button onclick={importMany}>Import several…</button>{/if}
      {#if bulk}<button onclick={importMany}>Back to the list</button>{:else}<button onclick={onclose}>
          Cancel
        </button>{/if}
      {#if known}
        <button disabled={!ready} onclick={accept}>Import another copy</button>
        <button class="primary" onclick={() => importing.useCopy(known)}>
          {kind === 'dynamic' && !bulk ? 'Open it' : 'Use it'}
        </button>
      {:else if candidates?.length}
        <button class="primary" disabled={!ready} onclick={accept}>Import</button>
      {/if}
    {/snippet}
  </Dialog>
{/if}

<style>
  .columns {
    display: flex;
    gap: 1.2rem;
    min-height: 8rem;
  }
  .review {
    gap: 0.8rem;
    overflow: auto;
  }
</style>

<script lang="ts">
  import { counted } from '#shared/text/format';
  import type { ScanDocument } from '../document/scan-document.svelte';
  import Dialog from '../ui/Dialog.svelte';
  import { formatMoment } from '../ui/format';
  import Message from '../ui/Message.svelte';
  import { inWords } from '../ui/remedy-controls';
  import AcquisitionReview, { isUsable } from './AcquisitionReview.svelte';
  import SeriesFacts from './SeriesFacts.svelte';

  let { doc, onclose }: { doc: ScanDocument; onclose: () => void } = $props();

  const { header, importedAt, checksums, accessionNumber } = $derived(doc.series);
  const stored = $derived(doc.protocol.edits.corrections);
  let corrections = $derived(stored);

  function apply() {
    doc.edit({ corrections });
    onclose();
  }
</script>

<Dialog title="What was imported" widthRem={56} {onclose}>
  <p class="hint">
    Imported on {formatMoment(importedAt)}, from {counted(checksums.length, 'file')}.
    {#if accessionNumber}Accession {accessionNumber}.{/if}
  </p>
  <SeriesFacts {header} asksIdentity={false} typed={{ name: '', id: '' }} />
  {#each header.problems as problem, at (at)}<Message
      severity={problem.severity}
      text={inWords(problem)}
    />{/each}
  <AcquisitionReview {header} bind:corrections mayHaveReferenceTable />
  {#snippet footer()}
    {#if corrections === stored}
      <button onclick={onclose}>Done</button>
    {:else}
      <button onclick={onclose}>Cancel</button>
      <button class="primary" disabled={!isUsable(header, corrections)} onclick={apply}>Apply</button>
    {/if}
  {/snippet}
</Dialog>

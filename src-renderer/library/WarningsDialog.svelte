<script lang="ts">
  import type { LeadingResult, SeriesSummary } from '#shared/contract/ipc/records';
  import Dialog from '../ui/Dialog.svelte';
  import Warnings from '../ui/Warnings.svelte';
  import SeriesIdentity from './SeriesIdentity.svelte';

  let { series, result, onclose }: { series: SeriesSummary; result: LeadingResult; onclose: () => void } =
    $props();
</script>

<Dialog title="Quality checks" widthRem={48} {onclose}>
  <div class="row"><SeriesIdentity {series} /></div>
  <p>{result.title} <span class="muted">#{result.number}</span></p>
  <Warnings warnings={result.warnings} />
  {#snippet footer()}<button onclick={onclose}>Done</button>{/snippet}
</Dialog>

<style>
  .row {
    gap: 0.9rem;
  }
</style>

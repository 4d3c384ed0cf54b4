<script lang="ts">
  import type { SeriesSummary } from '#shared/contract/ipc/records';
  import { counted } from '#shared/text/format';
  import { formatMoment, formatScanDate, patientName } from '../ui/format';
  import Thumbnail from './Thumbnail.svelte';

  /** `part` names what is meant, where that is not the whole series. */
  let { series, part }: { series: SeriesSummary; part?: string } = $props();

  const { patient, description, tracer, importedAt, resultCount } = $derived(series);
  const undated = $derived(series.startTime ? `No date, at ${series.startTime.slice(0, 5)}` : 'No date');
  const details = $derived([
    `Imported ${formatMoment(importedAt)}`,
    !part && resultCount > 0 && counted(resultCount, 'result'),
  ]);
</script>

<!-- All that tells one scan from another of the same patient. -->
<Thumbnail greys={series.thumbnail} />
<div class="grow">
  <p>
    {#if part}<b>{part}</b> of{/if}
    <b><bdi>{patientName(patient)}</bdi></b>
    {#if patient.id}<span class="muted">ID <bdi>{patient.id}</bdi></span>{/if}
  </p>
  <p>
    {[formatScanDate(series) || undated, description, tracer].filter(Boolean).join(' · ')}
  </p>
  <p class="hint">
    {details.filter(Boolean).join(' · ')}
    {#if series.signed && !part}<span class="badge good">Signed</span>{/if}
  </p>
</div>

<style>
  b {
    font-weight: 550;
  }
</style>

<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { SeriesSummary } from '#shared/contract/ipc/records';
  import { formatDate, patientName } from '../ui/format';

  /** `series` are of one patient. */
  let { series, row }: { series: SeriesSummary[]; row: Snippet<[SeriesSummary]> } = $props();

  const { patient } = $derived(series[0]);
  const name = $derived(patientName(patient));
  const born = $derived([patient.birthDate && `Born ${formatDate(patient.birthDate)}`, patient.sex]);
</script>

<article aria-label={name}>
  <header>
    <h2><bdi>{name}</bdi></h2>
    <p class="hint number">
      <span>
        {#if patient.id}ID <bdi>{patient.id}</bdi>{:else}No ID{/if}
      </span>
      <span>{born.filter(Boolean).join(', ')}</span>
    </p>
  </header>
  <ul>
    {#each series as one (one.id)}{@render row(one)}{/each}
  </ul>
</article>

<style>
  article {
    display: grid;
    grid-template-columns: var(--patient-column) minmax(0, 1fr);
    border-bottom: 1px solid var(--line);
    background: var(--panel);
  }
  header {
    padding: 0.45rem 0.5rem 0.3rem 1rem;
    overflow-wrap: anywhere;
    user-select: text;
  }
  h2 {
    font-size: 1.05rem;
  }
  p {
    display: flex;
    flex-wrap: wrap;
    gap: 0 0.7rem;
  }
</style>

<script lang="ts">
  import ArrowDown from '@lucide/svelte/icons/arrow-down';
  import ArrowUp from '@lucide/svelte/icons/arrow-up';
  import { oneStop } from '../ui/one-stop';
  import { filters } from './filters.svelte';
  import type { SortKey } from './worklist';

  interface Props {
    listedCount: number;
    tickedCount: number;
    ontick: (areTicked: boolean) => void;
  }
  let { listedCount, tickedCount, ontick }: Props = $props();

  function sortBy(key: SortKey) {
    const { sorting } = filters;
    const isDescending = sorting.key === key ? sorting.sign === 1 : key === 'date' || key === 'imported';
    filters.sorting = { key, sign: isDescending ? -1 : 1 };
  }
</script>

{#snippet heading(key: SortKey, title: string)}
  {const isSorted = $derived(filters.sorting.key === key)}
  {const isAscending = $derived(filters.sorting.sign === 1)}
  <button
    class={['bare', { sorted: isSorted }]}
    aria-label="Sort by {title}{isSorted ? `, now ${isAscending ? 'ascending' : 'descending'}` : ''}"
    onclick={() => sortBy(key)}
  >
    {title}
    {#if isSorted}{#if isAscending}<ArrowUp />{:else}<ArrowDown />{/if}{/if}
  </button>
{/snippet}

<div class="headings" role="group" aria-label="Sorting" {@attach oneStop}>
  <span class="patient">{@render heading('patient', 'Patient')}</span>
  <div class="scans">
    <label>
      <input
        type="checkbox"
        aria-label="Select all"
        title="Select all that are listed"
        disabled={!listedCount}
        indeterminate={tickedCount > 0 && tickedCount < listedCount}
        bind:checked={() => tickedCount > 0 && tickedCount === listedCount, ontick}
      />
    </label>
    {@render heading('scan', 'Scan')}
    {@render heading('date', 'Scan date')}
    {@render heading('result', 'Result')}
    {@render heading('state', 'State')}
    {@render heading('imported', 'Imported')}
  </div>
</div>

<style>
  .headings {
    position: sticky;
    top: 0;
    z-index: 2;
    display: grid;
    grid-template-columns: var(--patient-column) minmax(0, 1fr);
    border-bottom: 1px solid var(--line-strong);
    background: var(--ground);
    color: var(--muted);
    font-size: var(--small);
    font-weight: 550;
  }
  .patient {
    display: flex;
    padding-left: 1rem;
  }
  .scans {
    display: grid;
    grid-template-columns: var(--scan-columns);
    gap: var(--column-gap);
    height: 2.4rem;
    padding: 0 0.5rem;
  }
  label {
    display: grid;
    place-items: center;
  }
  button {
    gap: 0.2rem;
  }
  .sorted,
  button:hover {
    color: var(--text);
  }
  button :global(svg) {
    width: 0.95rem;
  }
</style>

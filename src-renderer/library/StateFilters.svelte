<script lang="ts">
  import type { SeriesSummary } from '#shared/contract/ipc/records';
  import { STAGE_TITLES } from '#shared/contract/stages';
  import { oneStop } from '../ui/one-stop';
  import { filters } from './filters.svelte';
  import { isInState, type StateFilter } from './worklist';

  /** `scans` are the PET scans that the search has found. */
  let { scans }: { scans: SeriesSummary[] } = $props();

  const TITLES: Record<StateFilter, string> = { all: 'All', ...STAGE_TITLES, warnings: 'With warnings' };
</script>

<div class="row" role="group" aria-label="Filter by state" {@attach oneStop}>
  {#each Object.keys(TITLES) as StateFilter[] as state (state)}
    <button class="quiet" aria-pressed={filters.state === state} onclick={() => (filters.state = state)}>
      {TITLES[state]}
      <b class="number">{scans.filter((scan) => isInState(scan, state)).length}</b>
    </button>
  {/each}
</div>

<style>
  div {
    gap: 0.15rem;
  }
  b {
    font-weight: 600;
  }
</style>

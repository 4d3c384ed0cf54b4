<script lang="ts">
  import type { Comparison } from '#shared/comparison/compare-scans';
  import { lassenChart, regionsToPlot, scatterChart, timeChart } from '#shared/comparison/comparison-charts';
  import { changeTable, lassenSummary } from '#shared/comparison/comparison-tables';
  import type { Plane } from '#shared/display/planes';
  import Plot from '../plots/Plot.svelte';
  import ComparedMaps from './ComparedMaps.svelte';
  import QualityChecks from './QualityChecks.svelte';
  import ResultTable from './ResultTable.svelte';

  /** `at` is the place among all scans of the later one that is shown. */
  let { comparison, at, plane }: { comparison: Comparison; at: number; plane: Plane } = $props();

  const { measure, changes, aligned, regions, problems } = $derived(comparison);
  const change = $derived(changes[at - 1]);
  const { lassen, scan } = $derived(change);
  let selected = $derived(regionsToPlot(comparison).at(0));

  const charts = $derived.by(() => {
    const ofLassen = lassen ? [lassenChart(lassen, scan.letter)] : [];
    if (changes.length > 1 && selected)
      return [{ ...timeChart(comparison, [selected]), title: `${measure.id} of ${selected}` }, ...ofLassen];
    return lassen ? ofLassen : [scatterChart(comparison, change)];
  });
</script>

<QualityChecks problems={problems.filter(({ code }) => code !== 'registered')} />
{#if aligned}
  {const region = $derived(regions?.find(({ name }) => name === selected))}
  <ComparedMaps {comparison} {at} {plane} {region} />
{/if}
{#if change.regions.length}
  <div class="numbers">
    <div class="stack">
      <ResultTable
        table={changeTable(comparison, change)}
        {selected}
        onselect={(name) => (selected = name)}
      />
    </div>
    <div class="stack">
      <div class="charts">
        {#each charts as chart, place (place)}<Plot {...chart} />{/each}
      </div>
      {#if lassen}<p role="status">{lassenSummary(lassen)}</p>{/if}
    </div>
  </div>
{/if}

<style>
  .numbers {
    display: grid;
    flex: 1;
    grid-template: minmax(0, 1fr) / minmax(0, 5fr) minmax(0, 3fr);
    gap: 1.2rem;
    min-height: 12rem;
  }
  .charts {
    display: grid;
    flex: 1;
    grid-auto-columns: 1fr;
    grid-auto-flow: column;
  }
</style>

<script lang="ts">
  import type { GroupAnalysis } from '#shared/comparison/analyse-group';
  import {
    comparisonsTable,
    meansTable,
    qualityCharts,
    qualityTable,
    retestTable,
  } from '#shared/comparison/group-tables';
  import { INK } from '../plots/plot';
  import Plot from '../plots/Plot.svelte';
  import Tabs from '../ui/Tabs.svelte';
  import QualityChecks from './QualityChecks.svelte';
  import ResultTable from './ResultTable.svelte';

  /** `tab` is the title of the table that the user last chose. */
  let { analysis, tab = $bindable() }: { analysis: GroupAnalysis; tab: string } = $props();

  const quality = $derived(qualityTable(analysis));
  const tables = $derived(
    [meansTable(analysis), comparisonsTable(analysis), retestTable(analysis), quality].filter(
      ({ rows }) => rows.length,
    ),
  );
  const table = $derived(tables.find(({ title }) => title === tab) ?? tables[0]);
  const outlierCount = $derived(quality.rows.filter(({ standsOut }) => standsOut).length);
  const tabs = $derived(
    tables.map(({ title }) => ({ id: title, title, count: title === quality.title ? outlierCount : 0 })),
  );
</script>

<Tabs label="Group tables" {tabs} bind:selected={() => table.title, (title) => (tab = title)} />
{#if table === quality}
  <div>
    {#each qualityCharts(analysis, INK.model) as chart (chart.title)}
      {const series = $derived(
        chart.series.map((own) => ({ ...own, label: '', name: (at: number) => analysis.scans[at].title })),
      )}
      <Plot {...chart} title={chart.yLabel ?? chart.title} {series} />
    {/each}
  </div>
{/if}
<ResultTable {table} />
<QualityChecks problems={analysis.problems} />

<style>
  div {
    display: grid;
    flex: none;
    grid-auto-columns: 1fr;
    grid-auto-flow: column;
    height: 11rem;
  }
</style>

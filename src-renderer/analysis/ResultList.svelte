<script lang="ts">
  import Ellipsis from '@lucide/svelte/icons/ellipsis';
  import Share from '@lucide/svelte/icons/square-arrow-out-up-right';
  import type { AnalysisSummary } from '#shared/contract/ipc/records';
  import { outdatedNote } from '#shared/contract/ipc/outdated';
  import { methodById } from '#shared/kinetics/methods/registry';
  import { dialogs } from '../ui/dialogs.svelte';
  import { formatMoment, methodName, resultName, withUnit } from '../ui/format';
  import IconButton from '../ui/IconButton.svelte';
  import Menu, { type MenuItem } from '../ui/Menu.svelte';
  import { confirm } from '../ui/notices.svelte';
  import { oneStop } from '../ui/one-stop';
  import { useDocument, useScan } from '../workspace/context';
  import DenoisedOrPublished from './DenoisedOrPublished.svelte';
  import Departures from './Departures.svelte';

  const doc = useDocument();
  const { results } = useScan();

  async function remove(analysis: AnalysisSummary) {
    const text = `The maps of ${analysis.protocol.methods.map(methodName).join(' and ')}, fitted on ${formatMoment(analysis.createdAt)}, will go to the bin.${analysis.departures.length ? ' They have been exported, and the record of that goes with them.' : ''}`;
    if (await confirm(`Delete result #${analysis.number}?`, text, 'Delete'))
      await doc.results.remove(analysis);
  }

  const showDepartures = ({ number, departures }: AnalysisSummary) =>
    dialogs.open(Departures, { title: `result #${number}`, departures });

  const actions = (analysis: AnalysisSummary): MenuItem[] => [
    { label: 'Keep this result', disabled: !analysis.live, run: () => doc.results.keep(analysis.id) },
    { label: 'Use its settings', run: () => doc.load(analysis.requested ?? analysis.protocol) },
    { label: 'Where it went…', disabled: !analysis.departures.length, run: () => showDepartures(analysis) },
    'separator',
    { label: 'Delete…', run: () => remove(analysis) },
  ];

  function inputOf({ protocol }: AnalysisSummary, methodId: string): string {
    if (methodById(methodId).needs.dose) return 'By body weight';
    return protocol.input === 'plasma' ? 'Plasma' : protocol.reference.join(', ') || 'Reference curve';
  }
</script>

<section aria-label="Results">
  <h3>Results</h3>
  <ul {@attach oneStop}>
    {#each doc.results.list as analysis (analysis.id)}
      {#each analysis.protocol.methods as methodId (methodId)}
        {const selected = $derived(analysis.id === results.selected?.id && methodId === results.methodId)}
        {const title = $derived(`${resultName(methodId, analysis.protocol)} #${analysis.number}`)}
        <li class={{ selected }}>
          <div class="row head">
            <span class="lines grow">
              <span class="row">
                <button
                  class="bare covering"
                  {title}
                  aria-current={selected}
                  onclick={() => results.select(analysis.id, methodId)}
                >
                  <b class="clip">{title}</b>
                </button>
                {#if analysis.damage}
                  <span class="badge danger" title={analysis.damage}>Damaged</span>
                {:else if doc.results.isOutdated(analysis)}
                  <span class="badge warning" title={outdatedNote(analysis, doc)}> Out of date </span>
                {:else if analysis.live}
                  <span
                    class="badge accent"
                    title="It follows the settings, and the next change replaces it. Fit keeps it."
                  >
                    Live
                  </span>
                {/if}
              </span>
              <span
                class="hint clip"
                title="{inputOf(analysis, methodId)}, fitted on {formatMoment(analysis.createdAt)}"
              >
                {inputOf(analysis, methodId)}
              </span>
            </span>
            {#if analysis.departures.length}
              <IconButton
                icon={Share}
                label="Exported: where {title} went"
                onclick={() => showDepartures(analysis)}
              />
            {/if}
            <Menu label="More for {title}" icon={Ellipsis} iconOnly items={actions(analysis)} />
          </div>
          {#if selected}
            <DenoisedOrPublished {analysis} {methodId} />
            <div class="maps" role="group" aria-label="Maps">
              {#each results.mapsOfMethod as map (map.measureId)}
                <button
                  title={withUnit(map.measure.title, map.measure.unit)}
                  aria-pressed={map === results.selectedMap}
                  onclick={() => (results.wanted.measureId = map.measureId)}
                >
                  {map.measureId}
                </button>
              {:else}
                <span class="hint">Regions only, with no map. See the table.</span>
              {/each}
            </div>
          {/if}
        </li>
      {/each}
    {:else}
      <li class="none hint">Each fit is saved here, with its settings and regions.</li>
    {/each}
  </ul>
</section>

<style>
  section {
    display: flex;
    flex: none;
    flex-direction: column;
    max-height: 42%;
    border-top: 1px solid var(--line);
  }
  h3 {
    padding: 0.7rem 0.8rem 0.4rem;
  }
  ul {
    overflow: auto;
  }
  li {
    padding: 0.35rem 0.3rem 0.35rem 0.8rem;
  }
  .selected {
    background: var(--raised);
    box-shadow: inset 2px 0 var(--accent);
  }
  .none {
    padding: 0 0.8rem 0.8rem;
  }
  .head {
    position: relative;
    gap: 0;
  }
  /* Above the button that covers the row. */
  .head :global(:is(.badge, .icon)) {
    position: relative;
  }
  .head .bare:enabled,
  .head .bare:hover:enabled {
    flex: 0 1 auto;
  }
  b {
    font-weight: 550;
  }
  .maps {
    --control: 1.8rem;
    display: flex;
    flex-wrap: wrap;
    gap: 0.25rem;
    margin: 0.35rem 0 0.2rem;
    font-size: var(--small);
  }
  .maps button {
    padding: 0 0.5rem;
  }
</style>

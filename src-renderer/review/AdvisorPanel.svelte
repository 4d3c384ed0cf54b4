<script lang="ts">
  import { percent, rounded, fixed } from '#shared/text/format';
  import { methodById } from '#shared/kinetics/methods/registry';
  import type { Advice } from '#shared/trust/advice';
  import { resultName } from '../ui/format';
  import Message from '../ui/Message.svelte';
  import Progress from '../ui/Progress.svelte';
  import { useDocument, useScan } from '../workspace/context';
  import type { Advisor } from './advisor.svelte';

  const doc = useDocument();
  const { results } = useScan();
  let { advisor }: { advisor: Advisor } = $props();

  const inPercent = (share: number) => fixed(100 * share, 1);
  const isInUse = (entry: Advice['ranking'][number]) =>
    results.nextMethods[0].id === entry.methodId && results.nextIsDenoised === entry.denoised;
  const nameOf = ({ methodId, denoised }: Advice['ranking'][number]) =>
    resultName(methodId, { pvc: 'none', denoise: denoised ? 'on' : 'off' });
</script>

{#if advisor.advice && !advisor.job.running && !advisor.job.error}
  {const { measureId, noiseLevel, correlationMm, basis, modelWarning, ranking } = $derived(advisor.advice)}
  {const inUse = $derived(ranking.find(isInUse))}
  <div class="columns">
    <div class="scrolled">
      <table aria-label="Methods by their error">
        <thead>
          <tr>
            <th>Method</th>
            {#each ['Bias', 'CV', 'RMSE', 'Failed'] as heading (heading)}<th class="number">
                {heading} (%)
              </th>{/each}
            <th></th>
          </tr>
        </thead>
        <tbody>
          {#each ranking as entry, rank (nameOf(entry))}
            {const { methodId, denoised, bias, cv, rmse, failed } = $derived(entry)}
            {const denoise = $derived(denoised ? 'on' : 'off')}
            {const name = $derived(nameOf(entry))}
            <tr>
              <td title={methodById(methodId).title}>
                {name}
                {#if methodById(methodId).comparisonOnly}
                  <span class="badge">Comparison only</span>
                {:else if !rank}
                  <span class="badge good">Lowest error</span>
                {/if}
                {#if isInUse(entry)}<span class="badge accent">In use</span>{/if}
              </td>
              {#each [bias, cv, rmse, failed] as share, column (column)}<td class="number">
                  {inPercent(share)}
                </td>{/each}
              <td class="number">
                <button
                  aria-label="Use {name}"
                  disabled={isInUse(entry)}
                  onclick={() => doc.change({ input: doc.input, methods: [methodId], denoise })}
                >
                  Use
                </button>
              </td>
            </tr>
          {/each}
        </tbody>
      </table>
    </div>
    <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
    <div class="stack scrolled" role="group" aria-label="About the ranking" tabindex="0">
      {#if modelWarning}<Message severity="warning" text={modelWarning} />{/if}
      {#if inUse}
        {const otherwise = $derived(
          ranking.find((entry) => entry !== inUse && entry.methodId === inUse.methodId),
        )}
        <p role="note" aria-label="The method in use">
          In use is {nameOf(inUse)}, with an RMSE of {inPercent(inUse.rmse)}%.
          {#if otherwise}{otherwise.denoised ? 'Denoised' : 'Without denoising'}, it has {inPercent(
              otherwise.rmse,
            )}%.{/if}
        </p>
      {/if}
      <p>
        Noise is {percent(noiseLevel)} in a voxel and frame, and
        {correlationMm
          ? `correlated over ${rounded(correlationMm, 2)} mm`
          : 'independent from voxel to voxel'}.
      </p>
      <p class="hint">
        Errors of {measureId} in a voxel, from {basis}. For regional means, where scatter averages out, bias
        matters more.
        {#if doc.protocol.pvc !== 'none'}The figures leave out the partial-volume correction.{/if}
      </p>
    </div>
  </div>
{:else}
  <div class="empty">
    <p>
      The advisor measures this scan’s noise, simulates its kinetics, and ranks the methods by bias and
      scatter, with and without denoising.
    </p>
    <div class="job"><Progress job={advisor.job} /></div>
    {#if !advisor.job.running}
      <button disabled={!!doc.missing || !!doc.referenceToFind} onclick={() => advisor.rank()}>
        Rank the methods
      </button>
      <p class="hint">{doc.referenceToFind ? 'Fit first, or choose the reference region.' : doc.missing}</p>
    {/if}
  </div>
{/if}

<style>
  .columns {
    --control: 1.6rem;
    display: grid;
    flex: 1;
    grid-template: minmax(0, 1fr) / 1fr 15rem;
    min-height: 0;
  }
  .scrolled {
    overflow: auto;
  }
  .stack {
    padding: 0.6rem 0.8rem;
    border-left: 1px solid var(--line);
  }
  td,
  th {
    padding: 0.15rem 0.6rem;
    white-space: nowrap;
  }
  th {
    padding-top: 0.45rem;
  }
  .job {
    width: 28rem;
    text-align: left;
  }
</style>

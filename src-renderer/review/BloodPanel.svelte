<script lang="ts">
  import type { PlasmaStep } from '#shared/contract/blood';
  import { call } from '../ipc';
  import { INK, type Series } from '../plots/plot';
  import Plot from '../plots/Plot.svelte';
  import { withUnit } from '../ui/format';
  import Message from '../ui/Message.svelte';
  import { Query } from '../ui/query.svelte';
  import { useSession } from '../workspace/session.svelte';

  const session = useSession();

  // It follows the settings and not a result, so that the blood can be checked before any fit.
  const query = new Query(
    () => (session.attachments.blood.length ? { seriesId: session.id, protocol: session.protocol } : null),
    (input) => call('analysis.plasma', input),
  );

  const seriesOf = ({ series }: PlasmaStep) =>
    series.map(({ label, style, timeMin, values }, at): Series => ({
      label,
      style,
      x: timeMin,
      y: values,
      colour: Object.values(INK)[at % 4],
    }));
</script>

{#if query.error}
  <div class="empty"><Message severity="error" text={query.error} /></div>
{:else if query.value}
  <div class="steps">
    {#each query.value.steps as step, at (at)}
      <Plot
        title="{at + 1}. {withUnit(step.title, step.unit)}"
        xLabel="Minutes after injection"
        series={seriesOf(step)}
        stretchStart
      />
    {/each}
  </div>
{:else}
  <p class="empty">
    {query.busy
      ? 'Reading the blood…'
      : 'Choose Plasma as the input and add a blood table to see each step from samples to input function.'}
  </p>
{/if}

<style>
  .steps {
    display: grid;
    flex: 1;
    grid-auto-columns: minmax(19rem, 1fr);
    grid-auto-flow: column;
    gap: 0.5rem;
    min-height: 0;
    padding: 0.5rem 0.4rem 0.2rem;
    overflow: auto hidden;
  }
</style>

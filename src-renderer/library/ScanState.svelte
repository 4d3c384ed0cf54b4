<script lang="ts">
  import type { SeriesSummary } from '#shared/contract/ipc/records';
  import { STAGE_TITLES, STAGES } from '#shared/contract/stages';
  import { personName } from '#shared/text/people';
  import { dialogs } from '../ui/dialogs.svelte';
  import { fitQueue, QUEUE_STATES } from './fit-queue.svelte';
  import FitQueueDialog from './FitQueueDialog.svelte';

  let { series }: { series: SeriesSummary } = $props();

  const reached = $derived(STAGES.indexOf(series.stage));
  const queued = $derived(fitQueue.of(series.id)?.state);
</script>

<span class="row">
  <span class={['marks', series.stage]} aria-hidden="true">
    {#each STAGES as stage, at (stage)}<i class={{ reached: at <= reached }}></i>{/each}
  </span>
  {STAGE_TITLES[series.stage]}
</span>
{#if queued === 'waiting' || queued === 'running' || queued === 'failed'}
  <button class={['badge', QUEUE_STATES[queued].tone]} onclick={() => dialogs.open(FitQueueDialog, {})}>
    {QUEUE_STATES[queued].word}
  </button>
{:else if series.signed}
  {const reader = $derived(personName(series.signed.reader))}
  <span class="hint clip" title="Signed by {reader}">Signed by <bdi>{reader}</bdi></span>
{/if}

<style>
  .marks {
    --tone: var(--accent);
    display: flex;
    gap: 0.15rem;
  }
  .sent {
    --tone: var(--good);
  }
  i {
    width: 0.45rem;
    height: 0.45rem;
    border-radius: 50%;
    background: var(--line-strong);
  }
  .reached {
    background: var(--tone);
  }
  button {
    position: relative;
    justify-self: start;
  }
</style>

<script lang="ts">
  import ListChecks from '@lucide/svelte/icons/list-checks';
  import { dialogs } from '../ui/dialogs.svelte';
  import { fitQueue } from './fit-queue.svelte';
  import FitQueueDialog from './FitQueueDialog.svelte';

  const failedCount = $derived(fitQueue.list.filter(({ state }) => state === 'failed').length);
</script>

<!-- In view while a fit is still to come, or has failed. -->
{#if fitQueue.pending.length || failedCount}
  <button class="quiet" onclick={() => dialogs.open(FitQueueDialog, {})}>
    <ListChecks />Queued fits
    {#if fitQueue.pending.length}<span class="badge accent">{fitQueue.pending.length} to go</span>{/if}
    {#if failedCount}<span class="badge danger">{failedCount} failed</span>{/if}
  </button>
{/if}

<script lang="ts">
  import type { Job } from './job.svelte';
  import Message from './Message.svelte';

  let { job }: { job: Job } = $props();
</script>

<!-- A job's bar with its Cancel button while it runs, and its message if it failed. -->
{#if job.running}
  <div class="row">
    <label class="grow">
      <span class="row hint">
        <span class="grow clip">{job.stage}</span>
        {#if job.fraction}<span class="number">{Math.round(100 * job.fraction)}%</span>{/if}
      </span>
      <progress value={job.fraction}></progress>
    </label>
    <button type="button" onclick={() => job.cancel()}>Cancel</button>
  </div>
{:else if job.error}
  <Message severity="error" text={job.error} />
{/if}

<style>
  div {
    gap: 0.8rem;
  }
  progress {
    display: block;
    margin-top: 0.25rem;
  }
</style>

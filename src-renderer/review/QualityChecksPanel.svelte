<script lang="ts">
  import CircleCheck from '@lucide/svelte/icons/circle-check';
  import { counted } from '#shared/text/format';
  import Message from '../ui/Message.svelte';
  import { inWords } from '../ui/remedy-controls';
  import { useDocument, useScan } from '../workspace/context';

  const doc = useDocument();
  const { results } = useScan();
</script>

{#if !results.record}
  <p class="empty">
    A fit checks for head motion, a weak reference region, a scan that is too short, and unreliable voxels.
  </p>
{:else}
  <!-- It scrolls, which the keys must be able to do too. -->
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <div class="stack" tabindex="0">
    {#if !results.record.warnings.length}
      <p class="row"><CircleCheck color="var(--good)" />The checks found nothing to warn of.</p>
    {/if}
    {#each results.checks as finding, at (at)}
      {const frames = $derived(
        finding.excludeFrames?.filter((frame) => !doc.protocol.edits.excludeFrames.includes(frame)) ?? [],
      )}
      <Message severity={finding.severity} text={inWords(finding)}>
        {#if frames.length}
          <button onclick={() => doc.excludeFrames(frames, true)}>
            Leave out {counted(frames.length, 'frame')}
          </button>
        {/if}
      </Message>
    {/each}
  </div>
{/if}

<style>
  div {
    gap: 0.4rem;
    padding: 0.7rem;
    overflow: auto;
  }
</style>

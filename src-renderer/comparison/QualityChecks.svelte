<script lang="ts">
  import type { Problem } from '#shared/contract/problem';
  import Message from '../ui/Message.svelte';
  import { inWords } from '../ui/remedy-controls';

  let { problems }: { problems: Problem[] } = $props();
</script>

{#if problems.length}
  <div class="stack">
    {#each problems as problem, at (at)}<Message severity={problem.severity} text={inWords(problem)} />{/each}
  </div>
{/if}

<style>
  div {
    flex: none;
    gap: 0.3rem;
    max-height: 7rem;
    overflow: auto;
    font-size: var(--small);
  }
</style>

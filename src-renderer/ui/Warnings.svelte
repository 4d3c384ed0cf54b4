<script lang="ts">
  import type { Problem } from '#shared/contract/problem';
  import Message from './Message.svelte';
  import { inWords } from './remedy-controls';

  let { warnings }: { warnings: readonly Problem[] } = $props();
</script>

<!-- What the quality checks of a result warn of, wherever that result goes. -->
{#if warnings.length}
  <div class="stack" role="group" aria-label="Warnings of the quality checks">
    {#each warnings as warning, at (at)}<Message severity="warning" text={inWords(warning)} />{/each}
  </div>
{/if}

<style>
  div {
    flex: none;
    gap: 0.3rem;
    font-size: var(--small);
  }
</style>

<script lang="ts" generics="Id extends string">
  import type { Snippet } from 'svelte';

  interface Props {
    label: string;
    tabs: { id: Id; title: string; count?: number }[];
    selected: Id;
    /** Controls at the far end of the strip. */
    children?: Snippet;
  }
  let { label, tabs, selected = $bindable(), children }: Props = $props();

  function step(event: KeyboardEvent & { currentTarget: HTMLElement }, index: number) {
    const by = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!by) return;
    const next = (index + by + tabs.length) % tabs.length;
    selected = tabs[next].id;
    (event.currentTarget.parentElement?.children[next] as HTMLElement).focus();
  }
</script>

<div class="strip row">
  <div class="grow" role="tablist" aria-label={label}>
    {#each tabs as { id, title, count }, index (id)}
      <button
        type="button"
        role="tab"
        aria-selected={id === selected}
        tabindex={id === selected ? 0 : -1}
        onclick={() => (selected = id)}
        onkeydown={(event) => step(event, index)}
      >
        {title}
        {#if count}<span class="badge warning">{count}</span>{/if}
      </button>
    {/each}
  </div>
  {@render children?.()}
</div>

<style>
  .strip {
    flex: none;
    gap: 0.1rem;
    padding-right: 0.4rem;
    border-bottom: 1px solid var(--line);
  }
  [role='tablist'] {
    display: flex;
  }
  button {
    height: 2.65rem;
    border: 0;
    border-radius: 0;
    background: none;
    color: var(--muted);
    font-weight: 500;
  }
  [aria-selected='true'] {
    box-shadow: inset 0 -2px var(--accent);
    color: var(--text);
  }
</style>

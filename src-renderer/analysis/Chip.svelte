<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import IconButton from '../ui/IconButton.svelte';

  let { name, colour, onremove }: { name: string; colour?: string; onremove: () => void } = $props();
</script>

<div class="row">
  {#if colour}<span class="swatch" style:background={colour}></span>{/if}
  <span class="grow clip" title={name}>{name}</span>
  <IconButton icon={X} label="Remove {name}" onclick={onremove} />
</div>

<style>
  div {
    --control: 1.9rem;
    padding-left: 0.6rem;
    border-radius: var(--radius);
    background: var(--raised);
  }
  .swatch {
    width: 0.7rem;
    height: 0.7rem;
    border-radius: 50%;
  }
</style>

<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { Snippet } from 'svelte';
  import IconButton from './IconButton.svelte';

  interface Props {
    title: string;
    widthRem?: number;
    onclose: () => void;
    children: Snippet;
    footer?: Snippet;
  }
  let { title, widthRem = 34, onclose, children, footer }: Props = $props();
</script>

<!-- Open for as long as it is mounted. -->
<dialog {@attach (dialog) => dialog.showModal()} {onclose} aria-label={title} style:width="{widthRem}rem">
  <h2 class="clip">{title}</h2>
  <div class="body stack">{@render children()}</div>
  {#if footer}<footer class="row">{@render footer()}</footer>{/if}
  <span class="close"><IconButton icon={X} label="Close" onclick={onclose} /></span>
</dialog>

<style>
  dialog {
    display: flex;
    flex-direction: column;
    max-width: 96vw;
    max-height: 94vh;
    padding: 0;
    border: 1px solid var(--line-strong);
    border-radius: 0.6rem;
    background: var(--panel);
    box-shadow: var(--shadow);
    color: inherit;
  }
  dialog::backdrop {
    background: #000a;
  }
  h2 {
    flex: none;
    padding: 0.9rem 3.5rem 0.9rem 1.2rem;
    border-bottom: 1px solid var(--line);
  }
  .body {
    gap: 0.8rem;
    padding: 1.2rem;
    overflow: auto;
    overflow-wrap: anywhere;
  }
  footer {
    justify-content: end;
    padding: 0.8rem 1.2rem;
    border-top: 1px solid var(--line);
  }
  .close {
    position: absolute;
    top: 0.65rem;
    right: 0.7rem;
  }
</style>

<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { KeyImage } from '#shared/contract/reading';
  import IconButton from '../ui/IconButton.svelte';

  let { images, remove }: { images: KeyImage[]; remove?: (id: string) => unknown } = $props();

  const showing = (png: Uint8Array) => (image: HTMLImageElement) => {
    const url = URL.createObjectURL(new Blob([new Uint8Array(png)], { type: 'image/png' }));
    image.src = url;
    return () => URL.revokeObjectURL(url);
  };
</script>

<ol aria-label="Key images">
  {#each images as { id, caption, png }, at (id)}
    <li>
      <img alt="Key image {at + 1}: {caption}" title={caption} {@attach showing(png)} />
      {#if remove}<span>
          <IconButton icon={X} label="Remove key image {at + 1}" onclick={() => remove(id)} />
        </span>{/if}
    </li>
  {/each}
</ol>

<style>
  ol {
    display: grid;
    flex: none;
    grid-template-columns: repeat(auto-fill, minmax(9rem, 1fr));
    gap: 0.5rem;
    margin: 0;
    padding: 0;
    list-style: none;
  }
  li {
    position: relative;
  }
  img {
    display: block;
    width: 100%;
    aspect-ratio: 16 / 9;
    border: 1px solid var(--line-strong);
    border-radius: var(--radius);
    background: #000;
    object-fit: contain;
  }
  span {
    --control: 1.9rem;
    position: absolute;
    top: 0.15rem;
    left: 0.15rem;
    display: flex;
    border-radius: var(--radius);
    background: var(--panel);
  }
</style>

<script lang="ts">
  import type { Component } from 'svelte';
  import type { HTMLButtonAttributes } from 'svelte/elements';

  interface Props extends HTMLButtonAttributes {
    icon: Component;
    label: string;
    /** The shortcut, for the tooltip. */
    keys?: string;
    pressed?: boolean;
  }
  let { icon: Icon, label, keys, pressed, ...rest }: Props = $props();
</script>

<button
  type="button"
  class="icon"
  aria-label={label}
  aria-pressed={pressed}
  title={keys ? `${label} (${keys})` : label}
  {...rest}
>
  <Icon />
</button>

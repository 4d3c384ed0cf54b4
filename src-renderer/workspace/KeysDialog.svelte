<script lang="ts">
  import Dialog from '../ui/Dialog.svelte';
  import { SHORTCUTS } from '../viewer/shortcuts';

  let { onclose }: { onclose: () => void } = $props();

  const GENERAL = [
    ['Wheel', 'Next or previous slice'],
    ['Right drag', 'Zoom'],
    ['Ctrl+wheel', 'Zoom'],
    ['Middle drag', 'Pan'],
    ['Shift+drag', 'Pan'],
    ['Ctrl+drag', 'Window'],
    ['Arrows', 'Move the crosshairs'],
    ['Page Up, Down', 'Next or previous slice'],
    ['Ctrl+Enter', 'Fit'],
    ['Ctrl+Z', 'Undo'],
    ['Ctrl+Shift+Z', 'Redo'],
    ['Ctrl+L', 'Library'],
  ];
</script>

<Dialog title="Mouse and keys" widthRem={62} {onclose}>
  <ul>
    {#each [...GENERAL, ...SHORTCUTS.map(({ key, label }) => [key, label])] as [keys, label] (keys)}
      <li class="row"><span class="grow">{label}</span><kbd>{keys}</kbd></li>
    {/each}
  </ul>
</Dialog>

<style>
  ul {
    columns: 3;
    gap: 2.5rem;
  }
  li {
    padding: 0.25rem 0;
  }
</style>

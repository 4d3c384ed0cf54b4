<script lang="ts">
  import Dialog from '../ui/Dialog.svelte';
  import { TOOL_SHORTCUTS, VIEW_SHORTCUTS, type Shortcut } from '../viewer/shortcuts';
  import { PANES } from './panes';

  let { onclose }: { onclose: () => void } = $props();

  const letters = (shortcuts: Shortcut[]) => shortcuts.map(({ key, label }) => [key, label]);

  const GROUPS = {
    'Go to': [
      ...PANES.map(({ title }, at) => [`Ctrl+${at + 1}`, title]),
      ['F6', 'Next of these'],
      ['Arrows', 'Within a list, table or toolbar'],
      ['Ctrl+L', 'Library'],
    ],
    Anywhere: [
      ['Ctrl+Enter', 'Fit'],
      ['Ctrl+Z', 'Undo'],
      ['Ctrl+Shift+Z', 'Redo'],
    ],
    Mouse: [
      ['Wheel', 'Next or previous slice'],
      ['Right drag, Ctrl+wheel', 'Zoom'],
      ['Middle drag, Shift+drag', 'Pan'],
      ['Ctrl+drag', 'Window'],
    ],
    Views: letters(VIEW_SHORTCUTS),
    'In the images': [
      ['Arrows', 'Move the crosshairs, or turn'],
      ['Page Up, Down', 'Next or previous slice'],
      ['+ and −', 'Zoom'],
    ],
    Tools: letters(TOOL_SHORTCUTS),
    'Drawing with keys': [
      ['Space', 'Draw at the crosshairs'],
      ['Shift+arrows', 'Drag the brush'],
      ['Enter', 'Close an outline'],
    ],
  };
</script>

<Dialog title="Mouse and keys" widthRem={70} {onclose}>
  <div>
    {#each Object.entries(GROUPS) as [title, rows] (title)}
      <section>
        <h3>{title}</h3>
        <ul>
          {#each rows as [keys, label] (keys)}
            <li class="row"><span class="grow">{label}</span><kbd>{keys}</kbd></li>
          {/each}
        </ul>
      </section>
    {/each}
  </div>
</Dialog>

<style>
  div {
    columns: 3;
    gap: 2.5rem;
  }
  section {
    padding-bottom: 1rem;
    break-inside: avoid;
  }
  li {
    padding: 0.2rem 0;
  }
</style>

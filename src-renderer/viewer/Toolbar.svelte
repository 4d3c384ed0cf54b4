<script lang="ts">
  import Layers from '@lucide/svelte/icons/layers';
  import Redo from '@lucide/svelte/icons/redo-2';
  import Scan from '@lucide/svelte/icons/scan';
  import Shapes from '@lucide/svelte/icons/shapes';
  import Undo from '@lucide/svelte/icons/undo-2';
  import IconButton from '../ui/IconButton.svelte';
  import { oneStop } from '../ui/one-stop';
  import { useDocument, useScan, useScene } from '../workspace/context';
  import { LAYOUTS, TOOLS } from './shortcuts';
  import { DRAWING_TOOLS, type Layout, type ToolId } from '../scene/viewer.svelte';

  const { regions } = useDocument();
  const { overlay, selection } = useScan();
  const scene = useScene();
  const { viewer } = scene;

  const canCompare = $derived(overlay.comparable.length > 0);
</script>

{#snippet tools(ids: readonly ToolId[])}
  {#each ids as id (id)}
    {const { icon, label, key } = $derived(TOOLS[id])}
    <IconButton {icon} {label} keys={key} pressed={viewer.tool === id} onclick={() => viewer.choose(id)} />
  {/each}
  <hr />
{/snippet}

<div class="row" role="toolbar" aria-label="Tools" {@attach oneStop}>
  {@render tools(['cursor', 'window', 'pan', 'zoom'])}
  {@render tools(DRAWING_TOOLS)}
  <IconButton
    icon={Undo}
    label="Undo"
    keys="Ctrl+Z"
    disabled={!regions.canUndo}
    onclick={() => selection.undo()}
  />
  <IconButton
    icon={Redo}
    label="Redo"
    keys="Ctrl+Shift+Z"
    disabled={!regions.canRedo}
    onclick={() => selection.redo()}
  />
  <span class="grow"></span>
  {#each Object.entries(LAYOUTS) as [id, { icon, label, key }] (id)}
    <IconButton
      {icon}
      {label}
      keys={key}
      pressed={viewer.layout === id}
      onclick={() => viewer.show(id as Layout)}
    />
  {/each}
  <button
    class="quiet ac-pc"
    title="Turn the head upright, along the AC-PC line (A). Drawing goes back to the scan’s own planes."
    aria-pressed={viewer.isAlongAcPc}
    disabled={viewer.layout === 'cortex'}
    onclick={() => viewer.toggleAcPc()}
  >
    AC-PC
  </button>
  <hr />
  <IconButton
    icon={Layers}
    label="Show the map"
    keys="O"
    pressed={overlay.visible}
    onclick={() => (overlay.visible = !overlay.visible)}
  />
  <IconButton
    icon={Shapes}
    label="Show the regions"
    keys="R"
    pressed={viewer.showsRegions}
    onclick={() => (viewer.showsRegions = !viewer.showsRegions)}
  />
  <IconButton
    icon={Scan}
    label="Reset pan, zoom and window"
    keys="Ctrl+R"
    onclick={() => scene.resetView()}
  />
  <select
    aria-label="Comparison"
    title={canCompare ? undefined : 'Fit a second method to compare maps'}
    disabled={!canCompare}
    bind:value={() => (canCompare ? overlay.mode : 'single'), (mode) => (overlay.mode = mode)}
  >
    <option value="single">One map</option>
    <option value="side">Side by side</option>
    <option value="difference">Difference</option>
  </select>
</div>

<style>
  div {
    flex: none;
    gap: 0;
    flex-wrap: wrap;
    min-height: calc(2.65rem + 1px);
    padding: 0.2rem 0.4rem;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
  }
  hr {
    height: 1.3rem;
    margin: 0 0.3rem;
    border: 0;
    border-left: 1px solid var(--line-strong);
  }
  .ac-pc {
    padding: 0 0.35rem;
    font-size: var(--small);
  }
  div select {
    width: 8.4rem;
    margin-left: 0.3rem;
  }
</style>

<script lang="ts">
  import NumberInput from '../ui/NumberInput.svelte';
  import { useDrawing, useScan, useScene } from '../workspace/context';
  import { MOST_RADIUS_MM } from './drawing.svelte';

  const { overlay, selection } = useScan();
  const { viewer } = useScene();
  const drawing = useDrawing();

  let low = $state<number | null>(null);
  let high = $state<number | null>(null);

  const threshold = (action: 'add' | 'trim') => drawing.threshold(action, low ?? -Infinity, high ?? Infinity);
</script>

{#snippet radius()}
  <input
    type="range"
    aria-label="Brush radius"
    min="1"
    max={MOST_RADIUS_MM}
    bind:value={viewer.brush.radiusMm}
  />
  <span class="radius muted number">Radius {viewer.brush.radiusMm} mm</span>
{/snippet}

{#snippet source()}
  <select aria-label="Values from" bind:value={drawing.source}>
    <option value="image">Image</option>
    <option value="map" disabled={!overlay.measure}>{overlay.measure?.id ?? 'Map'}</option>
  </select>
{/snippet}

<div class="bar row" role="group" aria-label="Drawing options">
  <span class="swatch" style:background={selection.active?.colour}></span>
  <span class="grow clip" title={selection.active?.name}>{selection.active?.name ?? 'A new region'}</span>
  {#if viewer.tool === 'brush' || viewer.tool === 'eraser'}
    <button
      class="quiet"
      title="In this slice only"
      aria-pressed={!viewer.brush.solid}
      onclick={() => (viewer.brush.solid = false)}
    >
      2D
    </button>
    <button
      class="quiet"
      title="A ball through several slices"
      aria-pressed={viewer.brush.solid}
      onclick={() => (viewer.brush.solid = true)}
    >
      3D
    </button>
    {@render radius()}
  {:else if viewer.tool === 'threshold'}
    {@render source()}
    <span class="narrow">
      <NumberInput label="Lowest value" blank="Lowest" value={low} onchange={(value) => (low = value)} />
    </span>
    <span class="narrow">
      <NumberInput label="Highest value" blank="Highest" value={high} onchange={(value) => (high = value)} />
    </span>
    <button
      title="Add every voxel in this range"
      disabled={low === null && high === null}
      onclick={() => threshold('add')}
    >
      Add
    </button>
    <button
      title="Keep only the region's voxels in this range"
      disabled={!selection.active || (low === null && high === null)}
      onclick={() => threshold('trim')}
    >
      Trim
    </button>
  {:else if viewer.tool === 'grow'}
    <span class="muted">Click a seed in</span>
    {@render source()}
    <span class="muted">±</span>
    <span class="narrow">
      <NumberInput
        label="Tolerance"
        unit="%"
        min={0}
        value={drawing.grow.tolerancePercent}
        onchange={(value) => (drawing.grow.tolerancePercent = value!)}
      />
    </span>
    <span class="muted">within</span>
    <span class="narrow">
      <NumberInput
        label="Reach"
        unit="mm"
        min={1}
        max={80}
        value={drawing.grow.radiusMm}
        onchange={(value) => (drawing.grow.radiusMm = value!)}
      />
    </span>
  {:else if viewer.tool === 'sphere'}
    <span class="muted">Drag outwards, or press Space:</span>
    {@render radius()}
  {:else}
    <span class="muted">Drag around a structure, or set corners with Space, then Enter.</span>
  {/if}
</div>

<style>
  .bar {
    flex: 1 1 38rem;
    padding-left: 0.5rem;
    white-space: nowrap;
  }
  .swatch {
    flex: none;
    width: 0.8rem;
    height: 0.8rem;
    border-radius: 50%;
    background: var(--line-strong);
  }
  .bar select,
  .narrow {
    display: flex;
    flex: none;
    width: 5.6rem;
  }
  .bar input[type='range'] {
    width: 8rem;
  }
  .radius {
    width: 7.2rem;
  }
</style>

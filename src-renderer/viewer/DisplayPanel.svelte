<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import { COLOUR_MAPS } from '#shared/display/colour-maps';
  import { addAnatomy } from '../import/commands';
  import Menu from '../ui/Menu.svelte';
  import NumberInput from '../ui/NumberInput.svelte';
  import Switch from '../ui/Switch.svelte';
  import { useDocument, useScan, useScene } from '../workspace/context';
  import AlignmentFields from './AlignmentFields.svelte';
  import type { Range } from '#shared/display/fusion';

  const { series, view } = useDocument();
  const scan = useScan();
  const { base, overlay } = scan;
  const { viewer } = useScene();
  const host = { series, anatomyOnly: true, show: (anatomyId: string) => scan.addAnatomy(anatomyId) };
</script>

{#snippet range(name: string, [low, high]: Range, set: (range: Range) => void)}
  <!-- Passing the other end moves it along, so that any range can be typed in either order. -->
  <div class="field">
    <span>{name}</span>
    <span class="row">
      <NumberInput
        label="{name} from"
        value={Number(low.toPrecision(4))}
        onchange={(from) => set([from!, from! < high ? high : from! + high - low])}
      />
      <NumberInput
        label="{name} to"
        value={Number(high.toPrecision(4))}
        onchange={(to) => set([to! > low ? low : to! - high + low, to!])}
      />
    </span>
  </div>
{/snippet}

<section class="section">
  <h3>Map</h3>
  {#if overlay.scale && overlay.measure}
    {#if !overlay.scale.categories}
      {#if !overlay.fixedColourMap}
        <label class="field">
          <span>Colours</span>
          <select aria-label="Colours" bind:value={view.colourMap}>
            {#each Object.entries(COLOUR_MAPS) as [id, { title }] (id)}<option value={id}>
                {title}
              </option>{/each}
          </select>
        </label>
      {/if}
      {@render range('Range', overlay.scale.range, (range) => overlay.adjust({ range }))}
      <label class="field">
        <span>Hide below</span>
        <NumberInput
          label="Hide below"
          blank="Show all"
          unit={overlay.measure.unit}
          value={overlay.scale.threshold}
          onchange={(threshold) => overlay.adjust({ threshold })}
        />
      </label>
    {/if}
    <label class="field">
      <span class="number">Opacity {Math.round(100 * view.opacity)}%</span>
      <input type="range" aria-label="Opacity" max="1" step="0.05" bind:value={view.opacity} />
    </label>
    <button disabled={!view.scales[overlay.measure.id]} onclick={() => overlay.resetScale()}>
      Automatic range
    </button>
  {:else}
    <p class="hint">Colours, range and opacity appear here after a fit.</p>
  {/if}
</section>

<section class="section">
  <h3>Base image</h3>
  {@render range('Window', base.window, (window) => (base.window = window))}
  <Switch label="Smooth between voxels" checked={view.smooth} onchange={(smooth) => (view.smooth = smooth)} />
  <Switch
    label="Crosshairs"
    checked={viewer.showsCrosshairs}
    onchange={(shown) => (viewer.showsCrosshairs = shown)}
  />
  <Menu
    label="Add MR or CT"
    icon={Plus}
    items={[
      { label: 'From a DICOM folder…', run: () => addAnatomy(host, 'folder') },
      { label: 'From a file…', run: () => addAnatomy(host, 'images') },
    ]}
  />
</section>

{#if base.shown?.kind === 'anatomy' && base.stored}
  <AlignmentFields anatomyId={base.shown.seriesId} anatomyGrid={base.stored.grid} />
{/if}

<script lang="ts">
  import { cortexSlice, placeBeneath, type CortexView } from '#shared/display/cortex-map';
  import type { ColourScale, Layers, Range } from '#shared/display/fusion';
  import { invert, transform, type Volume } from '#shared/imaging/grid';
  import { useDocument } from '../workspace/context';
  import Picture from './Picture.svelte';

  let { views, volume, scale }: { views: CortexView[]; volume: Volume; scale: ColourScale } = $props();

  /** The rim stays apart from the black around it. */
  const SHADING_WINDOW: Range = [-0.15, 1];

  const { view, grid } = useDocument();

  function voxelOf(surface: CortexView, pixel: number) {
    const place = placeBeneath(surface, pixel);
    return place && transform(invert(grid.voxelToRas), place);
  }

  // The relief is the grey base, so the colours are the colour bar's, as in the planes.
  function layersOf({ width, height, shading }: CortexView, at: number): Layers {
    return {
      base: { slice: { width, height, samplesPerVoxel: 1, values: shading }, window: SHADING_WINDOW },
      overlay: { slice: slices[at], scale, opacity: view.opacity },
      smooth: true,
    };
  }
  const slices = $derived(views.map((surface) => cortexSlice(surface, volume)));
</script>

<div>
  {#each views as surface, at (surface.title)}
    <Picture
      title={surface.title}
      sides={surface.sides}
      layers={layersOf(surface, at)}
      voxelOf={(pixel) => voxelOf(surface, pixel)}
    />
  {/each}
</div>

<style>
  div {
    display: grid;
    grid-template: 1fr 1fr / 1fr 1fr 1fr;
  }
  div > :global(:last-child) {
    grid-area: 1 / 3 / span 2;
  }
  @container (aspect-ratio < 1.2) {
    div {
      grid-template: 1fr 1fr 1.3fr / 1fr 1fr;
    }
    div > :global(:last-child) {
      grid-area: 3 / 1 / auto / span 2;
    }
  }
</style>

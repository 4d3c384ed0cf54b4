<script lang="ts">
  import type { Layers } from '#shared/display/fusion';
  import type { Framing } from '#shared/display/planes';
  import { paintPane } from './paint';
  import SideMarks from './SideMarks.svelte';

  interface Props {
    title: string;
    sides: readonly string[];
    /** Their slices are of one size, with rows from the top. */
    layers: Layers;
    /** Of a slice's pixel. */
    widthOverHeight?: number;
  }
  let { title, sides, layers, widthOverHeight = 1 }: Props = $props();

  let width = $state(0);
  let height = $state(0);

  function paint(canvas: HTMLCanvasElement) {
    const slice = (layers.base ?? layers.overlay)?.slice;
    if (!slice || !width || !height) return;
    const rowsPerPixel = Math.max((slice.width * widthOverHeight) / width, slice.height / height);
    const columns = (rowsPerPixel * width) / widthOverHeight;
    const rows = rowsPerPixel * height;
    const corner = (side: number): Framing['from'] => [
      (slice.width - 1 + side * columns) / 2,
      (slice.height - 1 + side * rows) / 2,
      0,
    ];
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    paintPane(
      canvas.getContext('2d')!,
      'axial',
      { width, height, from: corner(-1), to: corner(1) },
      layers,
      [],
    );
  }
</script>

<!-- A whole picture that is no slice of the scan, fitted between its labels. -->
<section aria-label={title} class={{ lettered: sides.length > 2 }}>
  <canvas {@attach paint} bind:clientWidth={width} bind:clientHeight={height}></canvas>
  <SideMarks {sides} />
  <span class="clip" {title} data-label>{title}</span>
</section>

<style>
  section {
    position: relative;
    min-width: 0;
    min-height: 0;
    background: #000;
  }
  canvas {
    position: absolute;
    inset: 0.6rem 1.2rem 0;
    width: calc(100% - 2.4rem);
    height: calc(100% - 0.6rem);
  }
  .lettered canvas {
    top: 1.2rem;
    height: calc(100% - 2.4rem);
  }
  span {
    position: absolute;
    top: 0.3rem;
    left: 0.6rem;
    max-width: calc(100% - 1rem);
    color: var(--muted);
    font-size: var(--small);
  }
  .lettered span {
    max-width: calc(50% - 1.3rem);
  }
</style>

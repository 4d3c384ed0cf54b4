<script lang="ts">
  import type { Layers } from '#shared/display/fusion';
  import { fromPane, type Framing } from '#shared/display/planes';
  import type { Vec3 } from '#shared/imaging/grid';
  import { useScene } from '../workspace/context';
  import { paintCanvas } from './paint';
  import SideMarks from './SideMarks.svelte';

  interface Props {
    title: string;
    sides: readonly string[];
    /** Their slices are of one size, with rows from the top. */
    layers: Layers;
    /** Of a slice's pixel. */
    widthOverHeight?: number;
    /** Where a slice's pixel lies among the scene's voxels, for the read-out and the crosshairs. */
    voxelOf(pixel: number): Vec3 | null;
  }
  let { title, sides, layers, widthOverHeight = 1, voxelOf }: Props = $props();

  const { viewer } = useScene();

  let width = $state(0);
  let height = $state(0);

  const slice = $derived((layers.base ?? layers.overlay)?.slice);
  const framing = $derived.by((): Framing | null => {
    if (!slice || !width || !height) return null;
    const rowsPerPixel = Math.max((slice.width * widthOverHeight) / width, slice.height / height);
    const columns = (rowsPerPixel * width) / widthOverHeight;
    const rows = rowsPerPixel * height;
    const corner = (side: number): Vec3 => [
      (slice.width - 1 + side * columns) / 2,
      (slice.height - 1 + side * rows) / 2,
      0,
    ];
    return { width, height, from: corner(-1), to: corner(1) };
  });

  function voxelUnder({ offsetX, offsetY }: MouseEvent): Vec3 | null {
    if (!slice || !framing) return null;
    const [column, row] = fromPane(framing, 'axial', 0, [offsetX, offsetY]).map(Math.round);
    const isWithin = column >= 0 && column < slice.width && row >= 0 && row < slice.height;
    const position = isWithin ? voxelOf(column + slice.width * row) : null;
    return position && viewer.space.voxelAt(position);
  }

  function moveCursor(event: MouseEvent) {
    const voxel = voxelUnder(event);
    if (!voxel) return;
    viewer.focus = 'voxel';
    viewer.moveTo(voxel);
  }
</script>

<!-- A whole picture that is no slice of the scan, fitted between its labels. -->
<section aria-label={title} class={{ lettered: sides.length > 2 }}>
  <canvas
    {@attach (canvas) => {
      if (framing) paintCanvas(canvas, 'axial', framing, layers);
    }}
    onpointermove={(event) => (viewer.hover = voxelUnder(event))}
    onpointerleave={() => (viewer.hover = null)}
    onclick={moveCursor}
    bind:clientWidth={width}
    bind:clientHeight={height}
  ></canvas>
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

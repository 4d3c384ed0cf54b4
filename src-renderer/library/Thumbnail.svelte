<script lang="ts">
  import { THUMBNAIL_SIDE } from '#shared/contract/ipc/records';

  let { greys }: { greys: Uint8Array } = $props();

  function paint(canvas: HTMLCanvasElement) {
    const pixels = Uint8ClampedArray.from({ length: 4 * greys.length }, (_, at) =>
      at % 4 === 3 ? 255 : greys[at >> 2],
    );
    canvas.getContext('2d')?.putImageData(new ImageData(pixels, THUMBNAIL_SIDE), 0, 0);
  }
</script>

<canvas width={THUMBNAIL_SIDE} height={THUMBNAIL_SIDE} aria-hidden="true" {@attach paint}></canvas>

<style>
  canvas {
    flex: none;
    width: var(--thumbnail, 3.8rem);
    height: var(--thumbnail, 3.8rem);
    border-radius: var(--radius);
  }
</style>

<script lang="ts">
  import { scaleLinear } from 'd3-scale';
  import type { Measure } from '#shared/contract/results';
  import { colourEntry } from '#shared/display/colour-maps';
  import { fuse, type ColourScale } from '#shared/display/fusion';
  import { colourBarTicks } from '#shared/display/tick-labels';
  import { measureSymbol } from '#shared/kinetics/regional/measure-words';
  import { remPx } from '../ui/rem';

  let { scale, measure, opacity }: { scale: ColourScale; measure: Measure; opacity: number } = $props();

  const WIDTH = 16;
  const HEIGHT = 256;
  const LINE_REM = 1.25;

  let height = $state(0);
  let barHeight = $state(0);

  const [low, high] = $derived(scale.range);
  const share = $derived(scaleLinear([low, high], [0, 1]));
  const ticks = $derived(colourBarTicks(scale.range, barHeight, LINE_REM * remPx()));
  const longest = $derived(Math.max(...ticks.map(({ text }) => text.length)));
  const legendRows = $derived(Math.max(1, Math.floor(height / (LINE_REM * remPx())) - 3));

  /** The bar is fused as the planes are, over a base that runs from black to white: it holds every colour that they can. */
  function paint(canvas: HTMLCanvasElement) {
    const slice = (at: (x: number, y: number) => number) => ({
      width: WIDTH,
      height: HEIGHT,
      samplesPerVoxel: 1,
      values: Float32Array.from({ length: WIDTH * HEIGHT }, (_, index) =>
        at(index % WIDTH, Math.floor(index / WIDTH)),
      ),
    });
    const values = slice((_, y) => share.invert(1 - (y + 0.5) / HEIGHT));
    const drawn = (y: number) => values.values[y * WIDTH] >= (scale.threshold ?? -Infinity);
    const image = new ImageData(WIDTH, HEIGHT);
    fuse(
      image.data,
      [WIDTH, HEIGHT],
      'axial',
      { width: WIDTH, height: HEIGHT, from: [-0.5, -0.5, 0], to: [WIDTH - 0.5, HEIGHT - 0.5, 0] },
      {
        base: { slice: slice((x, y) => (drawn(y) ? x : 0)), window: [0, WIDTH - 1] },
        overlay: { slice: values, scale, opacity },
        smooth: false,
      },
    );
    canvas.getContext('2d')?.putImageData(image, 0, 0);
  }

  function swatch(canvas: HTMLCanvasElement, code: number) {
    const colour = scale.colours[colourEntry(code, low, high)];
    canvas.getContext('2d')?.putImageData(new ImageData(Uint8ClampedArray.of(...colour, 255), 1), 0, 0);
  }
</script>

<figure aria-label="Colour bar" bind:clientHeight={height}>
  {#if scale.categories}
    <figcaption data-label>Status</figcaption>
    <div class="legend" style:grid-template-rows="repeat({legendRows}, auto)">
      {#each scale.categories.slice(1) as name, at (name)}
        <span class="row">
          <canvas class="swatch" width="1" height="1" {@attach (canvas) => swatch(canvas, at + 1)}></canvas>
          <span data-label>{name}</span>
        </span>
      {/each}
    </div>
  {:else}
    <figcaption title={measure.title}>
      <span data-label>{measureSymbol(measure)}</span>
      <span class="hint" data-label>{measure.unit || 'no unit'}</span>
    </figcaption>
    <div class="bar" style:margin-right="calc(0.5rem + {longest}ch)" bind:clientHeight={barHeight}>
      <canvas width={WIDTH} height={HEIGHT} {@attach paint}></canvas>
      {#each ticks as { value, text } (value)}
        <span class="tick number" style:bottom="{100 * share(value)}%" data-label>{text}</span>
      {/each}
    </div>
  {/if}
</figure>

<style>
  figure {
    display: flex;
    flex: none;
    flex-direction: column;
    gap: 0.5rem;
    /* Room for any usual scale, so that the planes stay where they are when another map is chosen. */
    min-width: 6.4rem;
    padding: 0.4rem 0.6rem 0.8rem 0.8rem;
    background: #000;
    font-size: var(--small);
  }
  figcaption {
    contain: inline-size;
    display: grid;
    font-size: 1rem;
    font-weight: 600;
  }
  .hint {
    font-weight: 400;
  }
  .bar {
    position: relative;
    flex: 1;
    width: 1rem;
    max-height: 30rem;
    margin-top: 0.5rem;
  }
  .bar canvas {
    position: absolute;
    width: 100%;
    height: 100%;
    outline: 1px solid var(--line-strong);
  }
  .tick {
    position: absolute;
    left: 1.5rem;
    translate: 0 50%;
  }
  .tick::before {
    content: '';
    position: absolute;
    top: 50%;
    left: -0.5rem;
    width: 0.3rem;
    border-top: 1px solid var(--muted);
  }
  .legend {
    display: grid;
    grid-auto-flow: column;
    column-gap: 0.8rem;
  }
  .swatch {
    width: 0.9rem;
    height: 0.9rem;
  }
</style>

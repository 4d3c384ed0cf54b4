<script lang="ts">
  import { layOutChart, type Chart, type Tick } from '#shared/display/chart';
  import { keptApart, tickText } from '#shared/display/tick-labels';
  import { oneStop } from '../ui/one-stop';
  import { remPx } from '../ui/rem';
  import { PALETTE, type Marker, type Series } from './plot';

  interface Props extends Omit<Chart<Series>, 'yLabel'> {
    marker?: Marker;
    palette?: readonly string[];
  }
  let { marker, palette = PALETTE, ...chart }: Props = $props();

  let width = $state(0);
  let height = $state(0);
  let dragged = $state<number | null>(null);

  const rem = $derived.by(() => {
    // The type grows with the window, so it is measured again whenever the width changes.
    void width;
    return remPx();
  });
  /** Of a tick's label, roughly. */
  const widthOf = ({ text }: Tick) => (0.55 * text.length + 0.3) * rem;
  const top = $derived(0.6 * rem);
  const bottom = $derived(height - 2.6 * rem);

  const layOut = (left: number, right: number) =>
    layOutChart(chart, {
      x: { pixels: [left + 0.3 * rem, right], tickCount: Math.max(2, (right - left) / (5.5 * rem)) },
      y: { pixels: [bottom - 0.3 * rem, top], tickCount: Math.max(2, (bottom - top) / (3 * rem)) },
      hasRoundEnds: false,
      tickText: (value, scale) => tickText(value, Math.max(...scale.domain().map(Math.abs))),
    });

  /** The margins are as wide as the numbers in them. */
  const box = $derived.by(() => {
    const { xTicks, yTicks } = layOut(0, width);
    const left = Math.max(1.6 * rem, ...yTicks.map(widthOf)) + 0.6 * rem;
    const right = width - Math.max(1.8 * rem, ...xTicks.map(widthOf)) / 2;
    return { left, right, top, bottom };
  });
  const { xScale, marks, ...ticks } = $derived(layOut(box.left, box.right));
  const xTicks = $derived(keptApart(ticks.xTicks, widthOf));
  const yTicks = $derived(keptApart(ticks.yTicks, () => rem));
  const legend = $derived(chart.series.filter(({ label }) => label));
  const colourOf = ({ colour }: Series) => palette[colour % palette.length];

  function drag(event: PointerEvent & { currentTarget: SVGElement }, { stops }: Marker) {
    if (event.type === 'pointerdown') event.currentTarget.setPointerCapture(event.pointerId);
    else if (dragged === null) return;
    const pixel = event.clientX - event.currentTarget.ownerSVGElement!.getBoundingClientRect().left;
    const distances = stops.map((stop) =>
      Number.isFinite(stop) ? Math.abs(xScale(stop) - pixel) : Infinity,
    );
    dragged = distances.indexOf(Math.min(...distances));
  }

  function drop({ at, onmove }: Marker) {
    if (dragged !== null && dragged !== at) onmove(dragged);
    dragged = null;
  }

  function nudge({ key }: KeyboardEvent, { at, stops, onmove }: Marker) {
    const next = at + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0);
    if (next !== at && next in stops) onmove(next);
  }
</script>

<figure aria-label={chart.title}>
  <figcaption>
    <span class="title">{chart.title}</span>
    {#each legend.length > 1 ? legend : [] as line, at (at)}
      <span class="key"><i class={line.style} style:color={colourOf(line)}></i>{line.label}</span>
    {/each}
  </figcaption>
  <div bind:clientWidth={width} bind:clientHeight={height}>
    {#if width && height}
      <svg {width} {height}>
        {#each yTicks as { value, pixel, text } (value)}
          <line class={value ? 'rule' : 'axis'} x1={box.left} x2={box.right} y1={pixel} y2={pixel} />
          <text x={box.left - 0.4 * rem} y={pixel} text-anchor="end" dominant-baseline="central">
            {text}
          </text>
        {/each}
        {#each xTicks as { value, pixel, text } (value)}
          <line class="rule" x1={pixel} x2={pixel} y1={box.top} y2={box.bottom} />
          <text x={pixel} y={box.bottom + rem} text-anchor="middle">{text}</text>
        {/each}
        <text x={(box.left + box.right) / 2} y={height - 0.35 * rem} text-anchor="middle">
          {chart.xLabel}
        </text>

        {#each marks as { series: line, points }, index (index)}
          <g style:color={colourOf(line)} data-series={line.label} {@attach line.onpick && oneStop}>
            {#if line.style === 'points'}
              {#each points as { at, x, y } (at)}
                <circle
                  class={{ hollow: line.hollow?.(at), pickable: line.onpick }}
                  cx={x}
                  cy={y}
                  r={0.2 * rem}
                  role={line.onpick ? 'button' : 'presentation'}
                  onclick={() => line.onpick?.(at)}
                  onkeydown={({ key }) => (key === 'Enter' || key === ' ') && line.onpick?.(at)}
                >
                  {#if line.name}<title>{line.name(at)}</title>{/if}
                </circle>
              {/each}
            {:else}
              <path
                class={line.style}
                d={points.map(({ x, y }, at) => `${at ? 'L' : 'M'}${x} ${y}`).join('')}
              />
            {/if}
          </g>
        {/each}

        {#if marker && Number.isFinite(marker.stops[dragged ?? marker.at])}
          {const at = $derived(dragged ?? marker.at)}
          {const flipped = $derived(xScale(marker.stops[at]) > (box.left + box.right) / 2)}
          <g
            class="marker"
            transform="translate({xScale(marker.stops[at])})"
            role="slider"
            tabindex="0"
            aria-label={marker.label}
            aria-valuemax={marker.stops.length - 1}
            aria-valuenow={at}
            aria-valuetext={marker.text(at)}
            onpointerdown={(event) => drag(event, marker)}
            onpointermove={(event) => drag(event, marker)}
            onpointerup={() => drop(marker)}
            onkeydown={(event) => nudge(event, marker)}
          >
            <rect x={-0.6 * rem} y={box.top} width={1.2 * rem} height={box.bottom - box.top} />
            <line y1={box.top} y2={box.bottom} />
            <path d="M{-0.4 * rem} {box.top}h{0.8 * rem}l{-0.4 * rem} {0.6 * rem}z" />
            <text
              x={(flipped ? -0.6 : 0.6) * rem}
              y={box.top + 0.7 * rem}
              text-anchor={flipped ? 'end' : 'start'}
            >
              {marker.text(at)}
            </text>
          </g>
        {/if}
      </svg>
    {/if}
  </div>
</figure>

<style>
  figure {
    display: flex;
    flex-direction: column;
    min-width: 0;
    min-height: 0;
    font-size: 0.82rem;
  }
  figcaption {
    display: flex;
    flex-wrap: wrap;
    gap: 0 0.7rem;
    padding: 0 0.4rem;
    color: var(--muted);
  }
  .title {
    margin-right: auto;
    color: var(--text);
    font-weight: 550;
  }
  i {
    display: inline-block;
    width: 0.9rem;
    margin-right: 0.3rem;
    border-top: 2px solid;
    vertical-align: middle;
  }
  i.dashed {
    border-top-style: dotted;
  }
  i.points {
    width: 0;
    border: 0.22rem solid;
    border-radius: 50%;
  }
  div {
    position: relative;
    flex: 1;
  }
  svg {
    position: absolute;
    overflow: visible;
  }
  text {
    fill: var(--muted);
    font-variant-numeric: tabular-nums;
  }
  .rule {
    stroke: var(--line);
  }
  .axis {
    stroke: var(--line-strong);
  }
  path {
    fill: none;
    stroke: currentColor;
    stroke-width: 0.12rem;
    stroke-linejoin: round;
    pointer-events: none;
  }
  path.dashed {
    stroke-dasharray: 0.2rem 0.2rem;
  }
  /* The unseen stroke makes a point easy to hit. */
  circle {
    fill: currentColor;
    stroke: transparent;
    stroke-width: 0.4rem;
  }
  .hollow {
    fill: var(--panel);
    stroke: var(--faint);
    stroke-width: 0.1rem;
  }
  .pickable {
    cursor: pointer;
  }
  .pickable:hover {
    stroke: #fff5;
  }
  .marker {
    color: var(--text);
    cursor: ew-resize;
  }
  .marker rect {
    fill: transparent;
  }
  .marker line {
    stroke: currentColor;
  }
  .marker :is(path, text) {
    fill: currentColor;
    pointer-events: none;
  }
</style>

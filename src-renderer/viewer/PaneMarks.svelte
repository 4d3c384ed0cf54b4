<script lang="ts">
  import { PLANES, toPane, type Framing, type Plane } from '#shared/display/planes';
  import type { Viewer } from '../scene/viewer.svelte';

  interface Props {
    viewer: Pick<Viewer, 'space' | 'cursor' | 'plane' | 'maximised' | 'showsCrosshairs'>;
    plane: Plane;
    framing: Framing;
    caption?: string;
  }
  let { viewer, plane, framing, caption }: Props = $props();

  const { grid } = $derived(viewer.space);
  const { title, across, down, through } = $derived(PLANES[plane]);
  const current = $derived(!caption && !viewer.maximised && viewer.plane === plane);
  const crosshair = $derived(viewer.showsCrosshairs ? toPane(framing, plane, viewer.cursor) : null);
  // From the framing that the pixels are drawn with, so the two cannot disagree.
  const sides = $derived(
    [across, down].flatMap((axis) => viewer.space.sides(axis, framing.to[axis] - framing.from[axis])),
  );
</script>

{#if crosshair}
  <i class="across" style:top="{crosshair[1]}px" style:--at="{crosshair[0]}px"></i>
  <i class="down" style:left="{crosshair[0]}px" style:--at="{crosshair[1]}px"></i>
{/if}
{#each sides as side, edge (edge)}
  <b class={['left', 'right', 'top', 'bottom'][edge]} data-label>{side}</b>
{/each}
<span class={['title clip', { caption, current }]} data-label>{caption ?? title}</span>
<span class="slice number" data-label>{viewer.cursor[through] + 1} / {grid.size[through]}</span>

<style>
  [data-label],
  i {
    position: absolute;
    pointer-events: none;
  }
  [data-label] {
    color: var(--muted);
    padding: 0 0.25rem;
    border-radius: 0.25rem;
    background: #000c;
  }
  .title {
    top: 0.3rem;
    left: 0.35rem;
    max-width: calc(50% - 1.5rem);
  }
  @container (width < 26rem) {
    .caption {
      top: 1.6rem;
      max-width: calc(100% - 0.7rem);
    }
  }
  .current {
    color: var(--accent);
  }
  .slice {
    bottom: 0.3rem;
    left: 0.35rem;
  }
  b[data-label] {
    line-height: 1.2;
    color: var(--warning);
    font-size: 1rem;
    font-weight: 600;
  }
  .left,
  .right {
    top: 50%;
    translate: 0 -50%;
  }
  .top,
  .bottom {
    left: 50%;
    translate: -50% 0;
  }
  .left {
    left: 0.2rem;
  }
  .right {
    right: 0.2rem;
  }
  .top {
    top: 0.15rem;
  }
  .bottom {
    bottom: 0.15rem;
  }
  /* The lines leave a gap, so that the voxel that they point at stays visible. */
  i {
    --line: #ffffff70;
    background: linear-gradient(
      var(--way),
      var(--line) calc(var(--at) - 0.7rem),
      #0000 0 calc(var(--at) + 0.7rem),
      var(--line) 0
    );
  }
  .across {
    --way: to right;
    width: 100%;
    height: 1px;
  }
  .down {
    --way: to bottom;
    width: 1px;
    height: 100%;
  }
</style>

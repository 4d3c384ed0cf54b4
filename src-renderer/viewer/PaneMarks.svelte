<script lang="ts">
  import { PLANES, sidesOf, toPane, type Framing, type Plane } from '#shared/display/planes';
  import type { Slicing } from '../scene/slicing';
  import type { Viewer } from '../scene/viewer.svelte';
  import SideMarks from './SideMarks.svelte';

  interface Props {
    viewer: Pick<Viewer, 'space' | 'cursor' | 'plane' | 'maximised' | 'showsCrosshairs'>;
    /** If the planes may be other than the viewer's own. */
    slicing?: Slicing;
    plane: Plane;
    framing: Framing;
    caption?: string;
  }
  let { viewer, slicing, plane, framing, caption }: Props = $props();

  const { space, cursor } = $derived(slicing ?? viewer);
  const { title, through } = $derived(PLANES[plane]);
  const current = $derived(!caption && !viewer.maximised && viewer.plane === plane);
  const crosshair = $derived(viewer.showsCrosshairs ? toPane(framing, plane, cursor) : null);
  const sliceName = $derived(
    slicing?.sliceName(through, cursor[through]).full ??
      `${cursor[through] + 1} / ${space.grid.size[through]}`,
  );
</script>

{#if crosshair}
  <i class="across" style:top="{crosshair[1]}px" style:--at="{crosshair[0]}px"></i>
  <i class="down" style:left="{crosshair[0]}px" style:--at="{crosshair[1]}px"></i>
{/if}
<SideMarks sides={sidesOf(space, plane, framing)} />
<span class={['title', { clip: !caption, caption, current }]} data-label>{caption ?? title}</span>
<span class="slice number" data-label>{sliceName}</span>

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
  /* It wraps, since compared maps may differ only in its last word. */
  .caption {
    overflow-wrap: anywhere;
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

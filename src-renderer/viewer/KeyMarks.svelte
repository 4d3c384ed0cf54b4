<script lang="ts">
  import { PLANES, toPane, type Framing, type Plane } from '#shared/display/planes';
  import { useDrawing, useScene } from '../workspace/context';

  let { plane, framing }: { plane: Plane; framing: Framing } = $props();

  const { viewer } = useScene();
  const drawing = useDrawing();

  const [x, y] = $derived(toPane(framing, plane, viewer.cursor));
  const pixelsPerMm = $derived.by(() => {
    const { across } = PLANES[plane];
    return (
      framing.width / Math.abs((framing.to[across] - framing.from[across]) * viewer.space.stepMm[across])
    );
  });
  const corners = $derived(
    [...drawing.corners, viewer.cursor].map((corner) => toPane(framing, plane, corner)),
  );
</script>

<!-- What Space or Enter would draw. -->
<svg aria-hidden="true">
  {#if drawing.corners.length}
    <polygon points={corners.join(' ')} />
  {:else if drawing.isByKeys && ['brush', 'eraser', 'sphere'].includes(viewer.tool)}
    <circle cx={x} cy={y} r={viewer.brush.radiusMm * pixelsPerMm} />
  {/if}
</svg>

<style>
  svg {
    position: absolute;
    width: 100%;
    height: 100%;
    fill: none;
    stroke: #fff;
    stroke-width: 0.12rem;
    filter: drop-shadow(0 0 1px #000);
    pointer-events: none;
  }
</style>

<script lang="ts">
  import { sizeMmOf } from '#shared/display/mosaic';
  import { project, viewAt, type Projecting } from '#shared/display/projection';
  import { transform, type Vec3 } from '#shared/imaging/grid';
  import type { ShownMap } from '../scene/overlay.svelte';
  import { centreOfBounds } from '../scene/slicing';
  import { useScene } from '../workspace/context';
  import Picture from './Picture.svelte';

  let { map }: { map: ShownMap | null } = $props();

  const DEGREES_PER_PIXEL = 0.5;
  /** How much larger than the head the picture is. */
  const MARGIN = 1.25;
  /** The highest of many noisy voxels lies above a slice's white. */
  const HEADROOM = 1.3;

  const scene = useScene();
  const { viewer, primary } = scene;
  const { base, overlay, doc } = primary;

  const projecting = $derived.by((): Projecting | null => {
    const { head, space } = scene.slicing;
    if (!head) return null;
    const [width, length, height] = sizeMmOf(head, space);
    return {
      toFrame: scene.slicing.place(primary.placement).toScene.affine,
      centre: transform(space.grid.voxelToRas, centreOfBounds(head)),
      widthMm: MARGIN * Math.max(width, length),
      heightMm: MARGIN * height,
      angleDeg: viewer.angleDeg,
    };
  });
  const ofPet = $derived(projecting && base.pet && project(base.pet.volume, projecting));
  const ofMap = $derived(
    projecting && map && project(map.volume, { ...projecting, isSigned: !!overlay.fixedColourMap }),
  );

  function voxelOf(pixel: number): Vec3 | null {
    const index = (ofMap ?? ofPet)?.voxels[pixel] ?? -1;
    const [nx, ny] = doc.grid.size;
    return index < 0 ? null : [index % nx, Math.floor(index / nx) % ny, Math.floor(index / (nx * ny))];
  }

  function turn({ buttons, movementX }: PointerEvent) {
    if (buttons === 1) viewer.turnBy(-DEGREES_PER_PIXEL * movementX);
  }
</script>

<div role="presentation" onpointermove={turn} onwheel={({ deltaY }) => viewer.turnBy(deltaY / 20)}>
  {#if ofPet && base.pet}
    {const { slice, widthOverHeight } = $derived(ofPet)}
    <Picture
      {...viewAt(viewer.angleDeg)}
      {widthOverHeight}
      {voxelOf}
      layers={{
        base: { slice, window: [base.pet.window[0], HEADROOM * base.pet.window[1]] },
        overlay: ofMap &&
          overlay.scale && { slice: ofMap.slice, scale: overlay.scale, opacity: doc.view.opacity },
        smooth: doc.view.smooth,
      }}
    />
  {/if}
</div>

<style>
  div {
    display: grid;
    cursor: ew-resize;
  }
</style>

<script lang="ts">
  import { transform, voxelIndex } from '#shared/imaging/grid';
  import { measureLabel, measureValue } from '#shared/kinetics/regional/measure-words';
  import { formatNumber } from '../ui/format';
  import { useDocument, useScan, useScene } from '../workspace/context';

  const { grid } = useDocument();
  const scan = useScan();
  const { base, overlay } = scan;
  const { viewer } = useScene();

  const voxel = $derived(viewer.hover ?? viewer.cursor);
  const position = $derived(
    transform(grid.voxelToRas, voxel).map(
      (mm, axis) => `${(mm < 0 ? 'LPI' : 'RAS')[axis]} ${Math.abs(mm).toFixed(0)}`,
    ),
  );
  const region = $derived(scan.regionAt(voxel));

  function describe(value: number): string {
    const names = overlay.scale?.categories;
    return names ? names[value || 0] : measureValue(overlay.measure!, value, 4);
  }
</script>

<!-- Values come from the voxel itself, never from the smoothed picture. -->
<p class="row" role="group" aria-label="Read-out">
  {#if overlay.measure}
    <span>
      <span class="muted">{measureLabel(overlay.measure)}</span>
      <output aria-label="Map value">
        {overlay.shown.map(({ volume }) => describe(volume.values[voxelIndex(grid, voxel)])).join(' | ')}
      </output>
      <span class="muted">{overlay.measure.unit}</span>
    </span>
  {/if}
  {#if base.shown}
    <span>
      <span class="muted">{base.shown.kind === 'anatomy' ? 'Image' : 'PET'}</span>
      <output aria-label="Image value">{formatNumber(base.valueAt(voxel), 4)}</output>
      <span class="muted">{base.shown.unit}</span>
    </span>
  {/if}
  <span class="grow clip muted" title={region?.name}>{region?.name}</span>
  <output class="muted" aria-label="Position" title="Voxel {voxel.join(', ')}">
    {position.join('  ')} mm
  </output>
</p>

<style>
  p {
    flex: none;
    gap: 1.2rem;
    padding: 0.25rem 0.7rem;
    overflow: hidden;
    background: var(--ground);
    white-space: pre;
  }
  span {
    white-space: nowrap;
  }
  output {
    font-variant-numeric: tabular-nums;
  }
  span > output {
    font-weight: 600;
  }
</style>

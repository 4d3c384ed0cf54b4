<script lang="ts">
  import LoaderCircle from '@lucide/svelte/icons/loader-circle';
  import { call } from '../ipc';
  import { formatDate, patientName } from '../ui/format';
  import Message from '../ui/Message.svelte';
  import { notify, notifySaved } from '../ui/notices.svelte';
  import { useDocument, useDrawing, useScan, useScene } from '../workspace/context';
  import ColourBar from './ColourBar.svelte';
  import { moveByKey } from './cursor-keys';
  import Pane from './Pane.svelte';
  import { pictureOf } from './picture';
  import { Stage } from './cornerstone/stage';
  import { chooseTool } from './cornerstone/tools';
  import { PLANE_IDS } from '#shared/display/planes';

  const doc = useDocument();
  const { series, view, regions } = doc;
  const scan = useScan();
  const { results, base, overlay } = scan;
  const { viewer } = useScene();
  const drawing = useDrawing();

  const stage = new Stage(viewer.space, drawing.labelmap, {
    point: (world) => {
      viewer.focus = 'voxel';
      viewer.moveTo(viewer.space.toVoxel(world));
    },
    seed: (world) => drawing.growFrom(viewer.space.nearestVoxel(world)),
    window: (right, down) => base.dragWindow(right, down),
  });
  $effect(() => () => stage.destroy());
  $effect(() => chooseTool(stage.tools, viewer.tool, { ...viewer.brush }));

  let area: HTMLElement;
  const compared = $derived(overlay.shown.length > 1);
  const planes = $derived(viewer.maximised ? [viewer.plane] : PLANE_IDS);
  const busy = $derived(
    !base.shown ||
      base.query.busy ||
      base.measuredMotion.busy ||
      overlay.query.busy ||
      doc.results.job.running ||
      regions.saving > 0 ||
      doc.sources.busy ||
      doc.anatomyJob.running,
  );
  const isOfOneResult = $derived(overlay.visible && overlay.shown.length === 1 && !overlay.isDifference);
  const error = $derived(base.query.error || overlay.query.error);

  export async function savePicture() {
    if (overlay.preview) return notify('The map is still being fitted.');
    const maps =
      overlay.visible && !compared
        ? overlay.shown.map(({ title, measure }) => `${measure.id}, ${title}`)
        : [];
    const { patient, studyDate } = series;
    const caption = [patientName(patient), patient.id, formatDate(studyDate), ...maps, base.shown?.title];
    const analysisIds = overlay.visible
      ? (overlay.query.value ?? []).map(({ analysisId }) => analysisId)
      : [];
    const png = await pictureOf(area, caption.filter(Boolean).join('  ·  '));
    notifySaved(await call('files.savePicture', { name: `${series.header.name}_view`, png, analysisIds }));
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions -->
<div
  class="area"
  role="application"
  aria-label="Planes"
  aria-busy={busy}
  tabindex="0"
  onkeydown={(event) => moveByKey(event, viewer)}
  bind:this={area}
>
  <div class={['panes', compared ? `of-${overlay.shown.length}` : { three: planes.length > 1 }]}>
    {#if compared}
      {#key viewer.plane}
        {#each overlay.shown as map, at (at)}<Pane
            {stage}
            {scan}
            plane={viewer.plane}
            {map}
            caption={map.title}
          />{/each}
      {/key}
    {:else}
      {#each planes as plane (plane)}<Pane {stage} {scan} {plane} map={overlay.shown[0] ?? null} />{/each}
    {/if}
  </div>
  {#if overlay.scale && overlay.measure && overlay.visible && !(base.comparison && base.anatomy)}
    <ColourBar scale={overlay.scale} measure={overlay.measure} opacity={view.opacity} />
  {/if}
  <div class="state">
    {#if error}
      <Message severity="error" text={error} />
    {:else if !base.shown || overlay.preview}
      <span class="row hint" role="status">
        <LoaderCircle />{base.shown ? 'Fitting the other slices' : 'Reading the scan'}
      </span>
    {:else if isOfOneResult && results.selected && doc.results.isOutdated(results.selected)}
      <span class="badge warning" data-label>Out of date</span>
    {:else if isOfOneResult && !results.followsSettings && !doc.results.job.running}
      <span class="badge">Fitted with other settings</span>
    {/if}
  </div>
</div>

<style>
  .area {
    position: relative;
    display: flex;
    flex: 1;
    gap: 1px;
    min-height: 0;
    background: var(--line);
    container-type: size;
  }
  .area:focus-visible {
    outline: 0;
  }
  .area:focus-visible::after {
    content: '';
    position: absolute;
    inset: 0;
    border: 1px solid var(--accent-fill);
    pointer-events: none;
  }
  .panes {
    display: grid;
    flex: 1;
    grid-auto-columns: 1fr;
    grid-auto-flow: column;
    grid-template-rows: 1fr;
    gap: 1px;
    min-width: 0;
  }
  .three {
    grid-template: 1fr 1fr / 3fr 2fr;
  }
  .three > :global(:first-child) {
    grid-row: span 2;
  }
  @container (aspect-ratio < 2.1) {
    .of-4 {
      grid-auto-flow: row;
      grid-template: 1fr 1fr / 1fr 1fr;
    }
  }
  .state {
    position: absolute;
    top: 2rem;
    left: 0.6rem;
    max-width: 28rem;
    border-radius: var(--radius);
    background: #000;
  }
</style>

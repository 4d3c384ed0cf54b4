<script lang="ts">
  import LoaderCircle from '@lucide/svelte/icons/loader-circle';
  import { untrack } from 'svelte';
  import { call } from '../ipc';
  import { formatDate, patientName } from '../ui/format';
  import Message from '../ui/Message.svelte';
  import { notify, notifySaved } from '../ui/notices.svelte';
  import Progress from '../ui/Progress.svelte';
  import { useDocument, useDrawing, useScan, useScene } from '../workspace/context';
  import ColourBar from './ColourBar.svelte';
  import { pictureOf } from './picture';
  import PlaneGrid from './PlaneGrid.svelte';
  import { actOnKey } from './view-keys';
  import WholeBrain from './WholeBrain.svelte';

  const doc = useDocument();
  const { series, view, regions } = doc;
  const scan = useScan();
  const { results, base, overlay, outlines } = scan;
  const scene = useScene();
  const { viewer, template } = scene;
  const drawing = useDrawing();

  let area: HTMLElement;
  // A pane that had the focus goes with its layout, and the keys must go on working.
  $effect(() => {
    void [viewer.layout, scene.slicing];
    if (document.activeElement === document.body) area.focus();
  });
  const compared = $derived(overlay.shown.length > 1);
  const busy = $derived(
    !base.shown ||
      base.query.busy ||
      base.measuredMotion.busy ||
      overlay.query.busy ||
      outlines.query.busy ||
      doc.results.job.running ||
      regions.saving > 0 ||
      doc.sources.busy ||
      template.isAwaited ||
      template.surfaces.busy ||
      doc.anatomyJob.running,
  );
  const isOfOneResult = $derived(scene.showsMap && overlay.shown.length === 1 && !overlay.isDifference);
  const failed = $derived([base.query, overlay.query, outlines.query].find(({ error }) => error));

  const joined = (parts: (string | undefined)[]) => parts.filter(Boolean).join('  ·  ');

  /** What is on screen, in words. Compared maps have their names in the picture. */
  function describe(): string {
    const maps =
      scene.showsMap && !compared ? overlay.shown.map(({ title, measure }) => `${measure.id}, ${title}`) : [];
    const beneath =
      viewer.layout === 'planes' || viewer.layout === 'mosaic' || !base.anatomy ? base.shown?.title : '';
    return joined([scene.viewTitle, ...maps, beneath]);
  }

  /** Null while what is on screen is not yet final. */
  export async function keyImage(): Promise<{ png: Uint8Array<ArrayBuffer>; caption: string } | null> {
    if (busy || overlay.preview) return null;
    const caption = describe();
    return { png: await pictureOf(area, ''), caption };
  }

  export async function savePicture() {
    if (overlay.preview) return notify('The map is still being fitted.');
    const { patient, studyDate } = series;
    const caption = joined([patientName(patient), patient.id, formatDate(studyDate), describe()]);
    const analysisIds = overlay.visible
      ? (overlay.query.value ?? []).map(({ analysisId }) => analysisId)
      : [];
    const png = await pictureOf(area, caption);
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
  onkeydown={(event) => actOnKey(event, scene, drawing)}
  bind:this={area}
>
  {#if viewer.layout === 'planes'}
    {#key scene.slicing}{const slicing = untrack(() => scene.slicing)}<PlaneGrid {slicing} />{/key}
  {:else}
    <WholeBrain />
  {/if}
  {#if scene.legend}<ColourBar {...scene.legend} opacity={view.opacity} />{/if}
  <div class="state">
    {#if failed}
      <Message severity="error" text={failed.error}>
        <button onclick={() => failed.retry()}>Try again</button>
      </Message>
    {:else if template.isWanted && doc.sources.templateJob.running}
      <div class="waiting"><Progress job={doc.sources.templateJob} /></div>
    {:else if template.isAwaited || template.surfaces.busy}
      <span class="row hint" role="status"><LoaderCircle />Reading the atlas</span>
    {:else if base.shown && overlay.preview?.isWhole}
      <span class="row hint" role="status" data-whole><LoaderCircle />Saving the result</span>
    {:else if !base.shown || overlay.preview}
      <span class="row hint" role="status">
        <LoaderCircle />{base.shown ? 'Fitting the other slices' : 'Reading the scan'}
      </span>
    {:else if isOfOneResult && results.selected && doc.results.isOutdated(results.selected)}
      <span class="badge warning" data-label>Out of date</span>
    {:else if isOfOneResult && !results.followsSettings && !doc.results.job.running}
      <span class="badge">Fitted with other settings</span>
    {/if}
    {#if template.isWanted && template.isDoubtful}
      <span class="badge warning" data-label>The atlas fits this head doubtfully</span>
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
  /* A canvas that lies between pixels would be blended into colours that the bar does not have. */
  .area :global(canvas) {
    image-rendering: pixelated;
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
  .state {
    position: absolute;
    top: 2rem;
    left: 0.6rem;
    max-width: 28rem;
    border-radius: var(--radius);
    background: #000;
  }
  .waiting {
    width: 24rem;
    padding: 0.5rem 0.7rem;
  }
</style>

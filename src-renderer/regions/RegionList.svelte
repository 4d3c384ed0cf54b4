<script lang="ts">
  import Ellipsis from '@lucide/svelte/icons/ellipsis';
  import Eye from '@lucide/svelte/icons/eye';
  import EyeOff from '@lucide/svelte/icons/eye-off';
  import Plus from '@lucide/svelte/icons/plus';
  import type { Grant } from '#shared/contract/ipc/call';
  import { isRegistered } from '#shared/contract/ipc/registration';
  import { voxelVolumeMl } from '#shared/imaging/grid';
  import { countVoxels } from '#shared/imaging/voxel-set';
  import type { Nudging } from '../document/region-sources.svelte';
  import { exportOutlines, exportRegions } from '../export/commands';
  import { call } from '../ipc';
  import { navigation } from '../navigation.svelte';
  import { chooseThen, dropZone } from '../ui/drop';
  import { formatScanDate } from '../ui/format';
  import IconButton from '../ui/IconButton.svelte';
  import Menu from '../ui/Menu.svelte';
  import { notifySaved } from '../ui/notices.svelte';
  import { oneStop } from '../ui/one-stop';
  import Progress from '../ui/Progress.svelte';
  import Verdict from '../ui/Verdict.svelte';
  import { useDocument, useDrawing, useScan, useScene } from '../workspace/context';
  import NudgeFields from './NudgeFields.svelte';
  import RegionDetails from './RegionDetails.svelte';

  /** A longer list gets a search field. */
  const FEW = 24;

  const doc = useDocument();
  const { grid, regions, sources } = doc;
  const scan = useScan();
  const { selection, outlines } = scan;
  const { viewer } = useScene();
  const drawing = useDrawing();
  const { job } = sources;

  function formatVolume(ml: number): string {
    if (ml < 1) return `${ml.toFixed(2)} mL`;
    return `${ml.toFixed(ml < 100 ? 1 : 0)} mL`;
  }

  let search = $state('');
  const listed = $derived(
    regions.list.filter(
      ({ name }) => regions.list.length <= FEW || name.toLowerCase().includes(search.toLowerCase()),
    ),
  );
  const allShown = $derived(regions.list.every(({ hidden }) => !hidden));

  type How = Parameters<typeof sources.importLabels>[1];
  const importLabels = (grants: Grant[], how?: How) =>
    sources.importLabels(grants.find(({ name }) => !/\.(tsv|json)$/i.test(name)) ?? grants[0], how);
  const chooseLabels = (how?: How) =>
    chooseThen('image', 'Choose a label image or a DICOM segmentation', (grants) =>
      importLabels(grants, how),
    );

  const fromAnatomies = $derived(
    scan.base.anatomies.map(({ id, description }) => ({
      label: `Import labels that lie over ${description}…`,
      disabled: !isRegistered(doc.alignmentOf(id)),
      run: () => chooseLabels({ anatomyId: id }),
    })),
  );
  const fromOtherScans = $derived(
    (navigation.library ?? [])
      .filter(
        ({ id, kind, patientKey }) =>
          kind === 'dynamic' && patientKey === doc.series.patientKey && id !== doc.id,
      )
      .map((other) => ({
        label: `Carry over from ${other.description} ${formatScanDate(other)}`.trim(),
        disabled: sources.busy,
        run: () => sources.carryFrom(other.id),
      })),
  );

  /** A batch is known by its first region. */
  let nudgedId = $state<string | null>(null);
  let fromStart = $state.raw<Nudging | undefined>();
  const nudging = $derived.by(() => {
    const batch = sources.nudgeable.find(({ regionIds }) => regionIds[0] === nudgedId);
    return batch ? sources.nudgingOf(batch) : fromStart;
  });

  async function nudgeFailed() {
    fromStart = await sources.nudgingFromStart(sources.failed!);
  }

  function stopNudging() {
    nudgedId = null;
    fromStart = undefined;
  }

  const nudges = $derived(
    sources.nudgeable.map(({ source, group, regionIds }) => ({
      label:
        source === 'scan' ? 'Nudge the carried regions…' : `Nudge the atlas${group ? `’s ${group}` : ''}…`,
      disabled: sources.busy,
      run: () => (nudgedId = regionIds[0]),
    })),
  );

  const saveLabels = async (analysisId?: string) =>
    notifySaved(await call('regions.saveFile', { seriesId: doc.id, analysisId }));

  /** Beside a result with fitted outlines, each command says which outlines it takes. */
  const exports = $derived.by(() => {
    const { result } = outlines;
    const disabled = !regions.list.length;
    const asLaid = result ? 'the regions as laid, ' : '';
    const ofList = [
      { label: `Save ${asLaid}as NIfTI labels…`, disabled, run: () => saveLabels() },
      { label: `Export ${asLaid}as DICOM SEG…`, disabled, run: () => exportRegions(doc) },
    ];
    if (!result) return ofList;
    const fitted = `the outlines of result #${result.number}`;
    return [
      { label: `Save ${fitted} as NIfTI labels…`, run: () => saveLabels(result.id) },
      { label: `Export ${fitted} as DICOM SEG…`, run: () => exportOutlines(doc, result) },
      ...ofList,
    ];
  });
</script>

<section aria-label="Regions" {@attach dropZone(importLabels)}>
  <header class="row">
    <h3 class="grow">Regions</h3>
    {#if outlines.result && outlines.areInList}
      <span
        class="badge accent"
        role="note"
        aria-label="Outlines"
        title="The partial-volume correction fitted the atlas’s outlines to the scan, and this result’s values are of those. The drawing tools show and change them as they were laid."
      >
        {viewer.isDrawing ? 'As laid' : `As fitted for #${outlines.result.number}`}
      </span>
    {/if}
    {#if regions.list.length}
      <IconButton
        icon={allShown ? Eye : EyeOff}
        label={allShown ? 'Hide every region' : 'Show every region'}
        onclick={() => selection.hide(regions.list, allShown)}
      />
    {/if}
    <IconButton icon={Plus} label="New region" keys="N" onclick={() => drawing.startRegion()} />
    <Menu
      label="More for regions"
      icon={Ellipsis}
      iconOnly
      items={[
        { label: 'Regions from the atlas', disabled: sources.busy, run: () => sources.addAtlas() },
        ...fromOtherScans,
        ...nudges,
        'separator',
        { label: 'Import labels…', run: () => chooseLabels() },
        ...fromAnatomies,
        {
          label: 'Import labels without checking their fit…',
          run: () => chooseLabels({ isVouchedFor: true }),
        },
        'separator',
        ...exports,
      ]}
    />
  </header>
  {#if job.running || job.error}<div class="inset"><Progress {job} /></div>{/if}
  {#if sources.registrations.length || sources.failed || nudging}
    <div class="inset stack">
      {#each sources.registrations as record, at (at)}<Verdict {record} />{/each}
      {#if sources.anatomiesAhead.length && !doc.anatomyJob.running}
        <button disabled={sources.busy} onclick={() => sources.catchUp()}>Follow the new registration</button>
      {/if}
      {#if nudging}
        <NudgeFields {nudging} onclose={stopNudging} />
      {:else if sources.failed}
        <button disabled={sources.busy} onclick={nudgeFailed}>Nudge and try again…</button>
      {/if}
    </div>
  {/if}
  {#if regions.list.length > FEW}
    <div class="inset">
      <input type="search" aria-label="Find a region" placeholder="Find a region" bind:value={search} />
    </div>
  {/if}

  {#if regions.list.length}
    <ul {@attach oneStop}>
      {#each listed as region (region.id)}
        {const active = $derived(region.id === selection.active?.id)}
        {const voxels = $derived(outlines.voxelsOf((active && selection.active) || region))}
        <li class={['row', { active, hidden: region.hidden }]}>
          <button
            class="bare covering"
            aria-current={active}
            title={region.name}
            onclick={() => scan.goToRegion(region)}
          >
            <span class="swatch" style:--colour={region.colour}></span>
            <span class="grow clip">{region.name}</span>
          </button>
          {#if regions.roles.reference.includes(region.id)}<span class="badge accent">Ref</span>{/if}
          {#if regions.roles.highBinding.includes(region.id)}<span class="badge warning">High</span>{/if}
          <span class="volume hint number">
            {formatVolume(countVoxels(voxels) * voxelVolumeMl(grid))}
          </span>
          <IconButton
            icon={region.hidden ? EyeOff : Eye}
            label="{region.hidden ? 'Show' : 'Hide'} {region.name}"
            onclick={() => selection.hide([region], !region.hidden)}
          />
        </li>
      {/each}
    </ul>
  {:else}
    <div class="empty">
      <p>Let the atlas name the regions, draw your own, or bring labels from a segmentation.</p>
      <button disabled={sources.busy} onclick={() => sources.addAtlas()}>Regions from the atlas</button>
      <button onclick={() => drawing.startRegion()}>Draw a region</button>
      <button onclick={() => chooseLabels()}>Import labels…</button>
    </div>
  {/if}
  {#if selection.active}<RegionDetails region={selection.active} />{/if}
</section>

<style>
  section {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 12rem;
  }
  header {
    flex: none;
    gap: 0;
    height: calc(2.65rem + 1px);
    padding: 0 0.3rem 0 0.8rem;
    border-bottom: 1px solid var(--line);
  }
  .inset {
    padding: 0.4rem 0.5rem;
  }
  ul {
    flex: 1;
    overflow: auto;
  }
  li {
    --control: 1.9rem;
    position: relative;
    height: var(--control);
    padding: 0 0.5rem 0 0.8rem;
  }
  li:hover {
    background: var(--raised);
  }
  li.active {
    background: var(--accent-wash);
  }
  li .bare {
    align-self: stretch;
  }
  /* The eye takes the volume's place under the mouse, which leaves more room for the name. */
  li > :global(.icon) {
    position: absolute;
    right: 0.2rem;
    opacity: 0;
  }
  li:is(:hover, :has(> :global(.icon:focus-visible))) > :global(.icon) {
    opacity: 1;
  }
  li:is(:hover, :has(> :global(.icon:focus-visible))) .volume {
    visibility: hidden;
  }
  .swatch {
    flex: none;
    width: 0.7rem;
    height: 0.7rem;
    border: 1px solid var(--colour);
    border-radius: 50%;
    background: var(--colour);
  }
  .hidden .swatch {
    background: none;
  }
</style>

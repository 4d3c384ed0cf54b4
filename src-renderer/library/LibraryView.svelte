<script lang="ts">
  import FileInput from '@lucide/svelte/icons/file-input';
  import FolderInput from '@lucide/svelte/icons/folder-input';
  import Server from '@lucide/svelte/icons/server';
  import Trash from '@lucide/svelte/icons/trash-2';
  import X from '@lucide/svelte/icons/x';
  import type { SeriesSummary } from '#shared/contract/ipc/records';
  import logo from '../../resources/icon.svg';
  import CompareDialog from '../comparison/CompareDialog.svelte';
  import GroupDialog from '../comparison/GroupDialog.svelte';
  import { importFiles, importFolder } from '../import/commands';
  import BuildNormalsDialog from '../normals/BuildNormalsDialog.svelte';
  import { PACS_COMMANDS } from '../pacs/commands.svelte';
  import InboxButton from '../pacs/InboxButton.svelte';
  import QueueButton from '../pacs/QueueButton.svelte';
  import { dialogs } from '../ui/dialogs.svelte';
  import { formatDate, methodName } from '../ui/format';
  import ApplyDialog from './ApplyDialog.svelte';
  import BinButton from './BinButton.svelte';
  import DeleteDialog from './DeleteDialog.svelte';
  import PatientCard from './PatientCard.svelte';
  import Welcome from './Welcome.svelte';

  let { all }: { all: SeriesSummary[] } = $props();

  const COMPARISONS = [
    { label: 'Compare…', dialog: CompareDialog },
    { label: 'Group…', dialog: GroupDialog },
  ];

  let list = $state<HTMLElement>();
  let search = $state('');
  let tickedIds = $state<string[]>([]);

  const folded = (text: string) => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();

  function matches({
    patient,
    studyDate,
    studyDescription,
    description,
    tracer,
    modality,
    methodIds,
  }: SeriesSummary) {
    const text = [
      patient.name,
      patient.id,
      studyDate,
      formatDate(studyDate),
      studyDescription,
      description,
      tracer,
      modality,
      methodIds.map(methodName),
    ];
    return folded(search)
      .split(/[\s,]+/)
      .every((word) => folded(text.join(' ')).includes(word));
  }

  const found = $derived(all.filter(matches));
  const patients = $derived(Map.groupBy(found, ({ patientKey }) => patientKey));
  const ticked = $derived(found.filter(({ id }) => tickedIds.includes(id)));
  const fittable = $derived(ticked.filter(({ kind }) => kind === 'dynamic'));
  const areFitted = $derived(fittable.length > 1 && fittable.every(({ resultCount }) => resultCount > 0));

  // A tick that the search hides is dropped, so that it does not come back unnoticed.
  $effect(() => {
    if (ticked.length < tickedIds.length) tickedIds = ticked.map(({ id }) => id);
  });

  function isInView({ id }: SeriesSummary): boolean {
    const shown = list!.getBoundingClientRect();
    const row = list!.querySelector(`[data-series="${id}"]`)!.getBoundingClientRect();
    const middle = (row.top + row.bottom) / 2;
    return middle > shown.top && middle < shown.bottom;
  }

  const remove = (series: SeriesSummary[], outOfView: SeriesSummary[] = []) =>
    dialogs.open(DeleteDialog, { series, outOfView });

  const removeTicked = () =>
    remove(
      ticked.filter(isInView),
      ticked.filter((series) => !isInView(series)),
    );

  function applyProtocol() {
    dialogs.open(ApplyDialog, { series: fittable });
    tickedIds = [];
  }
</script>

{#if all.length}
  <header class="row">
    <img src={logo} alt="" />
    <h1>Library</h1>
    <input
      type="search"
      aria-label="Search the library"
      placeholder="Search by name, ID, date or tracer"
      bind:value={search}
    />
    <span class="grow"></span>
    {#if ticked.length}
      <button class="quiet" title="Clear the selection" onclick={() => (tickedIds = [])}>
        {ticked.length} selected<X />
      </button>
      <button disabled={!fittable.length} onclick={applyProtocol}> Apply a protocol… </button>
      {#each COMPARISONS as { label, dialog } (label)}
        <button
          disabled={!areFitted}
          title={areFitted ? undefined : 'Tick two or more scans, each of which has been fitted'}
          onclick={() => dialogs.open(dialog, { series: fittable })}
        >
          {label}
        </button>
      {/each}
      <button
        disabled={!fittable.length}
        onclick={() => dialogs.open(BuildNormalsDialog, { series: fittable })}
      >
        Normal database…
      </button>
      <button onclick={removeTicked}><Trash />Delete…</button>
    {:else}
      <BinButton />
      <InboxButton />
      <QueueButton />
      <button onclick={PACS_COMMANDS.retrieve}><Server />From PACS</button>
      <button onclick={importFiles}><FileInput />Import a file</button>
      <button class="primary" onclick={importFolder}><FolderInput />Import a folder</button>
    {/if}
  </header>
  <div class="patients" bind:this={list}>
    {#each patients as [key, series] (key)}
      <PatientCard {series} bind:tickedIds ondelete={(one) => remove([one])} />
    {:else}
      <p class="empty">Nothing in the library matches “{search}”.</p>
    {/each}
  </div>
{:else}
  <Welcome />
{/if}

<style>
  header {
    flex: none;
    height: 3.4rem;
    padding: 0 0.8rem;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
    white-space: nowrap;
  }
  img {
    width: 2.3rem;
  }
  header input[type='search'] {
    width: 22rem;
    margin-left: 1.2rem;
  }
  .patients {
    display: flex;
    flex: 1;
    flex-direction: column;
    gap: 0.9rem;
    padding: 1.2rem max(1.2rem, 50% - 42rem);
    overflow: auto;
  }
</style>

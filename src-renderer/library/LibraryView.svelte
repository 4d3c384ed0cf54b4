<script lang="ts">
  import FileInput from '@lucide/svelte/icons/file-input';
  import FolderInput from '@lucide/svelte/icons/folder-input';
  import Server from '@lucide/svelte/icons/server';
  import Trash from '@lucide/svelte/icons/trash-2';
  import type { SeriesSummary } from '#shared/contract/ipc/records';
  import { listed } from '#shared/format';
  import logo from '../../resources/icon.svg';
  import { importFiles, importFolder } from '../import/commands';
  import { call } from '../ipc';
  import { navigation } from '../navigation.svelte';
  import { PACS_COMMANDS } from '../pacs/commands.svelte';
  import QueueButton from '../pacs/QueueButton.svelte';
  import { dialogs } from '../ui/dialogs.svelte';
  import { formatDate, methodName, patientName } from '../ui/format';
  import { confirm } from '../ui/notices.svelte';
  import ApplyDialog from './ApplyDialog.svelte';
  import PatientCard from './PatientCard.svelte';
  import Welcome from './Welcome.svelte';

  let { all }: { all: SeriesSummary[] } = $props();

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
  // What the search hides is never acted on.
  const ticked = $derived(found.filter(({ id }) => tickedIds.includes(id)));
  const fittable = $derived(ticked.filter(({ kind }) => kind === 'dynamic'));

  async function remove(series: SeriesSummary[]) {
    const names = listed(
      series.map(({ patient, description }) => `${description} of ${patientName(patient)}`),
      5,
    );
    const text = `This removes ${names} from the library, with all regions and results, and cannot be undone. The files that you imported from are not touched.`;
    if (
      !(await confirm(
        series.length > 1 ? `Delete ${series.length} series?` : 'Delete this series?',
        text,
        'Delete',
      ))
    )
      return;
    await call('library.delete', { seriesIds: series.map(({ id }) => id) }).finally(() =>
      navigation.refresh(),
    );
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
      <span class="muted">{ticked.length} selected</span>
      <button disabled={!fittable.length} onclick={() => dialogs.open(ApplyDialog, { series: fittable })}>
        Apply a protocol…
      </button>
      <button onclick={() => remove(ticked)}><Trash />Delete…</button>
    {/if}
    <QueueButton />
    <button onclick={PACS_COMMANDS.retrieve}><Server />From PACS</button>
    <button onclick={importFiles}><FileInput />Import a file</button>
    <button class="primary" onclick={importFolder}><FolderInput />Import a folder</button>
  </header>
  <div class="patients">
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

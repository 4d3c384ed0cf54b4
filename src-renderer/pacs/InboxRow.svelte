<script lang="ts">
  import Trash from '@lucide/svelte/icons/trash-2';
  import type { InboxStudy } from '#shared/contract/ipc/pacs';
  import { counted } from '#shared/text/format';
  import { showImport } from '../import/commands';
  import { call } from '../ipc';
  import { formatDate, formatMoment, patientName } from '../ui/format';
  import IconButton from '../ui/IconButton.svelte';
  import { confirm } from '../ui/notices.svelte';
  import { inbox, isImported } from './inbox.svelte';

  let { study, onimport }: { study: InboxStudy; onimport: () => void } = $props();

  const isArriving = $derived(inbox.isArriving(study));
  const name = $derived(patientName(study.patient));

  async function importStudy() {
    const grant = await call('inbox.open', { studyUid: study.uid });
    onimport();
    showImport([grant]);
  }

  async function remove() {
    const { uid: studyUid, patient, date, series, importedUids } = study;
    const lostCount = series.filter(({ uid }) => !importedUids.includes(uid)).length;
    const fate = lostCount
      ? `${lostCount} of its ${series.length} series would have to be sent again.`
      : 'The library keeps what was imported.';
    const text = `The files of ${name} (ID ${patient.id}), scanned on ${formatDate(date)}, are deleted for good. ${fate}`;
    if (!(await confirm('Remove this study?', text, 'Remove'))) return;
    await call('inbox.discard', { studyUid });
    await inbox.refresh();
  }
</script>

<li class="stack" aria-label={name}>
  <div class="row">
    <div class="grow lines">
      <span class="clip"><b><bdi>{name}</bdi></b> <span class="muted">{study.patient.id}</span></span>
      <span class="clip hint">{[formatDate(study.date), study.description].filter(Boolean).join(' · ')}</span>
    </div>
    {#if isArriving}
      <span class="badge accent">Arriving</span>
    {:else}
      <span class="hint number">Received {formatMoment(new Date(study.receivedAtMs).toISOString())}</span>
    {/if}
    <button class={{ primary: !isImported(study) }} disabled={isArriving} onclick={importStudy}>
      Import…
    </button>
    <IconButton icon={Trash} label="Remove the study" disabled={isArriving} onclick={remove} />
  </div>
  {#each study.series as { uid, modality, number, description, instanceCount } (uid)}
    <div class="row">
      <span class={['badge', { accent: modality === 'PT' }]}>{modality}</span>
      <span class="clip">{description || 'No description'}</span>
      <span class="grow hint number">Series {number}, {counted(instanceCount ?? 0, 'image')}</span>
      {#if study.importedUids.includes(uid)}<span class="badge good">In the library</span>{/if}
    </div>
  {/each}
</li>

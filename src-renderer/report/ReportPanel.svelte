<script lang="ts">
  import Camera from '@lucide/svelte/icons/camera';
  import FileDown from '@lucide/svelte/icons/file-down';
  import History from '@lucide/svelte/icons/history';
  import { outdatedNote } from '#shared/contract/ipc/outdated';
  import { formatMoment, personName } from '#shared/text/people';
  import { call } from '../ipc';
  import { dialogs } from '../ui/dialogs.svelte';
  import IconButton from '../ui/IconButton.svelte';
  import Message from '../ui/Message.svelte';
  import { useDocument, useScan } from '../workspace/context';
  import { fileReport, saveSigned, signOff } from './commands';
  import HistoryDialog from './HistoryDialog.svelte';
  import ImpressionField from './ImpressionField.svelte';
  import KeyImageList from './KeyImageList.svelte';
  import { KeyImages } from './key-images.svelte';

  let { addKeyImage }: { addKeyImage: () => unknown } = $props();

  const scan = useScan();
  const doc = useDocument();
  const { reading } = doc;
  const keyImages = new KeyImages(scan);

  const result = $derived(scan.results.selected);
  const standing = $derived(reading.standing);
  const signedResult = $derived(doc.results.list.find(({ id }) => id === standing?.analysisId));
  const isOutdated = $derived(!!signedResult && !!outdatedNote(signedResult, doc));

  /** The report that the reader has asked to amend. */
  let amendedId = $state<string>();
  const isAsSigned = $derived(
    result?.id === standing?.analysisId &&
      reading.impression.trim() === standing?.impression &&
      (keyImages.list?.map(({ id }) => id) ?? standing.keyImageIds).join() === standing.keyImageIds.join(),
  );
  const isDrafting = $derived(!standing || !isAsSigned || amendedId === standing.id);
</script>

{#if standing}
  <section class="stack" aria-label="Signed report">
    <div class="row">
      <h3 class="grow">Signed report, version {standing.version}</h3>
      {#if standing.sentAt}
        <span class="badge good" title="Stored by the archive on {formatMoment(standing.sentAt)}">Sent</span>
      {:else}<span class="badge">Not sent</span>{/if}
    </div>
    <p><b>{standing.title}</b></p>
    <p class="hint">
      Result #{standing.resultNumber}, signed by <bdi>{personName(standing.reader)}</bdi> on
      {formatMoment(standing.signedAt)}
    </p>
    {#if isOutdated}
      <Message
        severity="warning"
        text="The signed result is out of date. Its report stays as it was signed."
      />
    {/if}
    {#if !isDrafting}
      <p class="impression">{standing.impression}</p>
      {#if keyImages.list?.length}<KeyImageList images={keyImages.list} />{/if}
    {/if}
    <div class="actions">
      <button class={{ primary: !standing.sentAt && !isDrafting }} onclick={() => fileReport(scan)}>
        Send to PACS…
      </button>
      <button onclick={() => saveSigned(standing, 'pdf')}>Save PDF…</button>
      {#if !isDrafting}<button onclick={() => (amendedId = standing.id)}>Amend</button>{/if}
    </div>
  </section>
{/if}

{#if isDrafting}
  <section class="stack" aria-label="Draft">
    <h3>{standing ? `Draft of version ${standing.version + 1}` : 'Impression'}</h3>
    <ImpressionField {reading} />
    <div class="row">
      <h3 class="grow">Key images</h3>
      <button title="Add what is on screen (I)" disabled={!result} onclick={addKeyImage}>
        <Camera />Add this view
      </button>
    </div>
    {#if result && keyImages.list?.length}
      <KeyImageList
        images={keyImages.list}
        remove={(keyImageId) => call('reading.removeKeyImage', { analysisId: result.id, keyImageId })}
      />
    {:else}
      <p class="hint">
        {result
          ? `None for result #${result.number}. Each is the view as it is on screen, with its colour scale.`
          : 'Fit the scan first.'}
      </p>
    {/if}
    <button class="primary" disabled={!result || doc.results.job.running} onclick={() => signOff(scan)}>
      Sign off…
    </button>
  </section>
{/if}

<section class="stack" aria-label="Record">
  {#each reading.signed.slice(1) as report (report.id)}
    <div class="row">
      <p class="grow hint">
        Version {report.version}, superseded<br /><bdi>{personName(report.reader)}</bdi>, {formatMoment(
          report.signedAt,
        )}
      </p>
      <IconButton
        icon={FileDown}
        label="Save version {report.version} as PDF…"
        onclick={() => saveSigned(report, 'pdf')}
      />
    </div>
  {/each}
  <button onclick={() => dialogs.open(HistoryDialog, { series: doc.series })}>
    <History />History of this study…
  </button>
</section>

<style>
  section {
    padding: 0.8rem;
    border-bottom: 1px solid var(--line);
    overflow-wrap: anywhere;
  }
  .actions {
    display: flex;
    flex-wrap: wrap;
    gap: 0.5rem;
  }
  .actions button {
    flex: 1 0 40%;
  }
  b {
    font-weight: 600;
  }
  .impression {
    padding-left: 0.6rem;
    border-left: 2px solid var(--accent);
    white-space: pre-wrap;
    user-select: text;
  }
</style>

<script lang="ts">
  import { filedUnderOther, type Candidate } from '#shared/contract/ipc/import';
  import { formatMoment, patientName } from '../ui/format';
  import Message from '../ui/Message.svelte';
  import { inWords } from '../ui/remedy-controls';
  import AcquisitionReview from './AcquisitionReview.svelte';
  import ExtraFiles from './ExtraFiles.svelte';
  import Joining from './Joining.svelte';
  import SecondRun from './SecondRun.svelte';
  import type { SeriesImport } from './series-import.svelte';
  import SeriesFacts from './SeriesFacts.svelte';

  interface Props {
    importing: SeriesImport;
    chosen: Candidate;
    /** Whether no list or title names the series. */
    isAlone: boolean;
  }
  let { importing, chosen, isAlone }: Props = $props();

  const { inspection, bulk, kind, beside, joins, foreign, misfiled, known, anatomies, laterRuns } =
    $derived(importing);
</script>

{#if foreign}<Message
    severity="error"
    text="This series belongs to another patient, so it cannot join this scan."
  />{/if}
{#if misfiled && chosen.patient}
  <Message severity="warning" text={filedUnderOther(chosen.patient, misfiled.patient)} />
{/if}
{#if known}
  <Message
    severity="note"
    text="This series is already in the library, imported on {formatMoment(
      known.importedAt,
    )} for {patientName(known.patient)}."
  />
{/if}
{#each chosen.problems as problem, at (at)}
  <Message severity={problem.severity} text={inWords(problem)} />
{/each}
{#if inspection}
  {#if isAlone}<p class="clip" title={chosen.description}>
      <b>{chosen.description}</b>
    </p>{/if}
  <SeriesFacts
    header={inspection.header}
    joins={joins?.patient}
    asksIdentity={!beside}
    bind:typed={importing.typed}
  />
  {const { isIdentityShared, maySeparate } = $derived(chosen.owner)}
  {#if !beside && !known && (joins || isIdentityShared || (maySeparate && !bulk))}
    <div class="row">
      <Joining {joins} onseparate={maySeparate && !bulk ? () => importing.separate(chosen) : undefined} />
      {#if isIdentityShared && !joins}
        <p class="hint">Filed as a new patient, since others may have this name and ID.</p>
      {/if}
    </div>
  {/if}
  {#if kind === 'dynamic'}
    <AcquisitionReview header={inspection.header} bind:corrections={importing.corrections} />
  {:else if !beside}
    <Message
      severity="note"
      text="This is taken as anatomy, which can be shown beneath the maps of the same patient."
    >
      {#if !chosen.modality}<button onclick={() => (importing.isStatedPet = true)}>
          It is a PET scan
        </button>{/if}
    </Message>
  {/if}
  {#if laterRuns.length}
    <SecondRun runs={laterRuns} onjoin={(second, stated) => importing.join(chosen, second, stated)} />
  {/if}
  {#if kind === 'dynamic'}
    <ExtraFiles
      {anatomies}
      companions={inspection.companions}
      bind:anatomyIds={importing.anatomyIds}
      bind:companionTokens={importing.companionTokens}
    />
  {/if}
{/if}

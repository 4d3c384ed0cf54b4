<script lang="ts">
  import { untrack } from 'svelte';
  import type { Corrections } from '#shared/contract/acquisition';
  import type { Grant } from '#shared/contract/ipc/call';
  import { namesOtherPatient, type Candidate, type Inspection } from '#shared/contract/ipc/import';
  import type { SeriesSummary } from '#shared/contract/ipc/records';
  import { counted, listed } from '#shared/format';
  import { call } from '../ipc';
  import { navigation } from '../navigation.svelte';
  import Dialog from '../ui/Dialog.svelte';
  import { formatMoment, patientName } from '../ui/format';
  import { Job } from '../ui/job.svelte';
  import Menu from '../ui/Menu.svelte';
  import Message from '../ui/Message.svelte';
  import Progress from '../ui/Progress.svelte';
  import AcquisitionReview, { isUsable } from './AcquisitionReview.svelte';
  import CandidateList, { isReadable, kindOf } from './CandidateList.svelte';
  import SeriesFacts from './SeriesFacts.svelte';

  interface Props {
    grants: Grant[];
    /** The open series, when anatomy is being added to it. */
    beside: SeriesSummary | null;
    onclose: () => void;
  }
  let { grants, beside, onclose }: Props = $props();

  const job = new Job();
  let candidates = $state.raw<Candidate[] | null>(null);
  let unreadableCount = $state(0);
  let chosen = $state.raw<Candidate | null>(null);
  let inspection = $state.raw<Inspection | null>(null);
  let corrections = $state.raw<Corrections>({});
  let typed = $state({ name: '', id: '' });
  let companionIds = $state<string[]>([]);

  const kind = $derived(chosen && !beside ? kindOf(chosen) : 'anatomy');
  const foreign = $derived(!!beside && !!chosen && namesOtherPatient(chosen.patient, beside.patient));
  const known = $derived(
    inspection?.known.find(({ patientKey }) => !beside || patientKey === beside.patientKey),
  );
  const ready = $derived(
    !!inspection && !foreign && (kind === 'anatomy' || isUsable(inspection.header, corrections)),
  );
  /** They have the same identity, or like the chosen one none: then only the user can say that they are one person's. */
  const related = $derived(
    (candidates ?? []).filter(
      (other) =>
        kind === 'dynamic' &&
        other !== chosen &&
        isReadable(other) &&
        JSON.stringify(other.patient) === JSON.stringify(chosen?.patient),
    ),
  );
  const companions = $derived(related.filter((other) => kindOf(other) === 'anatomy'));
  const laterRuns = $derived(
    related.filter((other) => kindOf(other) === 'dynamic' && String(other.size) === String(chosen?.size)),
  );

  async function scan() {
    const tokens = grants.map(({ token }) => token);
    const found = await job.run('Looking for series', (options) => call('import.scan', { tokens }, options));
    if (!found) return job.error || onclose();
    ({ candidates, unreadableCount } = found);
    const likely = candidates.filter((candidate) => (kindOf(candidate) === 'dynamic') === !beside);
    if (candidates.length === 1 || likely.length === 1) await choose(likely[0] ?? candidates[0]);
  }

  async function choose(candidate: Candidate) {
    [chosen, inspection, corrections, companionIds] = [candidate, null, {}, []];
    typed = { name: '', id: '' };
    job.cancel();
    if (!isReadable(candidate)) return;
    const read = await job.run('Reading the series', (options) =>
      call('import.inspect', { candidateId: candidate.id }, options),
    );
    if (read) [inspection, typed.name] = [read, read.header.name];
  }

  async function join(first: Candidate, second: Candidate) {
    const [given, identity] = [corrections, { ...typed }];
    const id = await call('import.join', { firstId: first.id, secondId: second.id, corrections: given });
    const joined = {
      ...first,
      id,
      description: `${first.description} + ${second.description}`,
      frameCount: first.frameCount + second.frameCount,
    };
    candidates = candidates!.toSpliced(candidates!.indexOf(first), 0, joined);
    await choose(joined);
    if (chosen === joined) [corrections, typed] = [given, identity];
  }

  async function finish(seriesId: string) {
    const dynamic = kind === 'dynamic';
    onclose();
    await (dynamic ? navigation.open(seriesId) : navigation.refresh());
  }

  async function accept() {
    const patient = { name: typed.name.trim(), id: typed.id.trim() };
    const seriesId = await job.run('Importing', async (options) => {
      const main = {
        candidateId: chosen!.id,
        kind,
        patient,
        corrections,
        besideId: beside?.id ?? null,
      } as const;
      const besideId = await call('import.accept', main, options);
      void navigation.refresh();
      for (const candidateId of companionIds) {
        await call('import.inspect', { candidateId }, options);
        await call(
          'import.accept',
          { candidateId, kind: 'anatomy', patient, corrections: {}, besideId },
          options,
        );
      }
      return besideId;
    });
    if (seriesId) await finish(seriesId);
  }

  $effect(() => {
    void untrack(scan);
    return () => job.cancel();
  });
</script>

<Dialog
  title={beside ? `Add anatomy for ${patientName(beside.patient)}` : 'Import'}
  widthRem={candidates?.length ? (candidates.length > 1 ? 76 : 56) : 34}
  {onclose}
>
  {#if candidates?.length}
    <div class="columns" inert={job.running && !!inspection}>
      {#if candidates.length > 1}<CandidateList {candidates} {chosen} onchoose={choose} />{/if}
      <div class="review stack grow">
        {#if !chosen}
          <p class="empty">Choose the series to import.</p>
        {:else}
          {#if foreign}<Message
              severity="error"
              text="This series belongs to another patient, so it cannot join this study."
            />{/if}
          {#if known}
            <Message
              severity="note"
              text="This series is already in the library, imported on {formatMoment(
                known.importedAt,
              )} for {patientName(known.patient)}."
            />
          {/if}
          {#each chosen.problems as { severity, message } (message)}<Message
              {severity}
              text={message}
            />{/each}
          {#if inspection}
            <SeriesFacts header={inspection.header} asksIdentity={!beside} bind:typed />
            {#if kind === 'dynamic'}
              <AcquisitionReview header={inspection.header} bind:corrections />
            {:else if !beside}
              <Message
                severity="note"
                text="This is not a dynamic PET, so it cannot be fitted. It can be shown beneath the maps of the same patient."
              />
            {/if}
            {#if laterRuns.length}
              <div class="row">
                <Menu
                  label="Join a second run"
                  items={laterRuns.map((second) => ({
                    label: second.description,
                    run: () => join(chosen!, second),
                  }))}
                />
                <span class="hint">For a scan that went on after a break.</span>
              </div>
            {/if}
            {#if companions.length}
              <h3>Also import as this patient’s anatomy</h3>
              <div class="companions">
                {#each companions as { id, description } (id)}
                  <label class="row">
                    <input type="checkbox" value={id} bind:group={companionIds} /><span class="clip">
                      {description}
                    </span>
                  </label>
                {/each}
              </div>
            {/if}
          {/if}
        {/if}
      </div>
    </div>
  {:else if candidates}
    <Message
      severity="error"
      text="No DICOM, NIfTI or ECAT image was found in {listed(grants.map(({ name }) => name))}."
    />
  {/if}
  {#if unreadableCount}<Message
      severity="warning"
      text="{counted(unreadableCount, 'file')} could not be read: damaged, cut short or locked."
    />{/if}

  {#snippet footer()}
    <div class="grow"><Progress {job} /></div>
    {#if !job.running}
      <button onclick={onclose}>Cancel</button>
      {#if known}
        <button disabled={!ready} onclick={accept}>Import another copy</button>
        <button class="primary" onclick={() => finish(known.id)}>
          {kind === 'dynamic' ? 'Open it' : 'Use it'}
        </button>
      {:else if candidates?.length}
        <button class="primary" disabled={!ready} onclick={accept}>Import</button>
      {/if}
    {/if}
  {/snippet}
</Dialog>

<style>
  .columns {
    display: flex;
    gap: 1.2rem;
    min-height: 8rem;
  }
  .review {
    gap: 0.8rem;
    overflow: auto;
  }
  .companions {
    display: grid;
    grid-template-columns: 1fr 1fr;
    gap: 0.3rem 1.2rem;
  }
</style>

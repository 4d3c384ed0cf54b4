<script lang="ts">
  import type { NamedProtocol } from '#shared/contract/ipc/library';
  import type { SeriesSummary } from '#shared/contract/ipc/records';
  import { call } from '../ipc';
  import { navigation } from '../navigation.svelte';
  import { background } from '../ui/background.svelte';
  import Dialog from '../ui/Dialog.svelte';
  import { chooseThen } from '../ui/drop';
  import { formatScanDate, methodName, patientName, seriesTitle } from '../ui/format';
  import { Job } from '../ui/job.svelte';
  import { messageOf, reportError } from '../ui/notices.svelte';
  import Progress from '../ui/Progress.svelte';
  import { inWords } from '../ui/remedy-controls';

  let { series, onclose }: { series: SeriesSummary[]; onclose: () => void } = $props();

  const STATES = {
    fitted: { word: 'Fitted', tone: 'good' },
    partly: { word: 'Partly fitted', tone: 'warning' },
    failed: { word: 'Failed', tone: 'danger' },
  };

  const job = new Job();
  let protocols = $state.raw<NamedProtocol[]>([]);
  let chosen = $state.raw<NamedProtocol>();
  let outcomes = $state<Record<string, { state: keyof typeof STATES; text: string }>>({});

  void call('protocols.list', {}).then((saved) => {
    protocols = saved;
    chosen = saved[0];
  });
  let isClosed = false;
  $effect(() => () => {
    isClosed = true;
    void background.follow('Apply a protocol', job, 'Finished applying the protocol');
  });

  const readFile = () =>
    chooseThen('protocol', 'Choose a protocol', async ([{ token, name }]) => {
      chosen = { name, protocol: await call('protocols.readFile', { token }), preset: false };
      protocols = [...protocols, chosen];
    });

  async function apply({ protocol }: NamedProtocol) {
    outcomes = {};
    // The job may outlive the dialog, and its properties.
    const scans = series;
    await job.run('Starting', async ({ signal, onProgress }) => {
      for (const [done, scan] of scans.entries()) {
        const { id: seriesId, patient } = scan;
        const report = (stage: string, fraction: number) =>
          onProgress?.(`${patientName(patient)}: ${stage}`, (done + fraction) / scans.length);
        // One scan's failure does not stop the rest.
        try {
          const result = await call('analysis.apply', { seriesId, protocol }, { signal, onProgress: report });
          const failures = result.plan.problems.filter(({ code }) => code === 'method-failed');
          const fitted = result.protocol.methods.map(methodName).join(', ');
          const text = [fitted, ...failures.map(inWords)].join('. ');
          outcomes[seriesId] = { state: failures.length ? 'partly' : 'fitted', text };
          if (isClosed && failures.length) reportError(`${seriesTitle(scan)} was fitted only with ${text}`);
        } catch (error) {
          signal.throwIfAborted();
          outcomes[seriesId] = { state: 'failed', text: messageOf(error) };
          if (isClosed) reportError(`${seriesTitle(scan)} was not fitted. ${messageOf(error)}`);
        }
      }
    });
    await navigation.refresh();
  }
</script>

<Dialog title="Apply a protocol" widthRem={54} {onclose}>
  <div class="row">
    <select aria-label="Protocol" disabled={!protocols.length || job.running} bind:value={chosen}>
      {#each protocols as entry (entry)}<option value={entry}>{entry.name}</option>{:else}<option
          value={undefined}
        >
          No protocol has been saved yet
        </option>{/each}
    </select>
    <button disabled={job.running} onclick={readFile}>From a file…</button>
  </div>
  <p class="hint">
    Each scan is fitted with its own regions, blood and corrections. The protocol finds its reference region
    by name.
  </p>
  <table>
    <thead><tr><th>Patient</th><th>Series</th><th>Outcome</th></tr></thead>
    <tbody>
      {#each series as scan (scan.id)}
        {const { id, patient, description } = $derived(scan)}
        {const outcome = $derived(outcomes[id])}
        <tr>
          <td>{patientName(patient)} <span class="muted">{patient.id}</span></td>
          <td>{description} <span class="muted">{formatScanDate(scan)}</span></td>
          <td class="outcome">
            {#if outcome}
              <span class={['badge', STATES[outcome.state].tone]}>
                {STATES[outcome.state].word}
              </span>
              {outcome.text}
            {/if}
          </td>
        </tr>
      {/each}
    </tbody>
  </table>
  {#snippet footer()}
    <div class="grow"><Progress {job} /></div>
    {#if !job.running}
      <button onclick={onclose}>Done</button>
      <button class="primary" disabled={!chosen} onclick={() => chosen && apply(chosen)}>
        Fit {series.length === 1 ? 'the scan' : `${series.length} scans`}
      </button>
    {/if}
  {/snippet}
</Dialog>

<style>
  .row select {
    flex: 1;
  }
  .outcome {
    width: 50%;
  }
</style>

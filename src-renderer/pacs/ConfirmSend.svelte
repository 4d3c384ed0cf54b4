<script lang="ts">
  import Lock from '@lucide/svelte/icons/lock';
  import LockOpen from '@lucide/svelte/icons/lock-open';
  import { addressOf, isEncrypted, type Destination } from '#shared/contract/pacs';
  import type { Problem } from '#shared/contract/problem';
  import type { Patient } from '#shared/contract/scan';
  import Dialog from '../ui/Dialog.svelte';
  import { formatDate, patientName } from '../ui/format';
  import Warnings from '../ui/Warnings.svelte';

  interface Props {
    patient: Patient;
    /** Set where the series is de-identified. Empty where a code is made up. */
    pseudonym?: string | null;
    what: string;
    /** Of the result that is sent. */
    warnings?: Problem[];
    destination: Destination;
    onconfirm: () => unknown;
    onclose: () => void;
  }
  let { patient, pseudonym = null, what, warnings = [], destination, onconfirm, onclose }: Props = $props();

  function confirm() {
    void onconfirm();
    onclose();
  }
</script>

<Dialog title="Send to the archive?" widthRem={warnings.length ? 46 : 34} {onclose}>
  <dl>
    <dt>Patient</dt>
    <dd>
      <b><bdi>{patientName(patient)}</bdi></b>
      <span class="muted">
        ID <bdi>{patient.id}</bdi>{patient.birthDate && `, born ${formatDate(patient.birthDate)}`}
      </span>
      {#if pseudonym !== null}<span>
          Sent de-identified, as <bdi>{pseudonym || 'a made-up code'}</bdi>
        </span>{/if}
    </dd>
    <dt>Series</dt>
    <dd>{what}</dd>
    <dt>Archive</dt>
    <dd>
      <b><bdi>{destination.name}</bdi></b>
      <span class="muted">{addressOf(destination)}</span>
      <span class="row muted">
        {#if isEncrypted(destination)}<Lock />Encrypted{:else}<LockOpen />Not encrypted{/if}
      </span>
    </dd>
  </dl>
  <Warnings {warnings} />
  <p class="hint">Voxkin cannot take back what the archive has stored.</p>
  {#snippet footer()}
    <button onclick={onclose}>Cancel</button>
    <button class="primary" onclick={confirm}>Send</button>
  {/snippet}
</Dialog>

<style>
  dl {
    display: grid;
    grid-template-columns: 5rem minmax(0, 1fr);
    align-items: baseline;
    gap: 0.9rem;
  }
  dt {
    color: var(--muted);
  }
  dd {
    display: grid;
    gap: 0.1rem;
  }
  b {
    font-size: 1.15rem;
    font-weight: 600;
  }
</style>

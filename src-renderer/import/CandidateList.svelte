<script lang="ts">
  import type { Candidate } from '#shared/contract/ipc/import';
  import { formatDate, formatExtent, patientName, scanTitle } from '../ui/format';
  import { isReadable, kindOf } from './candidates';

  interface Props {
    candidates: Candidate[];
    chosen: Candidate | null;
    onchoose: (candidate: Candidate) => void;
  }
  let { candidates, chosen, onchoose }: Props = $props();

  const headingOf = ({ patient, studyDate }: Candidate) =>
    patient
      ? [
          patientName(patient),
          [patient.id && `ID ${patient.id}`, formatDate(studyDate)].filter(Boolean).join(' · '),
        ]
      : ['Files that name no patient', ''];
</script>

<div role="radiogroup" aria-label="Series">
  {#each candidates as candidate, at (candidate.id)}
    {const [name, details] = $derived(headingOf(candidate))}
    {#if !at || String(headingOf(candidate)) !== String(headingOf(candidates[at - 1]))}<p class="lines">
        <b>{name}</b><span class="hint">{details}</span>
      </p>{/if}
    <label class={['row', { chosen: candidate === chosen }]}>
      <input type="radio" name="series" checked={candidate === chosen} onchange={() => onchoose(candidate)} />
      <span class="grow lines">
        <span class="clip" title={candidate.description}>{candidate.description}</span>
        <span class="hint number">{formatExtent(candidate)}</span>
      </span>
      {#if !isReadable(candidate)}
        <span class="badge danger">Faulty</span>
      {:else if kindOf(candidate) === 'dynamic'}
        <span class="badge accent">{scanTitle(candidate)}</span>
      {:else if candidate.modality}
        <span class="badge">{candidate.modality}</span>
      {/if}
    </label>
  {/each}
</div>

<style>
  div {
    flex: none;
    width: 23rem;
    padding-right: 0.8rem;
    overflow: auto;
    border-right: 1px solid var(--line);
  }
  p {
    margin: 0.8rem 0 0.3rem;
  }
  b {
    font-weight: 600;
  }
  p:first-child {
    margin-top: 0;
  }
  label {
    padding: 0.35rem 0.5rem;
    border-radius: var(--radius);
  }
  label:hover {
    background: var(--raised);
  }
  label.chosen {
    background: var(--accent-wash);
  }
</style>

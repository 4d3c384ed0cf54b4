<script lang="ts">
  import type { Acquisition, Corrections } from '#shared/contract/acquisition';
  import { TRACER_CATALOGUE } from '#shared/acquisition/tracers/catalogue';
  import { rounded } from '#shared/text/format';
  import NumberInput from '../ui/NumberInput.svelte';

  interface Props {
    read: Acquisition;
    corrections: Corrections;
    correct: <Key extends keyof Corrections>(key: Key, value: Corrections[Key] | null | '') => void;
  }
  let { read, corrections, correct }: Props = $props();

  const FIELDS = [
    { key: 'doseMbq', label: 'Dose', unit: 'MBq', min: 0.1, max: 5000 },
    { key: 'weightKg', label: 'Weight', unit: 'kg', min: 0.005, max: 400 },
    { key: 'ageYears', label: 'Age', unit: 'years', min: 0, max: 120 },
  ] as const;
</script>

<label class="field">
  <span>Tracer</span>
  <input
    list="known-tracers"
    maxlength="80"
    placeholder="{read.tracer ?? 'Not stated'} (as read)"
    value={corrections.tracer ?? ''}
    onchange={({ currentTarget }) => correct('tracer', currentTarget.value.trim())}
  />
  <datalist id="known-tracers">
    {#each TRACER_CATALOGUE as { name } (name)}<option value={name}></option>{/each}
  </datalist>
</label>
{#each FIELDS as { key, label, ...limits } (key)}
  {const asRead = $derived(read[key])}
  <div class="field">
    <span>{label}</span>
    <NumberInput
      {label}
      {...limits}
      blank="{asRead === undefined ? 'Not stated' : rounded(asRead, 4)} (as read)"
      value={corrections[key] ?? null}
      onchange={(value) => correct(key, value)}
    />
  </div>
{/each}

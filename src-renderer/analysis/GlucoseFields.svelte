<script lang="ts">
  import { GLUCOSE_RANGES, GLUCOSE_UNITS, type Glucose } from '#shared/contract/glucose';
  import type { PlasmaSettings } from '#shared/contract/protocol';
  import { isInflux } from '#shared/kinetics/methods/measures';
  import NumberInput from '../ui/NumberInput.svelte';
  import { useDocument, useScan } from '../workspace/context';
  import NumberOrWord from './NumberOrWord.svelte';

  const doc = useDocument();
  const { results } = useScan();

  const { plasma, edits } = $derived(doc.protocol);
  const givesInflux = $derived(results.nextMethods.some((method) => isInflux(method.measures('plasma')[0])));

  let chosenUnit = $state<Glucose['unit']>('mmol/L');
  const unit = $derived(edits.glucose?.unit ?? chosenUnit);

  /** The same number would be another level under the other unit, so it is asked for again. */
  function setUnit(chosen: Glucose['unit']) {
    chosenUnit = chosen;
    doc.edit({ glucose: null });
  }
</script>

{#if givesInflux || edits.glucose}
  <div class="field" title="The level in this scan’s plasma. It adds the metabolic rate of glucose to Ki.">
    <span>Plasma glucose</span>
    <span class="row">
      <NumberInput
        label="Plasma glucose"
        blank="None"
        {...GLUCOSE_RANGES[unit]}
        value={edits.glucose?.value ?? null}
        onchange={(value) => doc.edit({ glucose: value === null ? null : { value, unit } })}
      />
      <select aria-label="Unit of plasma glucose" bind:value={() => unit, setUnit}>
        {#each GLUCOSE_UNITS as offered (offered)}<option>{offered}</option>{/each}
      </select>
    </span>
  </div>
{/if}
{#if edits.glucose}
  <NumberOrWord
    title="Lumped constant"
    description="How much FDG the brain takes up for the same amount of glucose."
    unit=""
    range={{ min: 0.1, max: 3 }}
    words={{ auto: 'Usual' }}
    value={plasma.lumpedConstant}
    choiceKey="lumpedConstant"
    onchange={(value) =>
      doc.change({ plasma: { ...plasma, lumpedConstant: value as PlasmaSettings['lumpedConstant'] } })}
  />
{/if}

<style>
  .row {
    align-items: start;
    gap: 0.3rem;
  }
  select {
    flex: 0 0 6rem;
  }
</style>

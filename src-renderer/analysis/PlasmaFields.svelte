<script lang="ts">
  import type { PlasmaSettings } from '#shared/contract/protocol';
  import { PARENT_MODEL_TITLES } from '#shared/kinetics/plasma/parent';
  import { ACTIVITY_UNITS } from '../ui/format';
  import Switch from '../ui/Switch.svelte';
  import { useDocument } from '../workspace/context';
  import Evidence from './Evidence.svelte';
  import GlucoseFields from './GlucoseFields.svelte';
  import NumberOrWord from './NumberOrWord.svelte';

  const doc = useDocument();

  const { plasma } = $derived(doc.protocol);
  const { blood } = $derived(doc.attachments);
  const parentFractions = $derived(blood.flatMap(({ parentFraction }) => parentFraction?.values ?? []));
  const unusedColumns = $derived([
    ...new Set(
      blood
        .flatMap((recording) => recording.unusedColumns ?? [])
        .flatMap(({ name, kind }) => (kind === 'unneeded' ? [] : [name])),
    ),
  ]);
  const hasWholeBlood = $derived(blood.some(({ wholeBlood }) => wholeBlood));
  const lacksUnit = $derived(
    blood.some(({ wholeBlood, plasma, inputFunction }) =>
      [wholeBlood, plasma, inputFunction].some((samples) => samples?.unit === null),
    ),
  );

  const change = (changes: Partial<PlasmaSettings>) => doc.change({ plasma: { ...plasma, ...changes } });

  function ignore(name: string, ignored: boolean) {
    const others = plasma.ignoreColumns.filter((other) => other !== name);
    change({ ignoreColumns: ignored ? [...others, name] : others });
  }
</script>

<!-- What these tables leave open is asked first. -->
{#if parentFractions.length}
  <label class="field">
    <span>Parent fraction</span>
    <select
      aria-label="Parent fraction"
      bind:value={() => plasma.parentModel, (parentModel) => change({ parentModel })}
    >
      <option value="auto">Automatic</option>
      {#each Object.entries(PARENT_MODEL_TITLES) as [model, title] (model)}
        <option value={model}>{title}</option>
      {/each}
    </select>
  </label>
  {#if plasma.parentModel === 'auto'}<Evidence key="parentModel" />{/if}
{/if}
{#if plasma.parentInPercent || parentFractions.some((fraction) => fraction > 1)}
  <Switch
    label="Parent fraction is in percent"
    checked={plasma.parentInPercent}
    onchange={(parentInPercent) => change({ parentInPercent })}
  />
{/if}
<label class="field">
  <span>Blood unit</span>
  <select aria-label="Blood unit" bind:value={() => plasma.unit, (unit) => change({ unit })}>
    <option value={null}>{lacksUnit ? 'Not stated' : 'As the tables say'}</option>
    {#each ACTIVITY_UNITS as unit (unit)}<option>{unit}</option>{/each}
  </select>
</label>
{#if unusedColumns.length}
  <h3>Unused columns</h3>
  {#each unusedColumns as name (name)}
    <Switch
      label="Ignore “{name}”"
      checked={plasma.ignoreColumns.includes(name)}
      onchange={(ignored) => ignore(name, ignored)}
    />
  {/each}
{/if}
<NumberOrWord
  title="Delay"
  description="Positive where the tissue lags the blood."
  unit="s"
  range={{ min: -300, max: 300 }}
  words={{ auto: 'Automatic', fit: 'Always fitted' }}
  value={plasma.delaySec}
  choiceKey="delaySec"
  onchange={(delaySec) => change({ delaySec: delaySec as PlasmaSettings['delaySec'] })}
/>
<GlucoseFields />

<details>
  <summary>Blood corrections</summary>
  <div class="stack">
    <label class="field">
      <span>Input function</span>
      <select
        aria-label="Input function"
        bind:value={() => plasma.inputModel, (inputModel) => change({ inputModel })}
      >
        <option value="samples">The samples</option>
        <option value="exponentials">Fitted exponentials</option>
      </select>
    </label>
    <NumberOrWord
      title="Dispersion"
      description="The time constant of the autosampler's tubing."
      unit="s"
      range={{ min: 0, max: 60 }}
      words={{ auto: 'As stated' }}
      value={plasma.dispersionSec}
      onchange={(dispersionSec) =>
        change({ dispersionSec: dispersionSec as PlasmaSettings['dispersionSec'] })}
    />
    {#if hasWholeBlood || plasma.bloodVolume}
      <NumberOrWord
        title="Blood volume"
        description="The share of whole blood that the graphical methods subtract, such as 0.05. It is the compartment models’ vB too."
        unit=""
        range={{ min: 0, max: 0.3 }}
        words={{ fit: 'Fitted' }}
        value={plasma.bloodVolume}
        choiceKey="bloodVolume"
        onchange={(bloodVolume) => change({ bloodVolume: bloodVolume as PlasmaSettings['bloodVolume'] })}
      />
    {/if}
    <NumberOrWord
      title="Free fraction"
      description="The share of the tracer in plasma that is free, from 0 to 1. It adds VT/fP."
      unit=""
      range={{ min: 0.0001, max: 1 }}
      words={{ auto: 'As stated' }}
      value={doc.protocol.edits.freeFraction}
      choiceKey="freeFraction"
      onchange={(freeFraction) => doc.edit({ freeFraction: freeFraction as number | 'auto' })}
    />
    <Switch
      label="Leave out outlying samples"
      checked={plasma.outliers === 'leave-out'}
      onchange={(leftOut) => change({ outliers: leftOut ? 'leave-out' : 'keep' })}
    />
    <label class="field">
      <span>Blood clock</span>
      <select aria-label="Blood clock" bind:value={() => plasma.clock, (clock) => change({ clock })}>
        <option value="auto">As the files say</option>
        <option value="injection">From the injection</option>
        <option value="scan">The scan’s own</option>
      </select>
    </label>
    <Switch
      label="Blood is decay-corrected"
      checked={plasma.decayCorrected}
      onchange={(decayCorrected) => change({ decayCorrected })}
    />
    {#if plasma.decayCorrected}
      <label class="field">
        <span>Blood decay</span>
        <select
          aria-label="Blood decay"
          bind:value={() => plasma.decayCorrectedTo, (decayCorrectedTo) => change({ decayCorrectedTo })}
        >
          <option value="auto">As the files say</option>
          <option value="injection">To the injection</option>
          <option value="time-zero">To time zero</option>
        </select>
      </label>
    {/if}
    {#if parentFractions.length}
      <Switch
        label="Column holds the metabolites"
        checked={plasma.parentIsMetabolites}
        onchange={(parentIsMetabolites) => change({ parentIsMetabolites })}
      />
    {/if}
  </div>
</details>

<style>
  details > div {
    margin-top: 0.7rem;
  }
</style>

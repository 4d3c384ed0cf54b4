<script lang="ts">
  import type { PlasmaSettings } from '#shared/contract/protocol';
  import { ACTIVITY_UNITS } from '../ui/format';
  import Switch from '../ui/Switch.svelte';
  import { useSession } from '../workspace/session.svelte';
  import NumberOrWord from './NumberOrWord.svelte';

  const session = useSession();

  const { plasma } = $derived(session.protocol);
  const { blood } = $derived(session.attachments);
  const parentFractions = $derived(blood.flatMap(({ parentFraction }) => parentFraction?.values ?? []));
  const lacksUnit = $derived(
    blood.some(({ wholeBlood, plasma, inputFunction }) =>
      [wholeBlood, plasma, inputFunction].some((samples) => samples?.unit === null),
    ),
  );

  const change = (changes: Partial<PlasmaSettings>) => session.change({ plasma: { ...plasma, ...changes } });
</script>

<!-- Only what these tables leave open is asked. -->
{#if parentFractions.length}
  <label class="field">
    <span>Parent fraction</span>
    <select
      aria-label="Parent fraction"
      bind:value={() => plasma.parentModel, (parentModel) => change({ parentModel })}
    >
      <option value="linear">Straight lines</option>
      <option value="hill">Hill function</option>
      <option value="biexponential">Two exponentials</option>
    </select>
  </label>
{/if}
{#if plasma.parentInPercent || parentFractions.some((fraction) => fraction > 1)}
  <Switch
    label="Parent fraction is in percent"
    checked={plasma.parentInPercent}
    onchange={(parentInPercent) => change({ parentInPercent })}
  />
{/if}
{#if lacksUnit}
  <label class="field">
    <span>Blood unit</span>
    <select aria-label="Blood unit" bind:value={() => plasma.unit, (unit) => change({ unit })}>
      <option value={null}>Not stated</option>
      {#each ACTIVITY_UNITS as unit (unit)}<option>{unit}</option>{/each}
    </select>
  </label>
{/if}
<NumberOrWord
  title="Delay"
  description="Positive where the tissue lags the blood."
  unit="s"
  range={{ min: -300, max: 300 }}
  words={{ fit: 'Fitted' }}
  value={plasma.delaySec}
  choiceKey="delaySec"
  onchange={(delaySec) => change({ delaySec: delaySec as PlasmaSettings['delaySec'] })}
/>
{#if !plasma.decayCorrected || blood.some(({ decayCorrected }) => decayCorrected === null)}
  <Switch
    label="Blood is decay-corrected"
    checked={plasma.decayCorrected}
    onchange={(decayCorrected) => change({ decayCorrected })}
  />
{/if}

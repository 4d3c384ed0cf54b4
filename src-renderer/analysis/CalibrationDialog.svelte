<script lang="ts">
  import { ATLAS_NAMES } from '#shared/atlas/names';
  import type { Calibration } from '#shared/contract/stored/calibration';
  import { listed } from '#shared/text/format';
  import Dialog from '../ui/Dialog.svelte';
  import NumberInput from '../ui/NumberInput.svelte';

  interface Props extends Pick<Calibration, 'tracer' | 'reference' | 'pvc'> {
    /** The scan's own. Without any, the atlas's are offered. */
    regionNames: string[];
    takenNames: string[];
    onsave: (calibration: Calibration) => Promise<void>;
    onclose: () => void;
  }
  let { tracer, reference, pvc, regionNames, takenNames, onsave, onclose }: Props = $props();

  let name = $state('');
  let slope = $state<number | null>(null);
  let intercept = $state<number | null>(null);
  let regions = $state<string[]>([]);

  const offered = $derived(regionNames.length ? regionNames : ATLAS_NAMES.map((region) => region.name));
  const calibration = $derived.by((): Calibration | null => {
    if (!name.trim() || !slope || intercept === null || !regions.length) return null;
    return { version: 1, name: name.trim(), tracer, reference, pvc, regions: [...regions], slope, intercept };
  });
</script>

<Dialog title="New calibration" widthRem={46} {onclose}>
  <p class="hint">
    Your site’s own equation: value = slope × SUVR + intercept. It holds for {tracer} against {listed(
      reference,
    )}, and only if it was derived with these regions and this program.
  </p>
  <label class="field">
    <span>Name</span><input maxlength="200" placeholder="Such as Centiloid" bind:value={name} />
  </label>
  <div class="field">
    <span>Slope</span><NumberInput label="Slope" value={slope} onchange={(value) => (slope = value)} />
  </div>
  <div class="field">
    <span>Intercept</span><NumberInput
      label="Intercept"
      value={intercept}
      onchange={(value) => (intercept = value)}
    />
  </div>
  <h3>Composite region</h3>
  <div class="regions" role="group" aria-label="Composite region">
    {#each offered as region (region)}
      <label class="row">
        <input type="checkbox" value={region} bind:group={regions} /><span class="clip">{region}</span>
      </label>
    {/each}
  </div>
  {#snippet footer()}
    <button onclick={onclose}>Cancel</button>
    <button
      class="primary"
      disabled={!calibration}
      onclick={() => calibration && onsave(calibration).then(onclose)}
    >
      {takenNames.includes(name.trim()) ? 'Replace' : 'Save'}
    </button>
  {/snippet}
</Dialog>

<style>
  .regions {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    gap: 0.3rem 1rem;
    max-height: 14rem;
    overflow: auto;
  }
</style>

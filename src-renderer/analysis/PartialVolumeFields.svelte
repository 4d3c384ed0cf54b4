<script lang="ts">
  import { tick } from 'svelte';
  import { describePsf, PSF_RANGE_MM, widthsOf, type Psf } from '#shared/contract/partial-volume';
  import type { Protocol } from '#shared/contract/protocol';
  import { call } from '../ipc';
  import NumberInput from '../ui/NumberInput.svelte';
  import { Query } from '../ui/query.svelte';
  import { useDocument } from '../workspace/context';

  const ONE_WIDTH = 'one';
  const THREE_WIDTHS = 'three';
  const DIRECTIONS = ['Left to right', 'Front to back', 'Axial'];

  const doc = useDocument();
  const { pvc, psfMm } = $derived(doc.protocol);

  const presets = new Query(
    () => ({}),
    () => call('scanners.list', {}),
  );
  const scanners = $derived(presets.value ?? []);

  /** One of the two words, or a scanner's place in the list. */
  type Source = string | number;
  let chosen = $state<Source | null>(null);
  const source = $derived.by((): Source => {
    const matches = (at: number) => !!psfMm && describePsf(scanners[at].psfMm) === describePsf(psfMm);
    if (typeof chosen === 'number' && matches(chosen)) return chosen;
    const preset = typeof chosen === 'string' ? undefined : [...scanners.keys()].find(matches);
    if (preset !== undefined) return preset;
    return Array.isArray(psfMm) || (!psfMm && chosen === THREE_WIDTHS) ? THREE_WIDTHS : ONE_WIDTH;
  });

  let resolution = $state<HTMLElement>();

  /** The fields that come with a correction may lie below the panel's edge. */
  async function setMethod(pvc: Protocol['pvc']) {
    doc.change({ pvc });
    await tick();
    resolution?.scrollIntoView({ block: 'center' });
  }

  const setWidths = (widths: Psf | null) => doc.change({ psfMm: widths });

  function choose(next: Source) {
    chosen = next;
    if (typeof next === 'number') setWidths(scanners[next].psfMm);
    else if (psfMm) setWidths(next === THREE_WIDTHS ? widthsOf(psfMm) : widthsOf(psfMm)[0]);
  }

  function setWidth(axis: number, mm: number | null) {
    if (mm !== null) setWidths(widthsOf(psfMm ?? mm).with(axis, mm) as Psf);
  }
</script>

<label
  class="field"
  title="Corrects for the blur between regions. Their outlines must follow this person’s anatomy."
>
  <span>Partial volume</span>
  <select aria-label="Partial-volume correction" bind:value={() => pvc, setMethod}>
    <option value="none">Not corrected</option>
    <option value="gtm">Regions (GTM)</option>
    <option value="rbv">Maps too (RBV)</option>
  </select>
</label>
{#if pvc !== 'none'}
  <label
    class="field"
    title="The full width at half maximum in these images, with the reconstruction’s filter."
    bind:this={resolution}
  >
    <span>Resolution</span>
    <select aria-label="Resolution from" bind:value={() => source, choose}>
      <option value={ONE_WIDTH}>One width</option>
      <option value={THREE_WIDTHS}>Three widths</option>
      {#each scanners as { name }, at (name)}
        <option value={at}>{name}</option>
      {/each}
    </select>
  </label>
  {#if source === ONE_WIDTH}
    <div class="field">
      <span>Width (FWHM)</span>
      <NumberInput
        label="Width"
        unit="mm"
        {...PSF_RANGE_MM}
        value={psfMm && widthsOf(psfMm)[0]}
        onchange={setWidths}
      />
    </div>
  {:else if source === THREE_WIDTHS}
    {#each DIRECTIONS as direction, axis (direction)}
      <div class="field">
        <span>{direction}</span>
        <NumberInput
          label="{direction} width"
          unit="mm"
          {...PSF_RANGE_MM}
          value={psfMm && widthsOf(psfMm)[axis]}
          onchange={(mm) => setWidth(axis, mm)}
        />
      </div>
    {/each}
  {:else if psfMm}
    <div class="field"><span>Width (FWHM)</span><output aria-label="Width">{describePsf(psfMm)}</output></div>
  {/if}
{/if}

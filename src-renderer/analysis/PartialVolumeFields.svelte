<script lang="ts">
  import { describePsf, PSF_RANGE_MM, widthsOf, type Psf } from '#shared/contract/partial-volume';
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
  <select aria-label="Partial-volume correction" bind:value={() => pvc, (pvc) => doc.change({ pvc })}>
    <option value="none">Not corrected</option>
    <option value="gtm">Regions (GTM)</option>
    <option value="rbv">Maps too (RBV)</option>
  </select>
</label>
{#if pvc !== 'none'}
  <label
    class="field"
    title="The full width at half maximum in these images, with the reconstruction’s filter."
  >
    <span>Resolution</span>
    <select aria-label="Resolution from" bind:value={() => source, choose}>
      <option value={ONE_WIDTH}>One width</option>
      <option value={THREE_WIDTHS}>Three widths</option>
      {#each scanners as { name, psfMm: widths }, at (name)}
        <option value={at}>{name} ({describePsf(widths)})</option>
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
  {/if}
{/if}

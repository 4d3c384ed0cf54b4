<script lang="ts">
  import type { Protocol } from '#shared/contract/protocol';
  import type { Choice } from '#shared/contract/results';
  import { listed } from '#shared/text/format';
  import { BLOOD_VOLUME } from '#shared/kinetics/methods/compartment';
  import { CEILING } from '#shared/kinetics/methods/median';
  import { SLOWEST_RATE } from '#shared/kinetics/methods/srtm';
  import TimingDialog from '../import/TimingDialog.svelte';
  import { dialogs } from '../ui/dialogs.svelte';
  import { chooseThen } from '../ui/drop';
  import NumberInput from '../ui/NumberInput.svelte';
  import Switch from '../ui/Switch.svelte';
  import { useDocument, useScan } from '../workspace/context';
  import Chip from './Chip.svelte';
  import DenoisingSwitch from './DenoisingSwitch.svelte';
  import Evidence from './Evidence.svelte';
  import NumberOrWord from './NumberOrWord.svelte';
  import PartialVolumeFields from './PartialVolumeFields.svelte';

  const CHOICE_KEYS: Record<string, Choice['key']> = {
    [BLOOD_VOLUME.key]: 'fixedBloodVolume',
    [CEILING.key]: 'ceiling',
    [SLOWEST_RATE.key]: 'slowestRatePerMin',
  };

  const doc = useDocument();
  const { results } = useScan();

  const { protocol, timing } = $derived(doc);
  const methods = $derived(results.nextMethods);
  const parameters = $derived([
    ...new Map(methods.flatMap((method) => method.parameters).map((entry) => [entry.key, entry])).values(),
  ]);
  const k2ref = $derived(doc.input === 'reference' ? methods.flatMap(({ needs }) => needs.k2ref ?? []) : []);
  const onlyPatlak = $derived(
    methods.every(({ forTrappedTracers, needs }) => forTrappedTracers || needs.tstar !== 'required'),
  );
  /** A static scan's frames are only averaged. A protocol may still have cut them, which must stay in view. */
  const isUptakeOnly = $derived(
    timing.isStatic &&
      protocol.tstarMin === 'auto' &&
      protocol.endMin === null &&
      methods.every(({ windowStartMin }) => windowStartMin),
  );
  const timingTitle = $derived(isUptakeOnly ? 'Tracer, dose and timing' : 'Frames, injection and decay');
  const hasFrames = $derived(doc.series.frameCount > 1);
  const scanMin = $derived(Math.ceil(timing.frames.endMin.at(-1)!));
  const { mask } = $derived(doc.attachments);

  const titled = (words: string[] = []) =>
    Object.fromEntries(
      words.map((word) => [word, word === 'auto' ? 'Automatic' : word[0].toUpperCase() + word.slice(1)]),
    );

  async function setMask(source: string) {
    if (source === 'file')
      return chooseThen('image', 'Choose a mask image', (grants) => doc.attach('mask', grants));
    doc.change({ mask: source as Protocol['mask'] });
  }

  const editTiming = () =>
    dialogs.open(TimingDialog, {
      title: timingTitle,
      header: doc.series.header,
      corrections: protocol.edits.corrections,
      onapply: (corrections) => doc.edit({ corrections }),
    });
</script>

<section class="section">
  <h3>Settings</h3>
  {#if !isUptakeOnly && methods.some(({ needs }) => needs.tstar)}
    <NumberOrWord
      title="t*"
      description="Frames from this time after injection are fitted. It can also be dragged on the graphical plot."
      unit="min"
      range={{ min: 0, max: scanMin }}
      words={titled(['auto'])}
      value={protocol.tstarMin}
      choiceKey={onlyPatlak ? 'patlakTstarMin' : 'tstarMin'}
      onchange={(tstarMin) => doc.change({ tstarMin: tstarMin as Protocol['tstarMin'] })}
    />
    {#if !onlyPatlak}<Evidence key="patlakTstarMin" />{/if}
    <Evidence key="uptakeStartMin" />
  {/if}
  {#if k2ref.length}
    <NumberOrWord
      title="k2′"
      description="The efflux rate of the reference region."
      unit="/min"
      range={{ min: 0.001, max: 10 }}
      words={{
        auto: 'Automatic',
        mrtm0: 'From MRTM0',
        ...(k2ref.includes('required') && protocol.k2ref !== 'none' ? {} : { none: 'Left out' }),
      }}
      value={protocol.k2ref}
      choiceKey="k2ref"
      onchange={(k2ref) => doc.change({ k2ref: k2ref as Protocol['k2ref'] })}
    />
  {/if}
  {#each parameters as { key, title, description, unit, range, choices, default: fallback } (key)}
    <NumberOrWord
      {title}
      {description}
      {unit}
      {range}
      words={titled(choices)}
      value={protocol.settings[key] ?? fallback}
      choiceKey={CHOICE_KEYS[key]}
      onchange={(value) => doc.change({ settings: { ...protocol.settings, [key]: value } })}
    />
  {/each}
  {#if hasFrames}<label
      class="field"
      title="Realigns the frames in which the head moved. The Motion tab plots the movement."
    >
      <span>Motion</span>
      <select
        aria-label="Motion correction"
        bind:value={() => protocol.motion, (motion) => doc.change({ motion })}
      >
        <option value="auto">Automatic</option>
        <option value="on">Always realign</option>
        <option value="off">Never realign</option>
      </select>
    </label>{/if}
  {#if !isUptakeOnly || protocol.denoise === 'on'}<DenoisingSwitch />{/if}
  <PartialVolumeFields />
  {#if !isUptakeOnly || protocol.uncertainty}<Switch
      label="Standard-error map"
      title="The regions’ fits have their standard errors with or without it."
      checked={protocol.uncertainty && results.nextHasMaps}
      disabled={!results.nextHasMaps}
      onchange={(uncertainty) => doc.change({ uncertainty })}
    />{/if}
  {#if isUptakeOnly}<button onclick={editTiming}>{timingTitle}…</button>{/if}
  {#if protocol.edits.excludeFrames.length}
    <Chip
      name="Frames left out: {listed(protocol.edits.excludeFrames)}"
      onremove={() => doc.edit({ excludeFrames: [] })}
    />
  {/if}
</section>

<details class="section">
  <summary>{isUptakeOnly ? 'Mask' : 'Frames, weights and mask'}</summary>
  <div class="stack">
    {#if !isUptakeOnly}
      <div class="field">
        <span>End time</span>
        <NumberInput
          label="End time"
          unit="min"
          blank="Whole scan"
          min={0.1}
          max={scanMin}
          value={protocol.endMin}
          onchange={(endMin) => doc.change({ endMin })}
        />
      </div>
      <label class="field">
        <span>Weights</span>
        <select
          aria-label="Weights"
          bind:value={() => protocol.weights, (weights) => doc.change({ weights })}
        >
          <option value="default">The method’s own</option>
          <option value="duration">Frame duration</option>
          <option value="uniform">Uniform</option>
          <option value="counts">Counts</option>
        </select>
      </label>
      <label class="field">
        <span>Kinetics</span>
        <select
          aria-label="Kinetics"
          bind:value={() => protocol.kinetics, (kinetics) => doc.change({ kinetics })}
        >
          <option value="auto">By name or curves</option>
          <option value="reversible">Reversible</option>
          <option value="trapped">Trapped</option>
        </select>
      </label>
    {/if}
    {#if methods.some(({ fitsK2ref }) => fitsK2ref)}
      <label class="field" title="For curves whose three parameters the scan is too short to determine.">
        <span>Undetermined</span>
        <select
          aria-label="Undetermined curves"
          bind:value={() => protocol.undetermined, (undetermined) => doc.change({ undetermined })}
        >
          <option value="auto">Automatic</option>
          <option value="shared-k2ref">Use the shared k2′</option>
          <option value="mark">Only mark them</option>
        </select>
      </label>
      {#if !k2ref.length}<Evidence key="k2ref" />{/if}
    {/if}
    {#if mask}
      <Chip name="Mask: {mask.name}" onremove={() => doc.attach('mask', [])} />
    {:else}
      <label class="field">
        <span>Mask</span>
        <select
          aria-label="Mask"
          value={protocol.mask}
          onchange={({ currentTarget }) =>
            setMask(currentTarget.value).finally(() => (currentTarget.value = protocol.mask))}
        >
          <option value="auto">Automatic</option>
          <option value="none">Whole image</option>
          <option value="file">From an image…</option>
        </select>
      </label>
      <Evidence key="mask" />
    {/if}
    {#if !isUptakeOnly}<div class="field">
        <span>High binding</span>
        <span class="clip" title="Mark a region as high-binding to use it for k2′, t* and the ceiling">
          {listed(protocol.highBinding) || 'Automatic'}
        </span>
      </div>
      <Evidence key="highBinding" />
      <button onclick={editTiming}>{timingTitle}…</button>{/if}
  </div>
</details>

<style>
  details {
    display: block;
  }
  details > div {
    margin-top: 0.7rem;
  }
</style>

<script lang="ts">
  import { eachAxis, type Grid, type Vec3 } from '#shared/imaging/grid';
  import { centreOf, poseOf, rigidAffine, UNMOVED, type Pose } from '#shared/imaging/pose';
  import PoseFields from '../ui/PoseFields.svelte';
  import Progress from '../ui/Progress.svelte';
  import Verdict from '../ui/Verdict.svelte';
  import { useDocument, useScan } from '../workspace/context';

  let { anatomyId, anatomyGrid }: { anatomyId: string; anatomyGrid: Grid } = $props();

  const doc = useDocument();
  const { base } = useScan();
  const job = doc.anatomyJob;
  const transform = $derived(doc.alignmentOf(anatomyId));
  const centre = $derived(centreOf(anatomyGrid));
  const pose = $derived.by((): Pose => {
    const { shiftMm, turnDeg } = poseOf(transform.affine, centre);
    // Rounding gives back what was typed, which the way through a matrix has left a hair off.
    const rounded = (values: Vec3) => eachAxis((axis) => Number(values[axis].toFixed(6)) + 0);
    return { shiftMm: rounded(shiftMm), turnDeg: rounded(turnDeg) };
  });
  const centring = $derived(eachAxis((axis) => Math.round(centreOf(doc.grid)[axis] - centre[axis])));

  const isMoved = $derived(doc.transforms.includes(transform));

  // Out of sight of its control, a comparison would hide the map unexplained.
  $effect(() => () => (base.comparison = null));

  /** The verdict goes, since it was of another pose. */
  function moveTo(next: Pose) {
    job.cancel();
    doc.setTransform({ from: transform.from, to: transform.to, affine: rigidAffine(next, centre) });
  }
</script>

<section class="section">
  <h3>Align the anatomy</h3>
  {#if transform.record}
    <Verdict record={transform.record} />
  {:else if !job.running}
    <p class="hint">
      {isMoved ? 'Moved by hand.' : 'Not registered.'} The atlas and labels follow only a registered image.
    </p>
  {/if}
  {#if transform.record?.verdict === 'failed'}
    <p class="hint">
      It is not used. Check that it is this patient’s whole head, move it nearer, and register it again.
    </p>
  {/if}
  <Progress {job} />
  {#if !job.running}
    <button onclick={() => doc.registerAnatomy(anatomyId)}>
      {isMoved ? 'Register again from here' : 'Register to the scan'}
    </button>
  {/if}
  <label class="field">
    <span>With the PET</span>
    <select aria-label="With the PET" bind:value={base.comparison}>
      <option value={null}>Anatomy alone</option>
      <option value="checkerboard">Checkerboard</option>
      <option value="blend">Blend</option>
    </select>
  </label>
  <p class="hint">
    The sliders move only the picture. Regions that came by way of it follow once it is registered again.
  </p>
  <PoseFields {pose} reachedMm={centring} onchange={moveTo} />
  <div class="row">
    <button class="grow" onclick={() => moveTo({ ...pose, shiftMm: centring })}> Match centres </button>
    <button class="grow" onclick={() => moveTo(UNMOVED)}>Reset</button>
  </div>
</section>

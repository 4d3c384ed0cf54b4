<script lang="ts">
  import { AXES, type Vec3 } from '#shared/imaging/grid';
  import type { Pose } from '#shared/imaging/pose';
  import NumberInput from './NumberInput.svelte';

  interface Props {
    pose: Pose;
    /** A shift that the sliders must reach, as well as none. */
    reachedMm?: Vec3;
    onchange(pose: Pose): void;
  }
  let { pose, reachedMm = [0, 0, 0], onchange }: Props = $props();

  const MOTIONS = [
    { key: 'shiftMm', names: ['Right', 'Forward', 'Up'], unit: 'mm', reach: 40 },
    { key: 'turnDeg', names: ['Pitch', 'Roll', 'Yaw'], unit: '°', reach: 30 },
  ] as const;

  const set = (key: keyof Pose, axis: number, value: number) =>
    onchange({ ...pose, [key]: pose[key].with(axis, value) });
</script>

{#each MOTIONS as { key, names, unit, reach } (key)}
  {#each AXES as axis (axis)}
    {const offset = $derived(key === 'shiftMm' ? reachedMm[axis] : 0)}
    <div class="motion">
      <span class="muted">{names[axis]}</span>
      <input
        type="range"
        aria-label="{names[axis]} slider"
        min={Math.min(0, offset) - reach}
        max={Math.max(0, offset) + reach}
        step="0.5"
        bind:value={() => pose[key][axis], (value) => set(key, axis, value)}
      />
      <NumberInput
        label={names[axis]}
        {unit}
        value={Number(pose[key][axis].toFixed(Math.abs(pose[key][axis]) < 100 ? 2 : 1))}
        onchange={(value) => set(key, axis, value!)}
      />
    </div>
  {/each}
{/each}

<style>
  .motion {
    display: grid;
    grid-template-columns: 4.2rem minmax(0, 1fr) 6.8rem;
    align-items: center;
    gap: 0.5rem;
  }
</style>

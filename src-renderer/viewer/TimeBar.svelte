<script lang="ts">
  import Pause from '@lucide/svelte/icons/pause';
  import Play from '@lucide/svelte/icons/play';
  import type { SeriesSummary } from '#shared/contract/ipc/records';
  import DrawingBar from '../regions/DrawingBar.svelte';
  import { formatDate } from '../ui/format';
  import IconButton from '../ui/IconButton.svelte';
  import { useDocument, useScan, useScene } from '../workspace/context';

  const doc = useDocument();
  const { base } = useScan();
  const { viewer } = useScene();

  const nameOf = ({ description, studyDate }: SeriesSummary) =>
    `${description} ${formatDate(studyDate)}`.trim();
  const last = $derived(doc.timing.frameIndices.length - 1);
</script>

<div class="bar row">
  <span class="muted">Base</span>
  <select
    aria-label="Base image"
    title={base.anatomy && nameOf(base.anatomy)}
    bind:value={() => base.anatomy?.id ?? (base.showsFrame ? 'frame' : 'mean'), (source) => base.show(source)}
  >
    <option value="mean">{last ? 'PET, summed' : 'PET'}</option>
    {#if last}<option value="frame">PET, one frame</option>{/if}
    {#each base.anatomies as anatomy (anatomy.id)}<option value={anatomy.id}>{nameOf(anatomy)}</option>{/each}
  </select>
  <!-- In place of the time controls, so that the planes do not move when a tool is picked. -->
  {#if viewer.isDrawing}<DrawingBar />{:else}
    {#if last}<IconButton
        icon={base.playing ? Pause : Play}
        label={base.playing ? 'Pause' : 'Play the frames'}
        keys="K"
        onclick={() => base.togglePlaying()}
      />{/if}
    {#if base.anatomy || !last}
      <span class="grow"></span>
    {:else if base.showsFrame}
      <input class="grow" type="range" aria-label="Frame" max={last} bind:value={base.frame} />
    {:else}
      <span class="span grow" style:--from={base.span[0] / last} style:--to={base.span[1] / last}>
        <input
          type="range"
          aria-label="First frame of the sum"
          max={last}
          bind:value={() => base.span[0], (first) => (base.span = [first, Math.max(first, base.span[1])])}
        />
        <input
          type="range"
          aria-label="Last frame of the sum"
          max={last}
          bind:value={() => base.span[1], (end) => (base.span = [Math.min(end, base.span[0]), end])}
        />
      </span>
    {/if}
    <output class="hint number" aria-label="Shown image">
      {base.shown?.kind === 'anatomy' ? '' : base.shown?.title}
    </output>
  {/if}
</div>

<style>
  .bar {
    flex: none;
    flex-wrap: wrap;
    padding: 0.3rem 0.7rem;
    border-top: 1px solid var(--line);
    background: var(--panel);
  }
  .bar select {
    width: 10.5rem;
  }
  output {
    min-width: 12rem;
    text-align: right;
  }
  /* Two sliders on one track, of which only the thumbs take the mouse. */
  .span {
    display: grid;
    background: linear-gradient(
        to right,
        var(--line-strong) calc(var(--from) * 100%),
        var(--accent-fill) 0 calc(var(--to) * 100%),
        var(--line-strong) 0
      )
      center / calc(100% - 0.95rem) 0.25rem no-repeat;
  }
  .span input {
    grid-area: 1 / 1;
    background: none;
    pointer-events: none;
  }
  .span input::-webkit-slider-thumb {
    pointer-events: auto;
  }
</style>

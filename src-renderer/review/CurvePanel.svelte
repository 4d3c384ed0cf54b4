<script lang="ts">
  import type { CurveAnswer } from '#shared/contract/ipc/analysis';
  import { rounded } from '#shared/text/format';
  import { voxelIndex } from '#shared/imaging/grid';
  import { unionOfSets } from '#shared/imaging/voxel-set';
  import { Status, STATUS_NAMES } from '#shared/kinetics/fitting/status';
  import { measureLabel, measureValue } from '#shared/kinetics/regional/measure-words';
  import { call } from '../ipc';
  import { INK, type Series } from '../plots/plot';
  import Plot from '../plots/Plot.svelte';
  import { formatNumber, methodName, withUnit } from '../ui/format';
  import { Query } from '../ui/query.svelte';
  import Unanswered from '../ui/Unanswered.svelte';
  import { useDocument, useScan, useScene } from '../workspace/context';
  import GraphicalPlot from './GraphicalPlot.svelte';
  import RoughOutline from './RoughOutline.svelte';

  const TIME = 'Minutes after injection';

  const doc = useDocument();
  const { grid } = doc;
  const { results, selection } = useScan();
  const { viewer } = useScene();

  const reference = $derived.by(() => {
    const sets = doc.referenceRegions.map(({ voxels }) => voxels);
    return doc.input === 'reference' && sets.some((set) => set.length) ? unionOfSets(sets, grid) : null;
  });

  const query = new Query(
    () => {
      const region = viewer.focus === 'region' && selection.active?.voxels.length ? selection.active : null;
      const { selected, methodId } = results;
      // A correction of the timing changes the curve, though not the request.
      void doc.timing;
      return {
        name: region?.name ?? `Voxel ${viewer.cursor.join(', ')}`,
        voxels: region?.voxels ?? Uint32Array.of(voxelIndex(grid, viewer.cursor), 1),
        reference,
        result: selected && methodId ? { analysisId: selected.id, methodId, ofVoxel: !region } : null,
      };
    },
    ({ voxels, reference, result }) =>
      call('analysis.curve', { seriesId: doc.id, voxels, reference, result }),
  );

  const isLeftOut = ({ frames, frameIndices }: CurveAnswer, at: number) =>
    doc.protocol.edits.excludeFrames.includes(frameIndices[at] + 1) ||
    frames.endMin[at] > (doc.protocol.endMin ?? Infinity) + 0.01;

  const fittedTimes = (
    { frames, frameIndices, review }: CurveAnswer,
    time: 'midMin' | 'startMin' = 'midMin',
  ) => review?.frameIndices.map((index) => frames[time][frameIndices.indexOf(index)]) ?? [];

  function curves(answer: CurveAnswer): Series[] {
    const { frames, frameIndices, measured, reference, review } = answer;
    const x = frames.midMin;
    const points: Series = {
      label: 'Measured',
      x,
      y: measured,
      style: 'points',
      colour: INK.measured,
      hollow: (at) => isLeftOut(answer, at),
      name: (at) =>
        `Frame ${frameIndices[at] + 1}, ${rounded(x[at])} min: ${formatNumber(measured[at], 4)}. Click to ${isLeftOut(answer, at) ? 'use it' : 'leave it out'}.`,
      onpick: (at) => doc.excludeFrames([frameIndices[at] + 1], !isLeftOut(answer, at)),
    };
    const series: Series[] = [];
    if (reference) series.push({ label: 'Reference', x, y: reference, style: 'dashed', colour: INK.quiet });
    if (review?.isCorrected)
      series.push({
        label: 'Corrected',
        x: fittedTimes(answer),
        y: review.measured,
        style: 'points',
        colour: INK.model,
      });
    series.push(points);
    if (review?.model)
      series.push({
        label: 'Model',
        x: fittedTimes(answer),
        y: review.model,
        style: 'line',
        colour: INK.model,
      });
    return series;
  }
</script>

{#if !query.answer}
  <Unanswered {query} text="Reading the curve…" />
{:else}
  {const { input, value: answer } = $derived(query.answer)}
  {const { review } = $derived(answer)}
  <p class="row" role="group" aria-label="Estimates">
    <b class="clip" title={input.name}>{input.name}</b>
    {#if review}
      <span class="muted">{methodName(review.methodId)}</span>
      {#if review.status !== Status.fitted}<span class="badge warning">
          {STATUS_NAMES[review.status]}
        </span>{/if}
      {#if review.isRoughlyOutlined}<RoughOutline />{/if}
      {#each review.measures as measure (measure.id)}
        <span title={withUnit(measure.title, measure.unit)}>
          <span class="muted">{measureLabel(measure)}</span>
          {measureValue(measure, review.estimates[measure.id])}
        </span>
      {/each}
    {:else}
      <span class="muted clip">Click a point to leave its frame out of the fit.</span>
    {/if}
  </p>
  <div class={['plots', { fitted: review }]}>
    <Plot title={doc.timing.unit ?? 'Activity'} xLabel={TIME} series={curves(answer)} />
    {#if review}
      {const residuals = $derived(review.measured.map((value, at) => value - (review.model?.[at] ?? NaN)))}
      <Plot
        title="Residuals"
        xLabel={TIME}
        series={[
          { label: 'Residuals', x: fittedTimes(answer), y: residuals, style: 'points', colour: INK.measured },
        ]}
      />
      {#if review.graphical}<GraphicalPlot
          plot={review.graphical}
          startMin={fittedTimes(answer, 'startMin')}
          midMin={fittedTimes(answer)}
        />{/if}
    {/if}
  </div>
{/if}

<style>
  p {
    flex: none;
    flex-wrap: wrap;
    gap: 0 0.9rem;
    padding: 0.4rem 0.8rem 0.2rem;
    white-space: nowrap;
  }
  b {
    min-width: 5rem;
    font-weight: 600;
  }
  .plots {
    display: grid;
    flex: 1;
    gap: 0.3rem;
    min-height: 0;
    padding: 0 0.4rem 0.2rem;
  }
  .fitted {
    grid-template-columns: 1.5fr 1fr 1.2fr;
  }
</style>

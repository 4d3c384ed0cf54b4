<script lang="ts">
  import Copy from '@lucide/svelte/icons/copy';
  import Download from '@lucide/svelte/icons/download';
  import { describeCorrection } from '#shared/contract/partial-volume';
  import type { RegionalTable } from '#shared/contract/ipc/analysis';
  import { STATUS_MAP } from '#shared/contract/ipc/records';
  import type { Measure } from '#shared/contract/results';
  import { standardErrorOf } from '#shared/kinetics/methods/measures';
  import { STATUS_NAMES } from '#shared/kinetics/fitting/status';
  import { SUVR } from '#shared/kinetics/methods/measures';
  import { calibratedOf } from '#shared/kinetics/regional/calibration';
  import { formatTable } from '#shared/text/tables';
  import { isZScore } from '#shared/comparison/normals/z-measure';
  import { controlsInWords } from '#shared/comparison/normals/database';
  import { call } from '../ipc';
  import { formatNumber, resultName, withUnit } from '../ui/format';
  import IconButton from '../ui/IconButton.svelte';
  import Message from '../ui/Message.svelte';
  import { notify, notifySaved } from '../ui/notices.svelte';
  import { Query } from '../ui/query.svelte';
  import { useDocument, useScan } from '../workspace/context';

  type Row = [name: string, ...values: (number | string)[]];

  const doc = useDocument();
  const { series, regions } = doc;
  const scan = useScan();
  const { results, selection } = scan;

  let wantsFits = $state(false);
  let sorting = $state<{ column: number; sign: number } | null>(null);

  const query = new Query(
    () => {
      const { selected, methodId, selectedMap, mapsOfMethod } = results;
      // Statistics of status codes would mean nothing.
      const measureId =
        (selectedMap?.measureId === STATUS_MAP ? mapsOfMethod[0] : selectedMap)?.measureId ?? '';
      return selected && methodId ? { analysisId: selected.id, methodId, measureId } : null;
    },
    (map) => call('results.table', map),
  );

  const measure = $derived(query.value?.measures.find(({ id }) => id === query.answer?.input.measureId));
  const showsScores = $derived(isZScore(query.answer?.input.measureId ?? ''));
  const showsFits = $derived(!showsScores && (wantsFits || !measure));

  /** A standard error follows its measure, and has its unit. */
  function headingOf({ id, unit }: Measure, at: number, measures: Measure[]): string {
    const before = measures[at - 1];
    return before && id === standardErrorOf(before).id ? `SE of ${before.id}` : withUnit(id, unit);
  }

  function contents({ statistics, fits, measures, scores }: RegionalTable): {
    headings: string[];
    rows: Row[];
  } {
    if (showsScores) {
      return {
        headings: ['Region', withUnit(measures[0].id, measures[0].unit), 'Expected', 'SD', 'z'],
        rows: scores.map(({ name, value, expected, sd, z }) => [name, value, expected, sd, z]),
      };
    }
    if (showsFits || !measure) {
      return {
        headings: ['Region', ...measures.map(headingOf), 'Status'],
        rows: fits.map(({ name, estimates, status }) => [
          name,
          ...measures.map(({ id }) => estimates[id]),
          STATUS_NAMES[status],
        ]),
      };
    }
    return {
      headings: [
        'Region',
        'Volume (mL)',
        withUnit(`Mean ${measure.id}`, measure.unit),
        'SD',
        'Median',
        'Mean without outliers',
        'Left − right (%)',
      ],
      rows: statistics.map((row) => [
        row.name,
        row.volumeMl,
        row.mean,
        row.sd,
        row.median,
        row.meanWithoutOutliers,
        row.asymmetryPercent,
      ]),
    };
  }

  const normals = $derived(results.record?.plan.normals);
  const calibrated = $derived(
    measure?.id === SUVR.id && results.record ? calibratedOf(results.record.plan) : null,
  );
  /** A static scan's regions have no curves to fit. */
  const offersFits = $derived(!showsScores && (!doc.timing.isStatic || doc.input === 'plasma'));

  const table = $derived(query.value && contents(query.value));
  const rows = $derived.by(() => {
    if (!table || !sorting) return table?.rows ?? [];
    const { column, sign } = sorting;
    function order(a: number | string, b: number | string): number {
      if (typeof a === 'string') return sign * a.localeCompare(String(b));
      // Rows without a value come last, whichever way the rest run.
      const byAbsence = Number(Number.isNaN(a)) - Number(Number.isNaN(b));
      return byAbsence || sign * (a - Number(b));
    }
    return table.rows.toSorted((a, b) => order(a[column], b[column]));
  });

  function calibratedRows() {
    if (!calibrated || showsFits) return [];
    const { calibration, suvr, value } = calibrated;
    const row = (name: string, mean: number) =>
      table!.headings.map((_, column) => [name, null, mean][column] ?? null);
    return [row(`${calibration.name}: composite SUVR`, suvr), row(calibration.name, value)];
  }

  /** A corrected table says so in each row, wherever it is pasted. */
  function text(): string {
    const correction = describeCorrection(results.selected!.protocol);
    const all = [...rows, ...calibratedRows()];
    if (!correction) return formatTable([table!.headings, ...all]);
    return formatTable([
      [...table!.headings, 'Partial-volume correction'],
      ...all.map((row) => [...row, correction]),
    ]);
  }
  const copy = () =>
    call('clipboard.write', { text: text(), analysisIds: [query.answer!.input.analysisId] }).then(() =>
      notify('The table is on the clipboard'),
    );

  async function save() {
    const name = `${series.header.name}_${query.answer!.input.methodId}_${showsFits ? 'fits' : query.answer!.input.measureId}`;
    notifySaved(
      await call('files.saveTable', { name, text: text(), analysisIds: [query.answer!.input.analysisId] }),
    );
  }

  function select(name: string) {
    const region = regions.list.find((candidate) => candidate.name === name);
    if (region) scan.goToRegion(region);
  }
</script>

{#if query.error}
  <div class="empty"><Message severity="error" text={query.error} /></div>
{:else if !results.selected}
  <p class="empty">After a fit, each region’s values are listed here.</p>
{:else if table && !table.rows.length}
  <p class="empty">This result has no regions. Draw or import some to get their values.</p>
{:else if table && query.answer}
  <div class="tools row">
    <b>{resultName(query.answer.input.methodId, results.selected.protocol)}</b>
    {#if offersFits}<button
        class="quiet"
        disabled={!measure}
        aria-pressed={!showsFits}
        onclick={() => (wantsFits = false)}
      >
        Voxels of the map
      </button>
      <button class="quiet" aria-pressed={showsFits} onclick={() => (wantsFits = true)}>
        Fits of the mean curves
      </button>{/if}
    {#if showsScores && normals}<span class="hint clip">
        Against {normals.name}: {controlsInWords(normals)}
      </span>{/if}
    {#if calibrated}
      <span class="badge accent number" role="note" aria-label="Calibrated value">
        {calibrated.calibration.name}: {formatNumber(calibrated.value)}, from SUVR {formatNumber(
          calibrated.suvr,
          4,
        )}
      </span>
    {/if}
    <span class="grow"></span>
    {#if doc.results.isOutdated(results.selected)}<span class="badge warning">
        Regions as they were when fitted
      </span>{/if}
    <IconButton icon={Copy} label="Copy the table" onclick={copy} />
    <IconButton icon={Download} label="Save the table" onclick={save} />
  </div>
  <div class="scrolled">
    <table aria-label="Regional values">
      <thead>
        <tr>
          {#each table.headings as heading, column (column)}
            <th
              class={{ number: column }}
              aria-sort={sorting?.column === column
                ? sorting.sign > 0
                  ? 'ascending'
                  : 'descending'
                : undefined}
            >
              <button
                class="bare"
                onclick={() => (sorting = { column, sign: sorting?.column === column ? -sorting.sign : 1 })}
              >
                {heading}
              </button>
            </th>
          {/each}
        </tr>
      </thead>
      <tbody>
        {#each rows as [name, ...values] (name)}
          <tr class={{ active: name === selection.active?.name }}>
            <td>
              <button class="bare" onclick={() => select(name)}><span class="clip">{name}</span></button>
            </td>
            {#each values as value, column (column)}
              <td class="number">{typeof value === 'string' ? value : formatNumber(value)}</td>
            {/each}
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
{/if}

<style>
  .tools {
    --control: 1.8rem;
    flex: none;
    gap: 0.2rem;
    padding: 0.3rem 0.4rem 0 0.7rem;
  }
  b {
    margin-right: 0.6rem;
    font-weight: 600;
  }
  .scrolled {
    overflow: auto;
  }
  td {
    padding-block: 0.18rem;
  }
  td .bare {
    max-width: 20rem;
  }
  .active {
    background: var(--accent-wash);
  }
  [aria-sort] {
    color: var(--accent);
  }
</style>

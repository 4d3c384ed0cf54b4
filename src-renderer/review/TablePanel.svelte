<script lang="ts">
  import Copy from '@lucide/svelte/icons/copy';
  import Download from '@lucide/svelte/icons/download';
  import { describeCorrection } from '#shared/contract/partial-volume';
  import { STATUS_MAP } from '#shared/contract/ipc/records';
  import { Status, STATUS_NAMES } from '#shared/kinetics/fitting/status';
  import { SUVR } from '#shared/kinetics/methods/measures';
  import { calibratedOf } from '#shared/kinetics/regional/calibration';
  import { formatTable } from '#shared/text/tables';
  import { isZScore } from '#shared/comparison/normals/z-measure';
  import { asymmetryFloorInWords } from '#shared/comparison/shown-asymmetry';
  import { controlsInWords } from '#shared/comparison/normals/database';
  import { call } from '../ipc';
  import { formatNumber, resultName } from '../ui/format';
  import IconButton from '../ui/IconButton.svelte';
  import { notify, notifySaved } from '../ui/notices.svelte';
  import { oneStop } from '../ui/one-stop';
  import { Query } from '../ui/query.svelte';
  import Unanswered from '../ui/Unanswered.svelte';
  import { useDocument, useScan } from '../workspace/context';
  import { cellFormat, comparedContents, contentsOf, sortedRows, type Source } from './regional-table';
  import RoughOutline from './RoughOutline.svelte';

  const SOUND_STATUSES: string[] = [STATUS_NAMES[Status.fitted], STATUS_NAMES[Status.sharedK2ref]];
  const ORDERS = { 1: 'ascending', [-1]: 'descending' } as const;

  const doc = useDocument();
  const { series, regions } = doc;
  const scan = useScan();
  const { results, selection, overlay } = scan;

  let wantsFits = $state(false);
  let sorting = $state<{ heading: string; sign: 1 | -1 } | null>(null);

  const query = new Query(
    () => {
      const { selected, methodId, selectedMap, mapsOfMethod } = results;
      // Statistics of status codes would mean nothing.
      const map = selectedMap?.measureId === STATUS_MAP ? mapsOfMethod[0] : selectedMap;
      if (!selected || !methodId) return null;
      const key = { analysisId: selected.id, methodId };
      const compared = overlay.compared.filter(({ measureId }) => measureId === map?.measureId);
      // The table follows a renamed region, once that is saved.
      const names = regions.saving ? null : regions.list.map(({ name }) => name);
      return { ...key, map, names, all: [{ ...key, title: map?.title ?? '' }, ...compared] };
    },
    ({ map, all }) =>
      Promise.all(
        all.map(async ({ analysisId, methodId, title }) => ({
          title,
          table: await call('results.table', { analysisId, methodId, measureId: map?.measureId ?? '' }),
        })),
      ),
  );

  const measure = $derived(query.answer?.input.map?.measure);
  const isCompared = $derived((query.value?.length ?? 0) > 1);
  const showsScores = $derived(isZScore(measure?.id ?? ''));
  const showsFits = $derived(!showsScores && (wantsFits || !measure));
  const source = $derived.by((): Source => {
    if (showsScores) return 'scores';
    return showsFits ? 'fits' : 'voxels';
  });
  const analysisIds = $derived([...new Set(query.answer?.input.all.map(({ analysisId }) => analysisId))]);

  const normals = $derived(results.record?.plan.normals);
  const calibrated = $derived(
    measure?.id === SUVR.id && !isCompared && results.record ? calibratedOf(results.record.plan) : null,
  );
  /** A static scan's regions have no curves to fit. */
  const offersFits = $derived(!showsScores && (!doc.timing.isStatic || doc.input === 'plasma'));

  const table = $derived.by(() => {
    if (!query.value) return null;
    return isCompared && measure
      ? comparedContents(query.value, source, measure)
      : contentsOf(query.value[0].table, source, measure);
  });
  /** The order is kept for as long as the table has its column. */
  const sortedColumn = $derived(table?.headings.indexOf(sorting?.heading ?? '') ?? -1);
  const rows = $derived(
    sorting && table && sortedColumn >= 0
      ? sortedRows(table.rows, sortedColumn, sorting.sign)
      : (table?.rows ?? []),
  );

  /** One result's fits say so in their status. */
  const roughlyOutlined = $derived(
    showsFits && !isCompared ? [] : (query.value ?? []).flatMap(({ table }) => table.roughlyOutlined),
  );

  function calibratedRows() {
    if (!calibrated || showsFits) return [];
    const { calibration, suvr, value } = calibrated;
    const row = (name: string, mean: number) =>
      table!.headings.map((_, column) => [name, null, mean][column] ?? null);
    return [row(`${calibration.name}: composite SUVR`, suvr), row(calibration.name, value)];
  }

  /** Each row says what was done to the voxels, wherever it is pasted. */
  function text(): string {
    const { protocol } = results.selected!;
    const correction = describeCorrection(protocol);
    // Compared results say so in their headings.
    const marks = isCompared
      ? {}
      : {
          ...(correction && { 'Partial-volume correction': correction }),
          ...(protocol.denoise === 'on' && { 'Map denoised': 'yes' }),
        };
    const marksOf = (name: unknown) => ({
      ...marks,
      ...(roughlyOutlined.length && {
        Outline: roughlyOutlined.some((rough) => rough === name) ? 'unreliable' : null,
      }),
    });
    const all = [...rows, ...calibratedRows()].map((row) => [...row, ...Object.values(marksOf(row[0]))]);
    return formatTable([[...table!.headings, ...Object.keys(marksOf(''))], ...all]);
  }
  const copy = () =>
    call('clipboard.write', { text: text(), analysisIds }).then(() =>
      notify('The table is on the clipboard'),
    );

  async function save() {
    const methodIds = query.answer!.input.all.map(({ methodId }) => methodId);
    const name = [series.header.name, ...methodIds, showsFits ? 'fits' : measure?.id].join('_');
    notifySaved(await call('files.saveTable', { name, text: text(), analysisIds }));
  }

  function select(name: string) {
    const region = regions.list.find((candidate) => candidate.name === name);
    if (region) scan.goToRegion(region);
  }
</script>

{#if !results.selected}
  <p class="empty">After a fit, each region’s values are listed here.</p>
{:else if !table || !query.answer}
  <Unanswered {query} text="Reading the regions’ values…" />
{:else if !table.rows.length}
  <p class="empty">This result has no regions. Draw or import some to get their values.</p>
{:else}
  {const cellText = $derived(cellFormat(table))}
  <div class="tools row">
    <b>{isCompared ? 'Compared' : resultName(query.answer.input.methodId, results.selected.protocol)}</b>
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
    {#if showsScores && normals}<span class="hint">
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
    <table aria-label="Regional values" {@attach oneStop}>
      <thead>
        <tr>
          {#each table.headings as heading, column (column)}
            <th
              class={{ number: typeof rows[0][column] !== 'string' }}
              aria-sort={sorting && column === sortedColumn ? ORDERS[sorting.sign] : undefined}
            >
              <button
                class="bare"
                onclick={() =>
                  (sorting = { heading, sign: column === sortedColumn && sorting?.sign === 1 ? -1 : 1 })}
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
              <button class="bare" title={name} onclick={() => select(name)}>
                <span class="clip">{name}</span>
              </button>
              {#if roughlyOutlined.includes(name)}<RoughOutline />{/if}
            </td>
            {#each values as value, column (column)}
              {#if typeof value === 'string'}<td class="status">
                  <span class={{ 'badge warning': !SOUND_STATUSES.includes(value) }}>{value}</span>
                </td>{:else}<td class="number">
                  {cellText(value, column)}
                </td>{/if}
            {/each}
          </tr>
        {/each}
      </tbody>
    </table>
    {#if source === 'voxels' && !isCompared}
      <p class="hint definition">
        Left − right is 100 × (L − R) / ((L + R) / 2), of the two sides’ means. It is positive where the left
        is higher. {measure && asymmetryFloorInWords(measure)}
      </p>
    {/if}
  </div>
{/if}

<style>
  .tools {
    --control: 1.8rem;
    flex: none;
    flex-wrap: wrap;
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
  .definition {
    padding: 0.3rem 0.7rem;
  }
  td {
    padding-block: 0.05rem;
  }
  :is(td, th):not(:first-child) {
    padding-inline: 0.2rem 0.6rem;
  }
  /* The names stay in view while a table of many measures is scrolled. */
  :is(td, th):first-child {
    position: sticky;
    left: 0;
    background: var(--panel);
  }
  th:first-child {
    z-index: 2;
  }
  table {
    max-width: 100rem;
  }
  tbody tr:hover > td {
    background: var(--raised);
  }
  .status,
  td:first-child {
    white-space: nowrap;
  }
  table .bare:enabled,
  table .bare:hover:enabled {
    min-height: var(--least-target);
  }
  th .bare:enabled,
  th .bare:hover:enabled {
    min-width: var(--least-target);
    justify-content: inherit;
    line-height: 1.15;
    text-align: inherit;
    white-space: normal;
  }
  th.number {
    justify-content: end;
  }
  td .bare {
    max-width: 20rem;
  }
  .active > td:nth-child(n) {
    background: linear-gradient(var(--accent-wash) 0 0) var(--panel);
  }
  [aria-sort] {
    color: var(--accent);
  }
</style>

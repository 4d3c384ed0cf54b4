<script lang="ts">
  import type { ShownTable } from '#shared/comparison/shown-table';
  import { oneStop } from '../ui/one-stop';

  interface Props {
    table: ShownTable;
    /** The first cell of the marked row. */
    selected?: string;
    /** Makes the first cells buttons. */
    onselect?: (name: string) => void;
  }
  let { table, selected, onselect }: Props = $props();

  let search = $state('');
  const rows = $derived(
    table.rows.filter(({ cells }) => cells[0].toLowerCase().includes(search.trim().toLowerCase())),
  );

  const keepInView = (row: HTMLElement) => row.scrollIntoView({ block: 'nearest' });
</script>

<div class="scrolled">
  <table aria-label={table.title}>
    <thead>
      <tr>
        <th>
          <input
            type="search"
            aria-label="Find in the table"
            placeholder={table.headings[0]}
            bind:value={search}
          />
        </th>
        {#each table.headings.slice(1) as heading, column (column)}<th class="number">{heading}</th>{/each}
      </tr>
    </thead>
    <tbody {@attach oneStop}>
      {#each rows as { cells: [name, ...values], standsOut }, at (at)}
        <tr class={{ standsOut, active: name === selected }} {@attach name === selected && keepInView}>
          <td>
            {#if onselect}
              <button class="bare" onclick={() => onselect(name)}>{name}</button>
            {:else}{name}{/if}
          </td>
          {#each values as value, column (column)}<td class="number">{value}</td>{/each}
        </tr>
      {/each}
    </tbody>
  </table>
</div>
<p class="hint">{table.legend}</p>

<style>
  .scrolled {
    flex: 1;
    min-height: 0;
    overflow: auto;
    font-size: var(--small);
    scroll-padding-block: 3rem;
  }
  th {
    --control: 1.7rem;
  }
  th:first-child {
    padding-left: 0.15rem;
  }
  td {
    height: 25px;
    padding-block: 0;
    white-space: nowrap;
  }
  .standsOut {
    font-weight: 650;
  }
  tbody:has(.standsOut) tr:not(.standsOut) {
    color: var(--muted);
  }
  .active {
    background: var(--accent-wash);
  }
</style>

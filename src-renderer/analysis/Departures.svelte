<script lang="ts">
  import { DEPARTURE_TITLES, type Departure } from '#shared/contract/ipc/records';
  import Dialog from '../ui/Dialog.svelte';
  import { formatMoment } from '../ui/format';

  let { title, departures, onclose }: { title: string; departures: Departure[]; onclose: () => void } =
    $props();
</script>

<Dialog title="Where {title} went" widthRem={56} {onclose}>
  <table>
    <thead><tr><th>When</th><th>What</th><th>Where</th></tr></thead>
    <tbody>
      {#each departures as { leftAt, kind, place, seriesNumber, description, finished }, at (at)}
        <tr>
          <td class="when">{formatMoment(leftAt)}</td>
          <td class="what">
            {DEPARTURE_TITLES[kind]}
            {#if !finished}<span class="badge warning" title="It may have left in part or in whole">
                Not finished
              </span>{/if}
            {#if seriesNumber !== null}<p class="hint">Series {seriesNumber}, “{description}”</p>{/if}
          </td>
          <td class="place">{place}</td>
        </tr>
      {/each}
    </tbody>
  </table>
  {#if departures.some(({ kind }) => kind === 'archive')}
    <p class="hint">The send queue shows whether an archive has stored what was sent to it.</p>
  {/if}
</Dialog>

<style>
  td {
    vertical-align: baseline;
  }
  .when {
    width: 0;
    white-space: nowrap;
  }
  .what {
    min-width: 14rem;
  }
  .place {
    user-select: text;
  }
</style>

<script lang="ts">
  import Trash from '@lucide/svelte/icons/trash-2';
  import type { SeriesSummary } from '#shared/contract/ipc/records';
  import { navigation } from '../navigation.svelte';
  import { formatDate, formatExtent, formatMoment, methodName, scanTitle } from '../ui/format';
  import IconButton from '../ui/IconButton.svelte';
  import PatientLine from './PatientLine.svelte';
  import Thumbnail from './Thumbnail.svelte';

  interface Props {
    /** Of one patient. */
    series: SeriesSummary[];
    tickedIds: string[];
    ondelete: (series: SeriesSummary) => void;
  }
  let { series, tickedIds = $bindable(), ondelete }: Props = $props();

  const studies = $derived(
    [...new Set(series.map(({ studyKey }) => studyKey))].map((key) =>
      series.filter(({ studyKey }) => studyKey === key).sort((a, b) => b.kind.localeCompare(a.kind)),
    ),
  );

  function tick(id: string, ticked: boolean) {
    tickedIds = ticked ? [...tickedIds, id] : tickedIds.filter((other) => other !== id);
  }
</script>

<article>
  <header><PatientLine patient={series[0].patient} /></header>
  {#each studies as members (members[0].studyKey)}
    {const study = $derived(
      [formatDate(members[0].studyDate), members[0].studyDescription].filter(Boolean).join(' · '),
    )}
    {#if study}<p class="study hint clip">{study}</p>{/if}
    <ul>
      {#each members as member (member.id)}
        {const { id, kind, description, tracer, modality, methodIds } = $derived(member)}
        <li class="row" data-series={id}>
          <input
            type="checkbox"
            aria-label="Select {description}"
            bind:checked={() => tickedIds.includes(id), (ticked) => tick(id, ticked)}
          />
          <button
            class="bare"
            aria-label="Open {description}"
            disabled={kind === 'anatomy'}
            onclick={() => navigation.open(id)}
          >
            <Thumbnail greys={member.thumbnail} />
            <span class="lines grow">
              <span class="clip">{description}</span>
              <span class="hint clip">
                {[
                  kind === 'dynamic' ? scanTitle(member) : `${modality ?? 'Image'}, shown as anatomy`,
                  member.startTime?.slice(0, 5),
                  tracer,
                  formatExtent(member),
                ]
                  .filter(Boolean)
                  .join(' · ')}
              </span>
            </span>
            {#if member.damage}<span class="badge danger" title={member.damage}>Damaged</span>{/if}
            {#each methodIds.slice(0, 4) as methodId (methodId)}<span class="badge accent">
                {methodName(methodId)}
              </span>{/each}
            <span class="hint number imported">Imported {formatMoment(member.importedAt)}</span>
          </button>
          <IconButton icon={Trash} label="Delete {description}" onclick={() => ondelete(member)} />
        </li>
      {/each}
    </ul>
  {/each}
</article>

<style>
  article {
    flex: none;
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: 0.5rem;
    background: var(--panel);
    content-visibility: auto;
    contain-intrinsic-size: auto 8rem;
  }
  header {
    padding: 0.6rem 0.9rem;
    border-bottom: 1px solid var(--line);
  }
  .study {
    padding: 0.5rem 0.9rem 0.1rem;
  }
  li {
    gap: 0.9rem;
    padding: 0.4rem 0.5rem 0.4rem 0.9rem;
  }
  li:has(.bare:enabled):hover {
    background: var(--raised);
  }
  .bare:disabled {
    opacity: 1;
  }
  .lines {
    margin-left: 0.4rem;
  }
  .imported {
    margin-left: 1rem;
  }
</style>

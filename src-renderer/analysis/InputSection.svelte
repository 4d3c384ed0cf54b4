<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import type { Grant } from '#shared/contract/ipc/call';
  import type { InputKind } from '#shared/contract/results';
  import { chooseThen, dropZone } from '../ui/drop';
  import Menu from '../ui/Menu.svelte';
  import { useSession } from '../workspace/session.svelte';
  import Chip from './Chip.svelte';
  import PlasmaFields from './PlasmaFields.svelte';

  const INPUTS: Record<InputKind, string> = { reference: 'Reference region', plasma: 'Plasma' };

  const session = useSession();
  const { regions } = session;

  const references = $derived(regions.withRole('reference'));
  const { blood, referenceTable } = $derived(session.attachments);
  /** The usual choice. It is offered and never assumed, since it is wrong for some tracers. */
  const cerebellum = $derived(regions.list.filter(({ name }) => /cerebell.*(cortex|gr[ae]y|gm)/i.test(name)));

  function setInput(input: InputKind) {
    const methods = session.protocol.methods.length
      ? session.methods.filter(({ inputs }) => inputs.includes(input))
      : [];
    session.change({ input, methods: methods.map(({ id }) => id) });
  }

  const attach = (grants: Grant[]) =>
    session.attach(session.input === 'plasma' ? 'blood' : 'referenceTable', grants);
  const markReference = (id: string) => regions.setRole('reference', id, true);
</script>

<section class="section" aria-label="Input" {@attach dropZone(attach)}>
  <div class="kinds" role="group" aria-label="Kind of input">
    {#each Object.entries(INPUTS) as [input, title] (input)}
      <button
        class="quiet"
        aria-pressed={session.input === input}
        onclick={() => setInput(input as InputKind)}
      >
        {title}
      </button>
    {/each}
  </div>

  {#if session.input === 'reference'}
    <div class="chips stack">
      {#each references as { id, name, colour, voxels } (id)}
        <Chip
          name={voxels.length ? name : `${name} (empty)`}
          {colour}
          onremove={() => regions.setRole('reference', id, false)}
        />
      {/each}
      {#if referenceTable}
        <Chip
          name={session.protocol.reference.length ? `Not used: ${referenceTable.name}` : referenceTable.name}
          onremove={() => session.attach('referenceTable', [])}
        />
      {/if}
      {#if !session.hasReference && cerebellum.length}
        <button onclick={() => cerebellum.forEach(({ id }) => markReference(id))}>
          Use the cerebellar cortex
        </button>
      {/if}
      <Menu
        label={session.hasReference ? 'Add to the reference' : 'Choose the reference'}
        items={[
          {
            label: 'Draw a new region',
            run: () => (session.drawing.startRegion(), markReference(regions.activeId!)),
          },
          {
            label: 'A curve from a table…',
            run: () => chooseThen('table', 'Choose a table with the column “reference”', attach),
          },
          'separator',
          ...regions.list
            .filter((region) => !references.includes(region))
            .map(({ id, name }) => ({ label: name, run: () => markReference(id) })),
        ]}
      />
    </div>
  {:else}
    {#if blood.length}
      <Chip name={blood.map(({ name }) => name).join(', ')} onremove={() => session.attach('blood', [])} />
    {/if}
    <button onclick={() => chooseThen('tables', 'Choose the blood tables', attach)}>
      <Plus />Add a blood table…
    </button>
    {#if blood.length}<PlasmaFields />{/if}
  {/if}
</section>

<style>
  .kinds {
    display: grid;
    grid-template-columns: 1fr 1fr;
    padding: 0.15rem;
    border-radius: var(--radius);
    background: var(--ground);
  }
  .chips {
    gap: 0.3rem;
  }
</style>

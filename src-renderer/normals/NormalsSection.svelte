<script lang="ts">
  import Ellipsis from '@lucide/svelte/icons/ellipsis';
  import { controlsInWords } from '#shared/comparison/normals/database';
  import { isOfTracer } from '#shared/comparison/normals/suitability';
  import { zScoreOf } from '#shared/comparison/normals/z-measure';
  import type { KeptNormals } from '#shared/contract/ipc/site-references';
  import { call } from '../ipc';
  import { chooseThen } from '../ui/drop';
  import { methodName } from '../ui/format';
  import Menu from '../ui/Menu.svelte';
  import { confirm, notify, notifySaved } from '../ui/notices.svelte';
  import NumberInput from '../ui/NumberInput.svelte';
  import { useDocument, useScan } from '../workspace/context';

  const doc = useDocument();
  const { results } = useScan();

  let kept = $state.raw<KeptNormals[]>([]);
  const refresh = async () => (kept = await call('normals.list', {}));
  void refresh();

  const { tracer, ageYears } = $derived(doc.timing.acquisition);
  const chosen = $derived(doc.attachments.normals);
  const description = $derived(kept.find(({ id }) => id === chosen?.id)?.description);
  const offered = $derived(kept.filter((entry) => isOfTracer(entry.description, tracer)));

  async function choose(entry?: KeptNormals) {
    if (entry) {
      const { methodId, measure } = entry.description;
      results.wanted = { methodId, measureId: zScoreOf(measure).id };
    }
    await doc.chooseNormals(entry && { id: entry.id, name: entry.description.name });
  }

  const readFile = () =>
    chooseThen('normals', 'Choose a normal database', async ([{ token }]) => {
      const entry = await call('normals.readFile', { token });
      await refresh();
      if (isOfTracer(entry.description, tracer)) await choose(entry);
      else
        notify(
          `Kept ${entry.description.name}. It is of another tracer, so it is not offered for this scan.`,
        );
    });

  const save = async (as: 'database' | 'report') =>
    notifySaved(await call('normals.save', { normals: chosen!, as }));

  async function remove() {
    const normals = chosen!;
    const text =
      'Results keep their z-scores. Unless it was saved as a file, it would have to be built again.';
    if (!(await confirm(`Delete ${normals.name}?`, text, 'Delete'))) return;
    await choose();
    await call('normals.delete', { normals });
    await refresh();
  }

  function setAge(years: number | null) {
    if (years !== null) doc.edit({ corrections: { ...doc.protocol.edits.corrections, ageYears: years } });
  }
</script>

<section class="section">
  <div class="row head">
    <h3 class="grow">Normal database</h3>
    <Menu
      label="More for normal databases"
      icon={Ellipsis}
      iconOnly
      items={[
        { label: 'Load from a file…', run: readFile },
        { label: 'Save as a file…', disabled: !description, run: () => save('database') },
        { label: 'Save its report…', disabled: !description, run: () => save('report') },
        { label: 'Delete…', disabled: !description, run: remove },
      ]}
    />
  </div>
  <select
    aria-label="Normal database"
    bind:value={() => chosen?.id ?? '', (id) => choose(kept.find((entry) => entry.id === id))}
  >
    <option value="">None</option>
    {#if chosen && !offered.some(({ id }) => id === chosen.id)}<option value={chosen.id}>
        {chosen.name}
      </option>{/if}
    {#each offered as entry (entry.id)}<option value={entry.id}>{entry.description.name}</option>{/each}
  </select>
  {#if description}
    <p class="hint">{controlsInWords(description)}, fitted by {methodName(description.methodId)}.</p>
    {#if description.ageYears}
      <div class="field">
        <span>Patient’s age</span>
        <NumberInput
          label="Patient’s age"
          unit="years"
          blank="Not stated"
          min={0}
          max={120}
          value={ageYears ?? null}
          onchange={setAge}
        />
      </div>
    {/if}
  {/if}
</section>

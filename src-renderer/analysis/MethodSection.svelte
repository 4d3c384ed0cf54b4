<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import type { Method } from '#shared/kinetics/methods/method';
  import { methodsFor } from '#shared/kinetics/methods/registry';
  import { recommendedMethod } from '#shared/kinetics/planning/recommended';
  import { methodName } from '../ui/format';
  import Menu from '../ui/Menu.svelte';
  import { useDocument, useScan } from '../workspace/context';
  import Chip from './Chip.svelte';
  import Evidence from './Evidence.svelte';

  const doc = useDocument();
  const { results } = useScan();

  /** Of a few late frames, Patlak's plot can be had with blood. */
  const suitsStatic = ({ windowStartMin, forTrappedTracers }: Method) =>
    !!windowStartMin || (doc.input === 'plasma' && !!forTrappedTracers);

  const [first, ...others] = $derived(results.nextMethods);
  const offered = $derived(
    methodsFor(doc.input).filter((method) => !doc.timing.isStatic || suitsStatic(method)),
  );
  const recommended = $derived(recommendedMethod(doc.input, doc.timing));
  const groupOf = (method: Method) => {
    if (method === recommended) return 'Recommended';
    if (method.comparisonOnly) return 'For comparison only';
    return method.regionalOnly ? 'Regions only' : 'Other methods';
  };
  const labelOf = ({ id, title }: Method) => `${methodName(id)}: ${title}`;

  /** The recommended method alone is the default analysis, which may adapt to the scan. */
  function choose(ids: string[]) {
    const methods = [...new Set(ids)];
    // A static scan's default brings SUV along, so that taking SUV away must name what is left.
    const dropsSuv = doc.timing.isStatic && otherIds.length > 0;
    const isDefault = methods.length === 1 && methods[0] === recommended.id && !dropsSuv;
    doc.change({ input: doc.input, methods: isDefault ? [] : methods });
  }
  const otherIds = $derived(others.map(({ id }) => id));
</script>

<section class="section">
  <div class="row head">
    <h3 class="grow">Method</h3>
    <Menu
      label="Fit another method in the same run"
      icon={Plus}
      iconOnly
      items={offered
        .filter((method) => !results.nextMethods.includes(method))
        .map((method) => ({ label: labelOf(method), run: () => choose([first.id, ...otherIds, method.id]) }))}
    />
  </div>
  <select
    aria-label="Method"
    title={first.citation}
    bind:value={() => first.id, (id) => choose([id, ...otherIds])}
  >
    {#each new Set(offered.map(groupOf)) as group (group)}
      <optgroup label={group}>
        {#each offered.filter((method) => groupOf(method) === group) as method (method.id)}
          <option value={method.id}>{labelOf(method)}</option>
        {/each}
      </optgroup>
    {/each}
  </select>
  <p class={['hint', { caution: first.comparisonOnly }]}>{first.guidance}</p>
  {#if !doc.protocol.methods.length}<Evidence key="method" />{/if}
  {#if results.nextMethods.some(({ needs }) => needs.dose)}<Evidence key="dose" />{/if}
  {#each others as method (method.id)}
    <Chip
      name={labelOf(method)}
      onremove={() => choose([first.id, ...otherIds.filter((id) => id !== method.id)])}
    />
  {/each}
</section>

<style>
  /* A method's name is longer than a line, and only this appearance lets it wrap. */
  section select {
    appearance: base-select;
    align-items: center;
    height: auto;
    min-height: var(--control);
    padding: 0.3rem 0.55rem;
    line-height: 1.25;
    white-space: normal;
  }
  select::picker-icon {
    color: var(--muted);
    font-size: 0.7rem;
  }
  .caution {
    color: var(--warning);
  }
</style>

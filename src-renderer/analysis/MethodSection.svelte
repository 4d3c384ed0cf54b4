<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import type { Method } from '#shared/kinetics/methods/method';
  import { defaultMethod, methodsFor } from '#shared/kinetics/methods/registry';
  import { methodName } from '../ui/format';
  import Menu from '../ui/Menu.svelte';
  import { useSession } from '../workspace/session.svelte';
  import Chip from './Chip.svelte';

  const session = useSession();

  const [first, ...others] = $derived(session.methods);
  const offered = $derived(methodsFor(session.input));
  const groupOf = (method: Method) => {
    if (method === defaultMethod(session.input)) return 'Recommended';
    if (method.comparisonOnly) return 'For comparison only';
    return method.regionalOnly ? 'Regions only' : 'Other methods';
  };
  const labelOf = ({ id, title }: Method) => `${methodName(id)}: ${title}`;

  const choose = (ids: string[]) => session.change({ input: session.input, methods: [...new Set(ids)] });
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
        .filter((method) => !session.methods.includes(method))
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
  {#each others as method (method.id)}
    <Chip
      name={labelOf(method)}
      onremove={() => choose([first.id, ...otherIds.filter((id) => id !== method.id)])}
    />
  {/each}
</section>

<style>
  .head {
    margin: -0.4rem -0.4rem -0.4rem 0;
  }
  .caution {
    color: var(--warning);
  }
</style>

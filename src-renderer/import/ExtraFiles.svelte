<script lang="ts">
  import type { Grant } from '#shared/contract/ipc/call';
  import { companionKind, type Candidate } from '#shared/contract/ipc/import';

  interface Props {
    anatomies: Candidate[];
    companions: Grant[];
    anatomyIds: string[];
    companionTokens: string[];
  }
  let { anatomies, companions, anatomyIds = $bindable(), companionTokens = $bindable() }: Props = $props();
</script>

{#if anatomies.length || companions.length}
  <h3>Also import for this patient</h3>
  <div>
    {#each companions as { token, name } (token)}
      <label class="row">
        <input type="checkbox" value={token} bind:group={companionTokens} />
        <span class="clip" title={name}>{name}</span>
        <span class="badge">{companionKind(name) === 'blood' ? 'Blood' : 'Regions'}</span>
      </label>
    {/each}
    {#each anatomies as { id, description } (id)}
      <label class="row">
        <input type="checkbox" value={id} bind:group={anatomyIds} />
        <span class="clip" title={description}>{description}</span>
        <span class="badge">Anatomy</span>
      </label>
    {/each}
  </div>
{/if}

<style>
  div {
    display: grid;
    grid-template-columns: 1fr 1fr;
    gap: 0.3rem 1.5rem;
  }
</style>

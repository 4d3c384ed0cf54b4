<script lang="ts">
  import Play from '@lucide/svelte/icons/play';
  import Progress from '../ui/Progress.svelte';
  import Switch from '../ui/Switch.svelte';
  import { useSession } from '../workspace/session.svelte';
  import ProtocolMenu from './ProtocolMenu.svelte';

  const session = useSession();
  const { results, view } = session;
</script>

<footer class="stack">
  {#if !results.job.running}<Progress job={results.job} />{/if}
  {#if session.missing}
    <p class="hint">{session.missing}</p>
  {:else}
    <Switch
      label="Refit when something changes"
      checked={view.refitOnChange}
      onchange={(on) => (view.refitOnChange = on)}
    />
  {/if}
  <div class="action">
    {#if results.job.running}
      <Progress job={results.job} />
    {:else}
      <div class="row">
        <button
          class="primary grow"
          title="Fit (Ctrl+Enter)"
          disabled={!!session.missing}
          onclick={() => results.fit(false)}
        >
          <Play />Fit
        </button>
        <ProtocolMenu />
      </div>
    {/if}
  </div>
</footer>

<style>
  footer {
    flex: none;
    padding: 0.7rem 0.8rem;
    border-top: 1px solid var(--line);
  }
  .action {
    --control: 2.4rem;
  }
</style>

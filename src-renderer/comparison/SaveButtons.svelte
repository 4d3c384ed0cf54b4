<script lang="ts">
  import type { SavedAs } from '#shared/contract/ipc/comparison';
  import type { CallOptions } from '../ipc';
  import { notifySaved } from '../ui/notices.svelte';
  import { runWithProgress } from '../ui/run-with-progress';

  /** `save` is null while there is nothing to save. */
  let { save }: { save: ((savedAs: SavedAs, options: CallOptions) => Promise<string | null>) | null } =
    $props();

  async function saveAs(savedAs: SavedAs, title: string) {
    notifySaved(await runWithProgress(title, (options) => save!(savedAs, options)));
  }
</script>

<button disabled={!save} onclick={() => saveAs('pdf', 'Save the report')}>Report as PDF…</button>
<button class="primary" disabled={!save} onclick={() => saveAs('files', 'Save the tables and maps')}>
  Save tables and maps…
</button>

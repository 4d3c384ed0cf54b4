<script lang="ts">
  import { counted } from '#shared/text/format';
  import SimulationDialog from './analysis/SimulationDialog.svelte';
  import { importFiles, importFolder, openDemo, showImport } from './import/commands';
  import { call, on } from './ipc';
  import BinDialog from './library/BinDialog.svelte';
  import FitQueueDialog from './library/FitQueueDialog.svelte';
  import LibraryView from './library/LibraryView.svelte';
  import { onMenu, passUndoToText, type Commands } from './menu-commands';
  import { navigation } from './navigation.svelte';
  import { PACS_COMMANDS } from './pacs/commands.svelte';
  import BackgroundJobs from './ui/BackgroundJobs.svelte';
  import { dialogs } from './ui/dialogs.svelte';
  import { dropZone } from './ui/drop';
  import Message from './ui/Message.svelte';
  import Notices from './ui/Notices.svelte';
  import { announce, messageOf, notify, reportError } from './ui/notices.svelte';
  import { runWithProgress } from './ui/run-with-progress';
  import KeysDialog from './workspace/KeysDialog.svelte';
  import Workspace from './workspace/Workspace.svelte';

  async function backUp() {
    const folder = await runWithProgress('Back up the library', (options) =>
      call('library.backUp', {}, options),
    );
    if (folder) notify(`The backup is in ${folder}`);
  }

  async function restore() {
    if (!(await navigation.showLibrary())) return;
    await runWithProgress('Restore the library', (options) => call('library.restore', {}, options), {
      takesOver: true,
    });
  }

  async function announceRecovery() {
    const { scans, results, damage } = await call('library.recovered', {});
    if (damage.length) reportError(damage.join(' '));
    const found = [scans && counted(scans, 'scan'), results && counted(results, 'result')].filter(Boolean);
    if (found.length)
      announce(
        `The library’s database was behind its folders. Voxkin has recovered ${found.join(' and ')} from them. Check your saved protocols and archives, which only the database holds.`,
      );
  }

  // The workspace has the commands that act on a scan.
  const COMMANDS: Commands = {
    'import-files': importFiles,
    'import-folder': importFolder,
    'open-demo': openDemo,
    'show-library': () => navigation.showLibrary(),
    'back-up': backUp,
    restore,
    'fit-queue': () => dialogs.open(FitQueueDialog, {}),
    bin: () => dialogs.open(BinDialog, {}),
    ...PACS_COMMANDS,
    simulations: () => dialogs.open(SimulationDialog, {}),
    keys: () => dialogs.open(KeysDialog, {}),
  };

  $effect(() => onMenu(COMMANDS));
  $effect(() => on('worker-lost', reportError));
  $effect(passUndoToText);
  $effect(() => on('results', () => navigation.opened || navigation.refresh()));
  void navigation.refresh();
  void announceRecovery();
</script>

<main {@attach dropZone((grants) => showImport(grants))}>
  {#if navigation.opened}
    {#key navigation.opened}
      <svelte:boundary>
        <Workspace opened={navigation.opened} />
        {#snippet failed(error)}
          <div class="empty">
            <Message severity="error" text="This scan cannot be shown. {messageOf(error)}" />
            <button onclick={() => navigation.showLibrary()}>Back to the library</button>
          </div>
        {/snippet}
      </svelte:boundary>
    {/key}
  {:else if navigation.library}
    <LibraryView all={navigation.library} />
  {/if}
  <BackgroundJobs />
</main>

{#each dialogs.shown as dialog (dialog)}
  <dialog.component {...dialog.props} />
{/each}
<Notices />

<style>
  main {
    display: flex;
    flex-direction: column;
    height: 100%;
  }
</style>

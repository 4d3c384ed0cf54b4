<script lang="ts">
  import InboxIcon from '@lucide/svelte/icons/inbox';
  import { describeCaller } from '#shared/contract/pacs';
  import Dialog from '../ui/Dialog.svelte';
  import { dialogs } from '../ui/dialogs.svelte';
  import Message from '../ui/Message.svelte';
  import { inbox } from './inbox.svelte';
  import InboxRow from './InboxRow.svelte';
  import ReceiverDialog from './ReceiverDialog.svelte';

  let { onclose }: { onclose: () => void } = $props();

  const { receiver } = $derived(inbox);
  void inbox.refresh();
</script>

<Dialog title="Received from scanners" widthRem={62} {onclose}>
  {#if receiver}
    {const { settings, enabled, isListening, isPreset, failure, problems } = $derived(receiver)}
    <div class="row">
      <span class={['badge', { good: isListening, danger: failure }]} role="status">
        {isListening ? 'Listening' : failure ? 'Not listening' : enabled ? 'Starting' : 'Off'}
      </span>
      <span class="grow muted">
        {#if enabled && settings}
          As {settings.aeTitle} on port {settings.port} of {settings.address}, for
          {settings.callers.map(describeCaller).join(', ')}
        {:else}
          Scanners cannot send to this computer.
        {/if}
      </span>
      {#if isPreset}
        <span class="badge">Set by the site</span>
      {:else}
        <button onclick={() => dialogs.open(ReceiverDialog, { receiver })}>Set up the receiver…</button>
      {/if}
    </div>
    {#if failure}<Message severity="error" text={failure} />{/if}
    {#each problems as problem (problem)}<Message severity="warning" text={problem} />{/each}
  {/if}
  <ul class="stack transfers">
    {#each inbox.studies as study (study.uid)}
      <InboxRow {study} onimport={onclose} />
    {:else}
      <li class="empty"><InboxIcon />Nothing is waiting to be imported.</li>
    {/each}
  </ul>
  {#snippet footer()}
    <p class="grow hint">What was received stays here, outside backups, until you remove it.</p>
    <button class="primary" onclick={onclose}>Done</button>
  {/snippet}
</Dialog>

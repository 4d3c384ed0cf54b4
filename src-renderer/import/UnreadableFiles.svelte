<script lang="ts">
  import { counted } from '#shared/text/format';
  import Message from '../ui/Message.svelte';

  let { count }: { count: number } = $props();
</script>

{#if count}
  <Message
    severity="warning"
    text="{counted(count, 'file')} could not be read: damaged, cut short or locked."
  />
{/if}

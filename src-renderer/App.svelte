<script lang="ts">
  import { dialogs } from './ui/dialogs.svelte';
  import Notices from './ui/Notices.svelte';
</script>

<main><h1>Voxkin</h1></main>

{#each dialogs.shown as dialog (dialog)}
  <dialog.component {...dialog.props} />
{/each}
<Notices />

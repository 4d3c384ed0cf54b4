<script lang="ts">
  import Dialog from './Dialog.svelte';
  import type { Job } from './job.svelte';
  import Progress from './Progress.svelte';

  let { title, job, onclose }: { title: string; job: Job; onclose: () => void } = $props();

  $effect(() => () => job.cancel());
  $effect(() => {
    if (!job.running && !job.error) onclose();
  });
</script>

<Dialog {title} {onclose}><Progress {job} /></Dialog>

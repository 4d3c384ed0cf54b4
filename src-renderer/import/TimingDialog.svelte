<script lang="ts">
  import type { Corrections } from '#shared/contract/acquisition';
  import type { SeriesHeader } from '#shared/contract/scan';
  import Dialog from '../ui/Dialog.svelte';
  import AcquisitionReview, { isUsable } from './AcquisitionReview.svelte';

  interface Props {
    title: string;
    header: SeriesHeader;
    corrections: Corrections;
    onapply: (corrections: Corrections) => void;
    onclose: () => void;
  }
  let { title, header, corrections, onapply, onclose }: Props = $props();

  let edited = $derived(corrections);

  function apply() {
    onapply(edited);
    onclose();
  }
</script>

<Dialog {title} widthRem={56} {onclose}>
  <AcquisitionReview {header} bind:corrections={edited} mayHaveReferenceTable />
  {#snippet footer()}
    <button onclick={onclose}>Cancel</button>
    <button class="primary" disabled={!isUsable(header, edited)} onclick={apply}>Apply</button>
  {/snippet}
</Dialog>

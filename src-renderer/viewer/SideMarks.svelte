<script lang="ts">
  /** The sides of the patient at the left, right, top and bottom of the positioned box around it. */
  let { sides }: { sides: readonly string[] } = $props();
</script>

{#each sides as side, edge (edge)}
  <b class={['left', 'right', 'top', 'bottom'][edge]} data-label>{side}</b>
{/each}

<style>
  b {
    position: absolute;
    padding: 0 0.25rem;
    border-radius: 0.25rem;
    background: #000c;
    color: var(--warning);
    font-size: 1rem;
    font-weight: 600;
    line-height: 1.2;
    pointer-events: none;
  }
  .left,
  .right {
    top: 50%;
    translate: 0 -50%;
  }
  .top,
  .bottom {
    left: 50%;
    translate: -50% 0;
  }
  .left {
    left: 0.2rem;
  }
  .right {
    right: 0.2rem;
  }
  .top {
    top: 0.15rem;
  }
  .bottom {
    bottom: 0.15rem;
  }
</style>

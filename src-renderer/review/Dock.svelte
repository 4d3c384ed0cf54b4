<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import ChevronUp from '@lucide/svelte/icons/chevron-up';
  import IconButton from '../ui/IconButton.svelte';
  import Tabs from '../ui/Tabs.svelte';
  import { useSession } from '../workspace/session.svelte';
  import AdvisorPanel from './AdvisorPanel.svelte';
  import AgreementPanel from './AgreementPanel.svelte';
  import BloodPanel from './BloodPanel.svelte';
  import CurvePanel from './CurvePanel.svelte';
  import FindingsPanel from './FindingsPanel.svelte';
  import TablePanel from './TablePanel.svelte';

  const PANELS = {
    Curve: CurvePanel,
    Table: TablePanel,
    Blood: BloodPanel,
    Agreement: AgreementPanel,
    Findings: FindingsPanel,
    Advisor: AdvisorPanel,
  };
  /** As shares of the window's middle column. */
  const HEIGHTS = ['auto', '35%', '68%'];

  const { results } = useSession();

  let selected = $state<keyof typeof PANELS>('Curve');
  let size = $state(1);

  const Panel = $derived(PANELS[selected]);
  const warnings = $derived(results.findings.filter(({ severity }) => severity !== 'note').length);
  const tabs = $derived(
    (Object.keys(PANELS) as (typeof selected)[]).map((id) => ({
      id,
      title: id,
      count: id === 'Findings' ? warnings : 0,
    })),
  );
</script>

<section aria-label="Review" style:height={HEIGHTS[size]}>
  <Tabs label="Review" {tabs} bind:selected={() => selected, (id) => ([selected, size] = [id, size || 1])}>
    <IconButton
      icon={ChevronUp}
      label="Enlarge this panel"
      disabled={size === HEIGHTS.length - 1}
      onclick={() => size++}
    />
    <IconButton icon={ChevronDown} label="Shrink this panel" disabled={!size} onclick={() => size--} />
  </Tabs>
  {#if size}<div role="tabpanel" aria-label={selected}><Panel /></div>{/if}
</section>

<style>
  section,
  div {
    display: flex;
    flex-direction: column;
    min-height: 0;
  }
  section {
    flex: none;
    border-top: 1px solid var(--line);
    background: var(--panel);
  }
  div {
    flex: 1;
  }
</style>

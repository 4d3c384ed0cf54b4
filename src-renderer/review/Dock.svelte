<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import ChevronUp from '@lucide/svelte/icons/chevron-up';
  import IconButton from '../ui/IconButton.svelte';
  import Tabs from '../ui/Tabs.svelte';
  import { useDocument, useScan } from '../workspace/context';
  import { Advisor } from './advisor.svelte';
  import AdvisorPanel from './AdvisorPanel.svelte';
  import AgreementPanel from './AgreementPanel.svelte';
  import BloodPanel from './BloodPanel.svelte';
  import CurvePanel from './CurvePanel.svelte';
  import MotionPanel from './MotionPanel.svelte';
  import QualityChecksPanel from './QualityChecksPanel.svelte';
  import TablePanel from './TablePanel.svelte';

  const PANELS = {
    Curve: CurvePanel,
    Table: TablePanel,
    Blood: BloodPanel,
    Motion: MotionPanel,
    Agreement: AgreementPanel,
    'Quality checks': QualityChecksPanel,
  };
  const TABS = [...(Object.keys(PANELS) as (keyof typeof PANELS)[]), 'Advisor' as const];
  /** As shares of the window's middle column. */
  const HEIGHTS = ['auto', '35%', '68%'];

  const { results } = useScan();
  const doc = useDocument();
  const advisor = new Advisor(doc);

  function suitsScan(tab: (typeof TABS)[number]): boolean {
    if (!doc.timing.isStatic) return true;
    if (tab === 'Blood') return doc.input === 'plasma';
    if (tab === 'Curve' || tab === 'Motion') return doc.series.frameCount > 1;
    return tab !== 'Agreement' && tab !== 'Advisor';
  }

  let selected = $state<(typeof TABS)[number]>(doc.timing.isStatic ? 'Table' : 'Curve');
  let size = $state(1);

  const warnings = $derived(results.selected?.warnings.length ?? 0);
  const tabs = $derived(
    TABS.filter(suitsScan).map((id) => ({
      id,
      title: id,
      count: id === 'Quality checks' ? warnings : 0,
    })),
  );

  export function select(id: typeof selected) {
    selected = id;
    size ||= 1;
  }
</script>

<section aria-label="Review" style:height={HEIGHTS[size]}>
  <Tabs label="Review" {tabs} bind:selected={() => selected, select}>
    <IconButton
      icon={ChevronUp}
      label="Enlarge this panel"
      disabled={size === HEIGHTS.length - 1}
      onclick={() => size++}
    />
    <IconButton icon={ChevronDown} label="Shrink this panel" disabled={!size} onclick={() => size--} />
  </Tabs>
  {#if size}<div role="tabpanel" aria-label={selected}>
      {#if selected === 'Advisor'}<AdvisorPanel {advisor} />{:else}{const Panel = $derived(
          PANELS[selected],
        )}<Panel />{/if}
    </div>{/if}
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

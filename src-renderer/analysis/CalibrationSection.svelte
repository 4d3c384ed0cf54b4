<script lang="ts">
  import Ellipsis from '@lucide/svelte/icons/ellipsis';
  import sameJson from 'fast-deep-equal';
  import type { Calibration } from '#shared/contract/stored/calibration';
  import { findTracer } from '#shared/acquisition/tracers/find';
  import { equationOf, isForTracer } from '#shared/kinetics/regional/calibration';
  import { listed } from '#shared/text/format';
  import { call } from '../ipc';
  import { dialogs } from '../ui/dialogs.svelte';
  import { chooseThen } from '../ui/drop';
  import Menu from '../ui/Menu.svelte';
  import { confirm, notify, notifySaved } from '../ui/notices.svelte';
  import { useDocument } from '../workspace/context';
  import CalibrationDialog from './CalibrationDialog.svelte';

  const doc = useDocument();

  let saved = $state.raw<Calibration[]>([]);
  const refresh = async () => (saved = await call('calibrations.list', {}));
  void refresh();

  const { tracer } = $derived(doc.timing.acquisition);
  const reference = $derived(doc.usualReference ? [doc.usualReference] : doc.protocol.reference);
  const chosen = $derived(doc.protocol.suvrCalibration);
  const suitable = $derived(saved.filter((calibration) => isForTracer(calibration, tracer)));
  /** A protocol may have brought one that the library does not hold. */
  const offered = $derived(
    !chosen || suitable.some((calibration) => sameJson(calibration, chosen))
      ? suitable
      : [chosen, ...suitable],
  );

  const choose = (suvrCalibration: Calibration | null) => doc.change({ suvrCalibration });

  async function save(calibration: Calibration) {
    await call('calibrations.save', { calibration });
    await refresh();
    if (isForTracer(calibration, tracer)) choose(calibration);
    else notify(`Saved ${calibration.name}. It is offered for scans of ${calibration.tracer}.`);
  }

  function create() {
    if (!tracer || !reference.length)
      return notify('A calibration needs the scan’s tracer and reference region.');
    dialogs.open(CalibrationDialog, {
      tracer: findTracer(tracer)?.name ?? tracer,
      reference,
      pvc: doc.protocol.pvc,
      regionNames: doc.regions.list.map(({ name }) => name),
      takenNames: suitable.map(({ name }) => name),
      onsave: save,
    });
  }

  const readFile = () =>
    chooseThen('calibration', 'Choose a calibration', async ([{ token }]) => {
      const calibration = await call('calibrations.readFile', { token });
      const earlier = saved.find(
        ({ name, tracer }) => name === calibration.name && tracer === calibration.tracer,
      );
      const text = earlier && !sameJson(earlier, calibration) && `The library holds ${equationOf(earlier)}.`;
      if (!text || (await confirm('Replace the calibration?', text, 'Replace'))) await save(calibration);
    });

  async function remove({ name, tracer }: Calibration) {
    if (!(await confirm(`Delete ${name}?`, 'Results that were made with it keep their values.', 'Delete')))
      return;
    await call('calibrations.delete', { name, tracer });
    choose(null);
    await refresh();
  }
</script>

<section class="section">
  <div class="row head">
    <h3 class="grow">Calibration</h3>
    <Menu
      label="More for calibrations"
      icon={Ellipsis}
      iconOnly
      items={[
        { label: 'New calibration…', run: create },
        { label: 'Load from a file…', run: readFile },
        {
          label: 'Save as a file…',
          disabled: !chosen,
          run: async () => notifySaved(await call('calibrations.writeFile', { calibration: chosen! })),
        },
        { label: 'Delete…', disabled: !chosen, run: () => remove(chosen!) },
      ]}
    />
  </div>
  <select
    aria-label="Calibration of SUVR"
    bind:value={
      () => offered.findIndex((calibration) => sameJson(calibration, chosen)),
      (at) => choose(offered[at] ?? null)
    }
  >
    <option value={-1}>None</option>
    {#each offered as { name }, at (at)}<option value={at}>{name}</option>{/each}
  </select>
  {#if chosen}
    <p class="hint">
      {equationOf(chosen)}, of {listed(chosen.regions, 4)}, against {listed(chosen.reference)}.
    </p>
  {/if}
</section>

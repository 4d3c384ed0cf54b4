<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import { exportMap } from '../export/commands';
  import { call, type CallOptions } from '../ipc';
  import { onMenu, type Commands } from '../menu-commands';
  import { fileReport, saveReport } from '../report/commands';
  import Menu from '../ui/Menu.svelte';
  import { confirm, notify, notifySaved } from '../ui/notices.svelte';
  import { runWithProgress } from '../ui/run-with-progress';
  import { useDocument, useScan } from './context';

  let { savePicture }: { savePicture: () => Promise<void> } = $props();

  const doc = useDocument();
  const scan = useScan();
  const { results } = scan;

  /** While a fit runs, the selected result is not the one on screen. */
  const analysisId = $derived(doc.results.job.running ? undefined : results.selected?.id);

  async function save(
    title: string,
    write: (analysisId: string, options: CallOptions) => Promise<string | null>,
  ) {
    const id = analysisId;
    if (!id) return notify('There is no finished result to save.');
    const warning = results.outdatedWarning;
    if (warning && !(await confirm('Export a result that is out of date?', warning, 'Export it'))) return;
    notifySaved(await runWithProgress(title, (options) => write(id, options)));
  }
  const saveMaps = (inTemplate = false) =>
    save('Save the maps', (analysisId, options) =>
      call('outputs.saveMaps', { analysisId, inTemplate }, options),
    );

  const COMMANDS: Commands = {
    'save-maps': () => saveMaps(),
    'save-report': () => saveReport(scan, 'pdf'),
    'save-picture': () => savePicture(),
  };
  $effect(() => onMenu(COMMANDS));
</script>

<Menu
  label="Export"
  icon={Download}
  items={[
    { label: 'Map as DICOM, or to PACS…', disabled: !analysisId, run: () => exportMap(scan) },
    { label: 'Maps as NIfTI…', disabled: !analysisId, run: () => saveMaps() },
    {
      label: 'Maps as NIfTI, also in template space…',
      disabled: !analysisId || !doc.sources.templateBatch,
      run: () => saveMaps(true),
    },
    { label: 'View as PNG…', run: savePicture },
    'separator',
    { label: 'Report as DICOM, or to PACS…', disabled: !analysisId, run: () => fileReport(scan) },
    { label: 'Report as PDF…', disabled: !analysisId, run: () => saveReport(scan, 'pdf') },
    { label: 'Report as HTML…', disabled: !analysisId, run: () => saveReport(scan, 'html') },
  ]}
/>

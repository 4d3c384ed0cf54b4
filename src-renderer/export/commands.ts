import { warningsOf } from '#shared/contract/ipc/outdated';
import type { AnalysisSummary } from '#shared/contract/ipc/records';
import { resultTitle } from '#shared/kinetics/regional/result-words';
import { counted } from '#shared/text/format';
import { dialogs } from '../ui/dialogs.svelte';
import { resultName, withUnit } from '../ui/format';
import { notify } from '../ui/notices.svelte';
import type { ScanDocument } from '../document/scan-document.svelte';
import type { ShownScan } from '../scene/shown-scan.svelte';
import DicomExportDialog from './DicomExportDialog.svelte';

/** Exports the selected map, in the colours and over the image that are on screen. */
export function exportMap({ doc, results, overlay, base }: ShownScan): void {
  const { series, view } = doc;
  const { selectedMap } = results;
  const { scale } = overlay;
  const { shown } = base;
  if (!selectedMap || !scale || !shown || doc.results.job.running)
    return notify('There is no finished map to export.');
  if (overlay.isDifference)
    return notify('A difference is not a saved map. Show one of the two, and export that.');
  const { analysisId, methodId, measureId, measure } = selectedMap;
  const { opacity, smooth } = view;
  const map = {
    key: { analysisId, methodId, measureId },
    display: {
      colourMap: overlay.fixedColourMap ?? view.colourMap,
      opacity,
      smooth,
      range: scale.range,
      threshold: scale.threshold,
      window: base.window,
    },
    base:
      shown.kind === 'anatomy' && shown.volume
        ? { anatomyId: shown.seriesId, voxelToRas: shown.volume.grid.voxelToRas }
        : { frameIndices: shown.frameIndices },
  };
  const method = resultName(methodId, results.selected!.protocol);
  // SUVR and SUV are the names of their own methods.
  const by = method.startsWith(measure.id) ? method.slice(measure.id.length) : ` ${method}`;
  dialogs.open(DicomExportDialog, {
    series,
    // Reactive arrays cannot be sent to another process.
    map: JSON.parse(JSON.stringify(map)),
    subject: `${resultTitle(measure, results.selected!.protocol)}, by ${method}`,
    title: `${withUnit(measure.id, measure.unit)}${by}, result ${results.selected?.number}`,
    warnings: warningsOf(results.selected!, doc),
  });
}

export function exportRegions({ series, regions }: ScanDocument): void {
  const count = regions.list.filter(({ voxels }) => voxels.length).length;
  dialogs.open(DicomExportDialog, { series, map: null, subject: counted(count, 'region'), title: '' });
}

/** The regions that a corrected result was measured in. */
export function exportOutlines(doc: ScanDocument, result: AnalysisSummary): void {
  dialogs.open(DicomExportDialog, {
    series: doc.series,
    map: null,
    outlinesOf: result.id,
    subject: `The regions of result #${result.number}, as they were fitted to the scan`,
    title: `Fitted outlines, result ${result.number}`,
    warnings: warningsOf(result, doc),
  });
}

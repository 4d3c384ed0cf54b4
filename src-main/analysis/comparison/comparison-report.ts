import { changeMaps, scanMaps } from '#shared/comparison/change-maps';
import type { Change, Comparison } from '#shared/comparison/compare-scans';
import { lassenChart, regionsToPlot, scatterChart, timeChart } from '#shared/comparison/comparison-charts';
import { changeTable, lassenSummary, scanTitle } from '#shared/comparison/comparison-tables';
import { quantityOf } from '#shared/comparison/shown-table';
import { html } from '#shared/text/html';
import { figure } from '../outputs/report/charts';
import { factList, page, checkList } from '../outputs/report/parts';
import { mapRow, procedureFacts, shownTable, slicesAbove } from './report-parts';

function mapSection(comparison: Comparison) {
  const { first, changes } = comparison;
  const maps = scanMaps(comparison);
  if (!maps.length) return null;
  const [low, high] = maps[0].scale.range;
  const slices = slicesAbove(maps[0].volume, (low + high) / 2);
  const scans = [first, ...changes.map(({ scan }) => scan)];
  return html`<h2>Maps, on one colour scale</h2>
    ${maps.map((map, at) => mapRow(scanTitle(scans[at]), map, slices))}
    ${changes.map(({ scan: { letter } }, at) => {
      const { difference, percent } = changeMaps(comparison, maps, at + 1);
      return [
        mapRow(`${letter} − A`, difference, slices),
        mapRow(`${letter} − A, as a per cent of A`, percent, slices, difference.volume),
      ];
    })}`;
}

function changeSection(comparison: Comparison, change: Change) {
  const { scan, regions, lassen } = change;
  if (!regions.length) return null;
  const table = changeTable(comparison, change);
  return html`<h2>${table.title}</h2>
    ${lassen && html`<p><b>${lassenSummary(lassen)}</b></p>`}
    <div class="charts">
      ${lassen && figure(lassenChart(lassen, scan.letter))}${figure(scatterChart(comparison, change))}
    </div>
    ${shownTable(table)}`;
}

function methodsText({ aligned, regions, changes, hasOccupancy }: Comparison): string {
  const sentences = [
    aligned &&
      'Each later scan was registered rigidly to scan A, and its map was resampled by cubic interpolation.',
    regions
      ? "Values are the maps' means in the regions of scan A, over the voxels that have a plausible estimate in both. An interval combines the noise in the region, that of the reference region, and the error of registration."
      : "Values are the fits of each scan's own regional curves, and intervals come from their standard errors.",
    hasOccupancy && 'Occupancy is 100·(1 − BPND in the later scan / BPND in scan A).',
    changes.some(({ lassen }) => lassen) &&
      "The Lassen plot (Cunningham et al., J Cereb Blood Flow Metab 2010;30:46) was fitted by Deming regression, with jackknife intervals over regions. It assumes one occupancy and one VND in all of them. No interval covers an error of the blood's measurement.",
  ];
  return sentences.filter(Boolean).join(' ');
}

/** `patient` names them, where that is known. */
export function comparisonReport(comparison: Comparison, patient?: string): string {
  const { measure, first, changes, problems } = comparison;
  const scans = [first, ...changes.map(({ scan }) => scan)];
  const plotted = changes.length > 1 ? regionsToPlot(comparison) : [];
  return page(
    `Comparison of ${scans.length} PET scans`,
    html`${factList({ ...(patient && { Patient: patient }), Measure: quantityOf(measure), ...procedureFacts(first.procedure) })}
      <ul>
        ${scans.map((scan) => html`<li>${scanTitle(scan)}</li>`)}
      </ul>
      <h2>Quality checks</h2>
      ${checkList(problems)} ${mapSection(comparison)}
      ${
        plotted.length > 0 &&
        html`<h2>Over time</h2>
          ${figure(timeChart(comparison, plotted))}`
      }
      ${changes.map((change) => changeSection(comparison, change))}
      <h2>Methods</h2>
      <p>${methodsText(comparison)}</p>`,
  );
}

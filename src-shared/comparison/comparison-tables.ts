import type { Cell } from '../text/tables';
import type { Change, ComparedScan, Comparison } from './compare-scans';
import { cellsOf, excludesZero, headingsOf, intervalText, tenths } from './interval';
import type { Lassen } from './lassen';
import { LEAST_BINDING, occupancyOf } from './regional-change';
import { formatFor, quantityOf, type ShownTable } from './shown-table';

/** As `A: sub-01, 2026-03-01 10:00`. */
export const scanTitle = ({ letter, name, scannedAt }: ComparedScan) =>
  `${letter}: ${name}${scannedAt ? `, ${scannedAt.slice(0, 16).replace('T', ' ')}` : ''}`;

/** `<name>_comparison.tsv`: a row for each region and later scan. */
export function comparisonCells({ measure, changes, times, hasOccupancy }: Comparison): Cell[][] {
  const headings = [
    ...['name', 'volume_mL', 'measure', 'value_a', 'value_b'],
    ...headingsOf('difference'),
    ...headingsOf('change_percent'),
    ...(hasOccupancy ? headingsOf('occupancy_percent') : []),
    ...['scan', 'time'],
  ];
  const rows = changes.flatMap(({ scan, regions }, at) =>
    regions.map((region) => [
      ...[region.name, region.volumeMl, measure.id, region.before, region.after],
      ...cellsOf(region.difference),
      ...cellsOf(region.changePercent),
      ...(hasOccupancy ? cellsOf(occupancyOf(region)) : []),
      ...[scan.letter, times.values[at + 1]],
    ]),
  );
  return [headings, ...rows];
}

/** `<name>_lassen.tsv`: a row for each later scan. */
export function lassenCells({ changes }: Comparison): Cell[][] {
  const rows = changes.flatMap(({ scan, lassen }) =>
    lassen
      ? [[scan.letter, lassen.points.length, ...cellsOf(lassen.occupancyPercent), ...cellsOf(lassen.vnd)]]
      : [],
  );
  return [['scan', 'regions', ...headingsOf('occupancy_percent'), ...headingsOf('VND')], ...rows];
}

export function lassenSummary({ occupancyPercent, vnd, points }: Lassen): string {
  const ofVnd = Number.isNaN(vnd.value) ? 'too little to tell VND' : `VND ${intervalText(vnd)} mL/cm³`;
  return `Occupancy ${intervalText(occupancyPercent, tenths)}%, ${ofVnd}, from ${points.length} regions.`;
}

export function changeTable(comparison: Comparison, { scan, regions }: Change): ShownTable {
  const { measure, hasOccupancy } = comparison;
  const covered = comparison.regions ? 'noise and registration' : 'noise';
  const format = formatFor(regions.map(({ before }) => before));
  const ofOccupancy = ` Occupancy is given where A's BPND is at least ${LEAST_BINDING}.`;
  return {
    title: `${quantityOf(measure)} from A to ${scan.letter}`,
    headings: [
      'Region',
      'A',
      scan.letter,
      'Difference',
      'Change (%)',
      ...(hasOccupancy ? ['Occupancy (%)'] : []),
    ],
    rows: regions.map((region) => ({
      cells: [
        region.name,
        format(region.before),
        format(region.after),
        intervalText(region.difference, format),
        intervalText(region.changePercent, tenths),
        ...(hasOccupancy ? [intervalText(occupancyOf(region), tenths)] : []),
      ],
      standsOut: excludesZero(region.difference),
    })),
    legend: `In brackets, the 95% interval for ${covered}; bold where it leaves out 0. It does not cover how a patient varies from day to day.${hasOccupancy ? ofOccupancy : ''}`,
  };
}

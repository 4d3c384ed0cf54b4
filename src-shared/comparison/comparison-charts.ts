import type { Chart, ChartSeries } from '../display/chart';
import type { Change, Comparison } from './compare-scans';
import type { Lassen } from './lassen';
import { isSizeable } from './regional-change';
import { quantityOf } from './shown-table';

const PLOTTED_REGIONS = 4;

/** Every region's later value against its first. */
export function scatterChart({ measure }: Comparison, { scan, regions }: Change): Chart {
  const x = regions.map(({ before }) => before);
  const ends = [Math.min(0, ...x.filter(Number.isFinite)), Math.max(0, ...x.filter(Number.isFinite))];
  return {
    title: `Regions in ${scan.letter} against A`,
    xLabel: `${quantityOf(measure)} in A`,
    yLabel: `${quantityOf(measure)} in ${scan.letter}`,
    series: [
      { label: 'Regions', x, y: regions.map(({ after }) => after), style: 'points', colour: 0 },
      { label: 'No change', x: ends, y: ends, style: 'dashed', colour: 3 },
    ],
  };
}

export function lassenChart({ points, occupancyPercent, vnd, intercept }: Lassen, letter: string): Chart {
  const x = points.map(({ before }) => before);
  const ends = [Math.max(0, Math.min(...x, vnd.value || Infinity)), Math.max(...x)];
  const line = ends.map((vt) => (occupancyPercent.value / 100) * vt + intercept);
  return {
    title: `Lassen plot, A − ${letter}`,
    xLabel: 'VT in A (mL/cm³)',
    yLabel: `VT in A − VT in ${letter} (mL/cm³)`,
    series: [
      {
        label: 'Regions',
        x,
        y: points.map(({ before, after }) => before - after),
        style: 'points',
        colour: 0,
      },
      { label: 'Fit', x: ends, y: line, style: 'line', colour: 1 },
    ],
  };
}

/** The few regions of some size with the highest values in the first scan. */
export function regionsToPlot({ changes: [{ regions }] }: Comparison): string[] {
  return regions
    .filter((region) => Number.isFinite(region.before) && isSizeable(region))
    .sort((a, b) => b.before - a.before)
    .slice(0, PLOTTED_REGIONS)
    .map(({ name }) => name);
}

/** Some regions' values over time. A bar is the interval of a scan's difference from the first. */
export function timeChart({ measure, changes, times }: Comparison, names: readonly string[]): Chart {
  const order = [...times.values.keys()].sort((a, b) => times.values[a] - times.values[b]);
  const x = order.map((at) => times.values[at]);
  const courses = names.map((name, colour) => {
    const own = changes.map(({ regions }) => regions.find((region) => region.name === name));
    const values = [own[0]?.before ?? NaN, ...own.map((region) => region?.after ?? NaN)];
    const y = order.map((at) => values[at]);
    const bars = own.flatMap((region, at): ChartSeries[] => {
      if (!region) return [];
      const ends = [region.difference.low, region.difference.high].map((end) => region.before + end);
      return [{ label: '', x: ends.map(() => times.values[at + 1]), y: ends, style: 'line', colour }];
    });
    const line: ChartSeries = { label: name, x, y, style: 'line', colour };
    return { line, marks: [...bars, { ...line, label: '', style: 'points' } as const] };
  });
  return {
    title: `${measure.id} over time`,
    xLabel: times.label,
    yLabel: quantityOf(measure),
    series: [...courses.map(({ line }) => line), ...courses.flatMap(({ marks }) => marks)],
  };
}

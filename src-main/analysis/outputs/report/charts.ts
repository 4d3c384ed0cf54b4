import type { CurveFit, Plan } from '#shared/contract/results';
import { html, Markup } from '#shared/text/html';
import { reviewCurve } from '#shared/kinetics/fitting/curve-fit';
import { measuresOf } from '#shared/kinetics/fitting/estimator';
import type { Chart, ChartSeries } from '#shared/display/chart';
import { lineChartSvg } from '#shared/display/line-chart';
import type { Agreement } from '#shared/trust/agreement';

const SHOWN_REGIONS = 5;
const LONGEST_LABEL = 20;
const TIME = 'Time after injection (min)';

export const figure = (chart: Chart) =>
  html`<figure class="chart">${new Markup(lineChartSvg(chart))}</figure>`;
const activity = (unit: string | null) => `Activity${unit ? ` (${unit})` : ''}`;
const shortened = (name: string) =>
  name.length > LONGEST_LABEL ? `${name.slice(0, LONGEST_LABEL - 1)}…` : name;

export function inputCharts({ setup, plasmaSteps, highBindingCurve, unit }: Plan): Markup[] {
  const curves = Object.entries({
    Reference: setup.reference,
    'High binding': highBindingCurve,
    'Mask mean': setup.meanCurve,
  });
  const series = curves.flatMap(([label, y], colour): ChartSeries[] =>
    y ? [{ label, x: setup.frames.midMin, y, style: 'points', colour }] : [],
  );
  return [
    figure({ title: 'Tissue curves', xLabel: TIME, yLabel: activity(unit), series }),
    ...plasmaSteps.map((step) =>
      figure({
        title: step.title,
        xLabel: TIME,
        yLabel: step.unit,
        series: step.series.map(({ label, timeMin, values, style }, colour) => ({
          label: shortened(label),
          x: timeMin,
          y: values,
          style,
          colour,
        })),
      }),
    ),
  ];
}

/** A few regions, from the highest estimate to the lowest, each with its model. */
export function fitChart({ setup, regionCurves, unit }: Plan, fits: readonly CurveFit[]): Markup | null {
  const mainOf = (at: number) => fits[at].estimates[measuresOf(setup, fits[at].methodId)[0].id];
  const ranked = [...fits.keys()]
    .filter((at) => Number.isFinite(mainOf(at)))
    .sort((a, b) => mainOf(b) - mainOf(a));
  if (!ranked.length) return null;
  const shown = new Set(
    Array.from(
      { length: SHOWN_REGIONS },
      (_, at) => ranked[Math.round((at * (ranked.length - 1)) / (SHOWN_REGIONS - 1))],
    ),
  );
  const x = setup.frames.midMin;
  const series = [...shown].flatMap((at, colour): ChartSeries[] => {
    const { name, measured, model } = reviewCurve(setup, fits[at].methodId, regionCurves[at]);
    return [
      { label: shortened(name), x, y: measured, style: 'points', colour },
      { label: 'its fit', x, y: model ?? [], style: 'line', colour },
    ];
  });
  return figure({ title: 'Regional curves and fits', xLabel: TIME, yLabel: activity(unit), series });
}

export function agreementChart({ measureId, standard, points, slope, intercept }: Agreement): Markup {
  const x = points.map((point) => point.standard);
  const ends = [Math.min(...x), Math.max(...x)];
  return figure({
    title: 'Agreement with regional fits',
    xLabel: `${measureId} of the regional curve (${standard})`,
    yLabel: `Mean ${measureId} of the map, without outliers`,
    series: [
      { label: 'Identity', x: [0, ends[1]], y: [0, ends[1]], style: 'line', colour: 9 },
      {
        label: 'Regression',
        x: ends,
        y: ends.map((value) => slope * value + intercept),
        style: 'line',
        colour: 1,
      },
      { label: 'Regions', x, y: points.map((point) => point.map), style: 'points', colour: 0 },
    ],
  });
}

import type { GroupAnalysis } from '#shared/comparison/analyse-group';
import {
  comparisonsTable,
  meansTable,
  qualityCharts,
  qualityTable,
  retestTable,
} from '#shared/comparison/group-tables';
import { quantityOf, type ShownTable } from '#shared/comparison/shown-table';
import { html, type Markup } from '#shared/text/html';
import { figure } from '../outputs/report/charts';
import { factList, page, checkList } from '../outputs/report/parts';
import { procedureFacts, shownTable } from './report-parts';

/** Red, among the report's colours. */
const OUTLIER_COLOUR = 2;

const section = (table: ShownTable) =>
  table.rows.length > 0 &&
  html`<h2>${table.title}</h2>
    ${shownTable(table)}`;

/** The cohort at a glance: every scan is a point, and only those that stand out are listed. */
function qualitySection(analysis: GroupAnalysis): Markup {
  const table = qualityTable(analysis);
  const rows = table.rows.filter(({ standsOut }) => standsOut);
  return html`<h2>Scans that stand out</h2>
    <div class="charts">${qualityCharts(analysis, OUTLIER_COLOUR).map(figure)}</div>
    ${rows.length ? shownTable({ ...table, rows }) : html`<p>None.</p>`}`;
}

function methodsText({ comparisons, settings }: GroupAnalysis): string {
  const variances = settings.equalVariances
    ? 'one residual variance (analysis of covariance)'
    : "each group's own residual variance and Satterthwaite's degrees of freedom, as in Welch's test, or a small group's own where the other is much larger";
  const sentences = [
    "Values are the fits of each region's mean curve. A participant with several scans counts once, with their mean.",
    comparisons.length > 0 &&
      `Groups were compared in each region by least squares, with ${variances}. Two-sided p-values${settings.equalVariances ? '' : ' of the Behrens-Fisher test, or of the former where larger,'} were adjusted over all regions and groups by Holm's method, and for the false discovery rate by Benjamini and Hochberg's.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

/** `mapRows` are the pictures of each group's maps. */
export function groupReport(analysis: GroupAnalysis, mapRows: readonly Markup[]): string {
  const { measure, procedure, groups, scans, problems } = analysis;
  const facts = {
    Measure: quantityOf(measure),
    Scans: String(scans.length),
    Participants: groups.map(({ name, participants }) => `${participants.length} in ${name}`).join(', '),
    ...procedureFacts(procedure),
  };
  return page(
    'Analysis of a group of PET scans',
    html`${factList(facts)} ${checkList(problems)} ${qualitySection(analysis)}
      ${[comparisonsTable, meansTable, retestTable].map((tableOf) => section(tableOf(analysis)))}
      ${
        mapRows.length > 0 &&
        html`<h2>Maps in template space</h2>
          ${mapRows}`
      }
      <h2>Methods</h2>
      <p>${methodsText(analysis)}</p>`,
  );
}

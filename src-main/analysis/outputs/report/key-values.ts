// The few regional values that a report's first page has room for.
import { isGroupName } from '#shared/atlas/names';
import { asymmetryFloorInWords, isTooLowForAsymmetry } from '#shared/comparison/shown-asymmetry';
import type { CurveFit, Measure } from '#shared/contract/results';
import { estimatedMeasures } from '#shared/kinetics/fitting/estimator';
import { Status } from '#shared/kinetics/fitting/status';
import { standardErrorOf } from '#shared/kinetics/methods/measures';
import { asymmetryPercentOf } from '#shared/kinetics/regional/map-statistics';
import { isOutsideBrain, regionsNamed, sideOf } from '#shared/kinetics/regional/region-names';
import { fixed } from '#shared/text/format';
import { html, type Markup } from '#shared/text/html';
import type { Analysis } from './analysis';
import { estimateFormat, headingOf, withStatus } from './columns';
import { table } from './parts';
import { ASYMMETRY_IN_WORDS, sourceOfEstimates } from './regional-table';

const MOST_ROWS = 7;

/** One region, or a left one and then its right one. */
interface Row {
  name: string;
  fits: CurveFit[];
}

const capitalised = (name: string) => name.replace(/^./, (first) => first.toUpperCase());
/** FreeSurfer runs the words of a gyrus's name together. */
export const spaced = (name: string) =>
  name.replace(
    /(caudal|rostral|(anter|poster|super|infer)ior|middle|lateral|medial|transverse|isthmus|pars)(?=[a-z])/g,
    '$& ',
  );
const isTissue = (name: string) => !isOutsideBrain(name) && !/vent(ricle)?$/i.test(name);
const isSound = ({ status }: CurveFit) => status === Status.fitted || status === Status.sharedK2ref;

function pairedRows(fits: readonly CurveFit[]): Row[] {
  const groups = new Map<string | CurveFit, CurveFit[]>();
  for (const fit of fits) {
    const key = sideOf(fit.name)?.rest ?? fit;
    groups.set(key, [...(groups.get(key) ?? []), fit]);
  }
  return [...groups.values()].flatMap((group) => {
    const [left, right] = ['left', 'right'].map((side) =>
      group.find(({ name }) => sideOf(name)?.side === side),
    );
    if (group.length !== 2 || !left || !right)
      return group.map((fit) => ({ name: capitalised(fit.name), fits: [fit] }));
    const name = sideOf(left.name)!.rest.replace(/^ctx (.*)/, (_, part: string) => `${spaced(part)} cortex`);
    return [{ name: capitalised(name), fits: [left, right] }];
  });
}

function asymmetryCell({ fits }: Row, measure: Measure): string {
  const [left, right] = fits.map(({ estimates }) => estimates[measure.id]);
  const percent = asymmetryPercentOf(left, right);
  return isTooLowForAsymmetry(measure, [left, right]) || Number.isNaN(percent) ? '–' : fixed(percent, 1);
}

/** `fits` are one method's. The reader's own regions come first, and then the most unusual or the highest. */
export function keyValues(
  { plan, regions }: Analysis,
  fits: readonly CurveFit[],
  measure: Measure,
): Markup | null {
  const reference = plan.protocol.reference
    .flatMap((text) => regionsNamed(regions, text))
    .map(({ name }) => name);
  const targets = fits.filter(({ name }) => !reference.includes(name) && isTissue(name));
  if (!targets.length) return null;
  const scores = plan.normals?.methodId === fits[0].methodId ? plan.normals.regions : [];
  const zOf = (fit: CurveFit) => scores.find(({ name }) => name === fit.name)?.z ?? NaN;
  const drawn = regions
    .filter(({ name, label }) => label === null && !isGroupName(name))
    .map(({ name }) => name);

  function weightOf(fit: CurveFit): number {
    const weight = scores.length ? Math.abs(zOf(fit)) : fit.estimates[measure.id];
    return isSound(fit) && Number.isFinite(weight) ? weight : -Number.MAX_VALUE;
  }
  const isDrawn = (row: Row) => Number(row.fits.some(({ name }) => drawn.includes(name)));
  const heaviest = (row: Row) => Math.max(...row.fits.map(weightOf));
  const all = pairedRows(targets).sort((a, b) => isDrawn(b) - isDrawn(a) || heaviest(b) - heaviest(a));
  const rows = all.slice(0, MOST_ROWS);

  const format = estimateFormat(fits, measure);
  // Only the main measure is scored, and its z must not pass for that of another, such as R1.
  const [scored] = estimatedMeasures(plan.setup, fits[0].methodId);
  const zName = scored.id === measure.id ? 'z' : `${scored.id}\u00a0z`;
  function cellOf(fit: CurveFit): string {
    const score = Number.isFinite(zOf(fit)) ? `, ${zName}\u00a0${fixed(zOf(fit), 1)}` : '';
    return isSound(fit) ? format(fit) + score : withStatus(format(fit) + score, fit);
  }
  const hasPairs = rows.some((row) => row.fits.length === 2);
  const hasSingles = rows.some((row) => row.fits.length === 1);
  const heading = headingOf(measure);
  const headings = [
    ...(hasSingles ? [heading] : []),
    ...(hasPairs ? [`Left ${heading}`, `Right ${heading}`, 'Left − right (%)'] : []),
  ];
  const cells = rows.map((row) => {
    const isPair = row.fits.length === 2;
    const single = isPair ? '' : cellOf(row.fits[0]);
    const pair = isPair ? [...row.fits.map(cellOf), asymmetryCell(row, measure)] : ['', '', ''];
    return [row.name, ...(hasSingles ? [single] : []), ...(hasPairs ? pair : [])];
  });

  const hasErrors = standardErrorOf(measure).id in fits[0].estimates;
  const order = scores.length ? 'furthest from normal' : 'highest';
  const choice = `${rows.some(isDrawn) ? 'Drawn regions, then the' : 'The'} ${order}`;
  return html`<section class="whole">
    ${table(['Region', ...headings], cells)}
    <p class="quiet">
      ${measure.title}, ${sourceOfEstimates(plan)}${hasErrors && ', ± its standard error'}.
      ${hasPairs && ASYMMETRY_IN_WORDS} ${hasPairs && asymmetryFloorInWords(measure)}
      ${all.length > rows.length && `${choice} are listed here, and all ${fits.length} regions on a later page.`}
    </p>
  </section>`;
}

// The answer: what was measured, what the reader makes of it, what speaks against it, and the map itself.
import { referenceNamesOf } from '#shared/comparison/plan-facts';
import type { Problem } from '#shared/contract/problem';
import { processingOf } from '#shared/contract/processing';
import type { CurveFit, Measure, Plan } from '#shared/contract/results';
import { DIAGNOSTICS } from '#shared/kinetics/methods/measures';
import { methodById } from '#shared/kinetics/methods/registry';
import { calibratedOf, equationOf } from '#shared/kinetics/regional/calibration';
import { resultTitle } from '#shared/kinetics/regional/result-words';
import { estimatedMeasures } from '#shared/kinetics/fitting/estimator';
import { sum } from '#shared/numerics/vectors';
import { counted, figures, listed } from '#shared/text/format';
import { html, type Markup } from '#shared/text/html';
import { isWarning } from '#shared/trust/quality-checks';
import type { Analysis } from './analysis';
import { standing, studyFacts } from './facts';
import { keyValues } from './key-values';
import { checkList } from './parts';

const MOST_WARNINGS = 3;
/** A printed line holds about so many characters, and the page so many lines of text beside two rows of slices. */
const LINE_LENGTH = 85;
const LINES_BESIDE_ALL_SLICES = 7;

/** What a report leads with. */
export interface Answer {
  methodId: string;
  measure: Measure;
  /** Null for a method that gives no map. */
  picture: Markup | null;
  fits: readonly CurveFit[];
}

function calibratedValue(plan: Plan): Markup | null {
  const calibrated = calibratedOf(plan);
  if (!calibrated) return null;
  const { calibration, suvr, value } = calibrated;
  return html`<p class="value">${calibration.name}: ${figures(value)}</p>
    <p class="quiet">
      From an SUVR of ${suvr.toFixed(3)} in ${listed(calibration.regions)}, against
      ${listed(calibration.reference)}: ${equationOf(calibration)}. The equation is the site's own, for
      ${calibration.tracer}.
    </p>`;
}

function warningsInBrief(warnings: readonly Problem[]): Markup {
  if (!warnings.length) return html`<p class="quiet">The quality checks gave no warning.</p>`;
  const more = warnings.length - MOST_WARNINGS;
  return html`${checkList(warnings.slice(0, MOST_WARNINGS), ({ message }) => message)}
  ${more > 0 && html`<p><b>And ${counted(more, 'more warning')}: see “Quality checks”.</b></p>`}`;
}

/** A map of z-scores, of errors or of a fit's own workings has no regional estimate, so the main measure stands in. */
function tabulatedMeasure({ setup }: Plan, { methodId, measure }: Answer): Measure {
  const estimated = estimatedMeasures(setup, methodId).filter(({ id }) => !DIAGNOSTICS.includes(id));
  return estimated.find(({ id }) => id === measure.id) ?? estimated[0];
}

/** With much to read, half of the slices make way, so that the map and its values stay on the page. */
function isCrowded({ plan, reading = {} }: Analysis, warnings: readonly Problem[]): boolean {
  const paragraphs = [
    ...(reading.impression?.trim().split('\n') ?? []),
    ...warnings.slice(0, MOST_WARNINGS).map(({ message }) => message),
  ];
  const boxes = [!reading.signature, reading.outdatedNote, reading.supersedes, plan.compositeSuvr].filter(
    Boolean,
  );
  const lineCounts = paragraphs.map((text) => Math.ceil(text.length / LINE_LENGTH) || 1);
  const headingLines = reading.impression ? 2 : 0;
  return headingLines + sum(lineCounts) + 3 * boxes.length > LINES_BESIDE_ALL_SLICES;
}

export function firstPage(analysis: Analysis, answer: Answer, problems: readonly Problem[]): Markup {
  const { plan, regions, reading } = analysis;
  const warnings = problems.filter(isWarning);
  // The command line may have given it by label numbers.
  const reference = referenceNamesOf(plan.protocol.reference, regions);
  const how = [methodById(answer.methodId).title, ...processingOf(plan.protocol)].filter(
    (words) => words !== answer.measure.title,
  );
  const impression = reading?.impression?.trim();
  return html`<section class="first${isCrowded(analysis, warnings) && ' crowded'}">
    ${standing(analysis)} ${studyFacts(analysis)}
    <h2 class="answer">${resultTitle(answer.measure, { ...plan.protocol, reference })}</h2>
    <p class="quiet">${how.join(' · ')}</p>
    ${calibratedValue(plan)}
    ${
      impression &&
      html`<h3>Impression</h3>
        <p class="impression">${impression}</p>`
    }
    ${warningsInBrief(warnings)} ${answer.picture}
    ${keyValues(analysis, answer.fits, tabulatedMeasure(plan, answer))}
  </section>`;
}

export function keyImageSection({ reading }: Analysis): Markup | null {
  if (!reading?.keyImages?.length) return null;
  const figureOf = ({ png, caption }: { png: Uint8Array; caption: string }, at: number) =>
    html`<figure class="key-image">
      <img alt="Key image ${at + 1}" src="data:image/png;base64,${Buffer.from(png).toString('base64')}" />
      <p><b>${at + 1}.</b> ${caption}</p>
    </figure>`;
  return html`<h2>Key images</h2>
    ${reading.keyImages.map(figureOf)}`;
}

// Which results, and which of their measures, may be set side by side.
import { findTracer } from '../acquisition/tracers/find';
import { InputError, type Problem } from '../contract/problem';
import type { Dissimilarity } from '../contract/remedy';
import type { Measure } from '../contract/results';
import { Status, STATUS_NAMES } from '../kinetics/fitting/status';
import { BPND } from '../kinetics/methods/measures';
import { listed } from '../text/format';
import type { FittedResult } from './fitted-result';
import { describeDifference, differencesBetween, procedureOf, TRACER, type Procedure } from './procedure';

export interface Mismatch {
  kind: Dissimilarity;
  /** A sentence. */
  message: string;
}

/** The first difference of each sort among some results. `names` are what the user knows them by. */
export function mismatchesAmong(results: readonly FittedResult[], names: readonly string[]): Mismatch[] {
  const mismatches = new Map<string, Mismatch>();
  // Each fact is held against the first result that records it.
  const seen: Procedure = {};
  const seenIn: Record<string, string> = {};
  results.map(procedureOf).forEach((procedure, at) => {
    for (const difference of differencesBetween(seen, procedure)) {
      const { title } = difference;
      const message = `${seenIn[title]} and ${names[at]} differ in ${describeDifference(difference)}.`;
      if (!mismatches.has(title))
        mismatches.set(title, { kind: title === TRACER ? 'tracer' : 'method', message });
    }
    for (const [title, value] of Object.entries(procedure)) {
      seen[title] ??= value;
      seenIn[title] ??= names[at];
    }
  });
  return [...mismatches.values()];
}

/** Refuses what the user has not allowed. What they have allowed becomes a warning. */
export function refuseMismatches(
  mismatches: readonly Mismatch[],
  allowed: readonly Dissimilarity[],
): Problem[] {
  const refused = mismatches.filter(({ kind }) => !allowed.includes(kind));
  if (refused.length) {
    throw new InputError(refused.map(({ message }) => message).join(' '), {
      code: 'not-comparable',
      remedy: { id: 'allow-different', kinds: [...new Set(refused.map(({ kind }) => kind))] },
    });
  }
  return mismatches.map(({ kind, message }) => ({
    severity: 'warning',
    code: `different-${kind}`,
    message: `${message} That alone can make the values differ.`,
  }));
}

/** The lesser settings, which shift a method's values without making it another. */
function settingsOf({ protocol }: FittedResult) {
  if (!protocol) return null;
  const { endMin, tstarMin, weights, settings, motion } = protocol;
  return {
    'end of the fit': endMin,
    't*': tstarMin,
    weights,
    "method's settings": settings,
    'motion correction': motion,
  };
}

const DOUBTFUL_STATUSES: string[] = [STATUS_NAMES[Status.implausible], STATUS_NAMES[Status.unreliable]];

/** What a result's own page would warn of, and a table of many would hide. */
function resultFindings(results: readonly FittedResult[], names: readonly string[]): Problem[] {
  const problems: Problem[] = [];
  const outdated = names.filter((_, at) => results[at].isOutdated);
  if (outdated.length) {
    const message = `Out of date, since regions or corrections have changed: ${listed(outdated)}. Fit again first.`;
    problems.push({ severity: 'warning', code: 'out-of-date', message });
  }
  const doubtful = results.flatMap(({ rows }, at) =>
    rows
      .filter(({ status = '' }) => DOUBTFUL_STATUSES.includes(status))
      .map(({ name }) => `${name} of ${names[at]}`),
  );
  if (doubtful.length) {
    const message = `The regional fit is unreliable or implausibly high in ${listed(doubtful, 6)}.`;
    problems.push({ severity: 'warning', code: 'doubtful-fits', message });
  }
  return problems;
}

/** What is doubtful in the results, what could not be checked, and the lesser settings that differ. */
export function doubtsAmong(results: readonly FittedResult[], names: readonly string[]): Problem[] {
  const problems = resultFindings(results, names);
  const untraced = names.filter((_, at) => !results[at].tracer);
  if (untraced.length) {
    const message = `No tracer is recorded for ${listed(untraced, 6)}, so check that all scans are of the same one.`;
    problems.push({ severity: 'note', code: 'tracer-unchecked', message });
  }
  if (results.some(({ protocol }) => protocol?.pvc === 'gtm')) {
    const message = 'GTM corrects the regional values for partial volume, and no map.';
    problems.push({ severity: 'note', code: 'maps-uncorrected', message });
  }
  const settings = results.flatMap((result) => Object.entries(settingsOf(result) ?? {}));
  const differing = [...new Set(settings.map(([title]) => title))].filter(
    (wanted) =>
      new Set(settings.flatMap(([title, value]) => (title === wanted ? JSON.stringify(value) : []))).size > 1,
  );
  if (differing.length) {
    const message = `The scans were fitted with different settings: ${listed(differing)}.`;
    problems.push({ severity: 'warning', code: 'different-settings', message });
  }
  return problems;
}

/** Deposits are reported as ratios, and no drug occupies them. */
const isOfDeposits = ({ tracer }: FittedResult) =>
  ['Amyloid', 'Tau'].includes(findTracer(tracer)?.target ?? '');

export function sharedMeasures([first, ...others]: readonly FittedResult[]): Measure[] {
  const isIn = ({ measures }: FittedResult, { id, unit }: Measure) =>
    measures.some((measure) => measure.id === id && measure.unit === unit);
  return first.measures.filter((measure) => others.every((other) => isIn(other, measure)));
}

/** Unless one is named: BPND for a receptor tracer where there is one, and otherwise the main measure. */
export function chooseMeasure(results: readonly FittedResult[], wanted?: string): Measure {
  const shared = sharedMeasures(results);
  if (!shared.length) {
    const mains = new Set(results.map(({ measures }) => measures[0]?.id ?? 'nothing'));
    throw new InputError(`The results have no measure in common: they give ${listed([...mains])}.`);
  }
  if (!wanted) return (!results.some(isOfDeposits) && shared.find(({ id }) => id === BPND.id)) || shared[0];
  const named = shared.find(({ id }) => id.toLowerCase() === wanted.toLowerCase());
  if (named) return named;
  throw new InputError(`Not every result has ${wanted}. They share ${listed(shared.map(({ id }) => id))}.`);
}

/** Of each scan's results, that of the method which most scans have. A scan without it keeps its first. */
export function ofCommonestMethod<Result extends FittedResult>(
  scans: readonly (readonly Result[])[],
): Result[] {
  const all = scans.flat();
  const countOf = (id: string) => all.filter(({ methodId }) => methodId === id).length;
  // Among equals, the one that the protocol names first.
  const methodIds = new Set(
    all.flatMap(({ protocol, methodId }) => [...(protocol?.methods ?? []), methodId]),
  );
  const [commonest] = [...methodIds].sort((a, b) => countOf(b) - countOf(a));
  return scans.map((results) => results.find(({ methodId }) => methodId === commonest) ?? results[0]);
}

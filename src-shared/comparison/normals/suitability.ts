// Whether a scan may be set against a database's controls. A z-score takes any other difference for disease.
import { tracerKey } from '../../acquisition/tracers/find';
import type { Acquisition } from '../../contract/acquisition';
import { InputError, type Problem } from '../../contract/problem';
import { atlasRouteOf } from '../../contract/registration';
import type { NormalsDescription } from '../../contract/stored/normal-database';
import { methodById } from '../../kinetics/methods/registry';
import { listed, rounded } from '../../text/format';
import type { FittedResult } from '../fitted-result';
import { differencesBetween, procedureOf, TRACER, type Procedure } from '../procedure';

/** A straight line in age is not to be trusted further than this beyond the controls. */
const FURTHEST_YEARS = 10;
/** Beyond the controls' own times. */
export const TIME_MARGIN_MIN = { warn: 10, refuse: 30 };

export type Processed = Pick<
  FittedResult,
  | 'tracer'
  | 'methodId'
  | 'protocol'
  | 'referenceNames'
  | 'registrations'
  | 'hasOwnLabels'
  | 'hasFittedOutlines'
>;

function regionsInWords({ hasOwnLabels, registrations }: Processed): string {
  if (hasOwnLabels) return "the user's own labels";
  const isByAnatomy = atlasRouteOf(registrations) === 'atlas-on-anatomy';
  return isByAnatomy ? 'the atlas by way of an MR image' : 'the atlas on the scan alone';
}

/** Stricter than for two scans, whose user sees both: every setting that moves the method's values is in it. */
export function normalProcedureOf(result: Processed): Procedure {
  const protocol = result.protocol!;
  const { needs, parameters, hasFixedWeights, fitsK2ref } = methodById(result.methodId);
  const isOfBlood = protocol.input === 'plasma' && !needs.dose;
  const settings = {
    ...(needs.tstar && { 't*': protocol.tstarMin }),
    ...(needs.k2ref && !isOfBlood && { 'k2′': protocol.k2ref }),
    ...(fitsK2ref && { 'undetermined curves': protocol.undetermined }),
    ...(!hasFixedWeights && { weights: protocol.weights }),
    ...(isOfBlood && { 'blood volume': protocol.plasma.bloodVolume }),
    ...Object.fromEntries(parameters.map(({ key, title }) => [title.toLowerCase(), protocol.settings[key]])),
  };
  return {
    ...procedureOf(result),
    // SUV is the same whatever reference the methods beside it had.
    ...(needs.dose && { input: 'the injected dose' }),
    regions: regionsInWords(result),
    ...Object.fromEntries(Object.entries(settings).map(([title, value]) => [title, String(value)])),
  };
}

const subjectOf = ({ name }: NormalsDescription) => `The normal database "${name}"`;
const CODE = 'normals-mismatch';

export const isOfTracer = ({ procedure }: NormalsDescription, tracer: string | null) =>
  tracer !== null && tracerKey(tracer) === tracerKey(procedure[TRACER]);

const beyond = (value: number, [least, most]: [number, number]) => Math.max(0, least - value, value - most);

/** What the header alone can tell, so that a wrong database is refused before the fit. Gives what is left to warn of. */
export function checkPatient(description: NormalsDescription, { tracer, ageYears }: Acquisition): Problem[] {
  const subject = subjectOf(description);
  if (!isOfTracer(description, tracer)) {
    const fault = tracer ? `the scan's tracer is ${tracer}` : 'the scan does not name its tracer';
    throw new InputError(`${subject} is of ${description.procedure[TRACER]}, and ${fault}.`, {
      code: CODE,
      remedy: { id: 'give-tracer' },
    });
  }
  if (!description.ageYears) return [];
  if (ageYears === undefined)
    throw new InputError(`${subject} allows for age, and the patient's is not known.`, {
      code: 'no-age',
      remedy: { id: 'give-age' },
    });
  const years = beyond(ageYears, description.ageYears);
  const ages = `The patient is ${rounded(ageYears)}, and the controls of "${description.name}" are ${description.ageYears.join(' to ')} years old.`;
  if (years > FURTHEST_YEARS)
    throw new InputError(
      `${ages} They say nothing of somebody more than ${FURTHEST_YEARS} years from them. Use a database that covers that age.`,
      { code: CODE },
    );
  const message = `${ages} The z-scores assume that the controls' trend with age goes on.`;
  return years ? [{ severity: 'warning', code: 'normals-age', message }] : [];
}

export function refuseOtherMethod(description: NormalsDescription, methodIds: readonly string[]): void {
  if (methodIds.includes(description.methodId)) return;
  throw new InputError(
    `${subjectOf(description)} is of the method ${description.methodId}, and this fit has ${listed(methodIds)}. Fit the scan as the controls were, or use another database.`,
    { code: CODE },
  );
}

export function refuseOtherProcedure(description: NormalsDescription, result: Processed): void {
  const differences = differencesBetween(description.procedure, normalProcedureOf(result));
  if (!differences.length) return;
  const words = differences.map(
    ({ title, values: [theirs, own] }) => `its ${title} is ${theirs}, and this fit's is ${own}`,
  );
  throw new InputError(
    `${subjectOf(description)} was made in another way: ${words.join('; ')}. Fit the scan as the controls were, or use another database.`,
    { code: CODE },
  );
}

/** Uptake ratios and fitted values both change with the time at which a scan ends. */
export function checkScanTime(description: NormalsDescription, endMin: number | null): Problem[] {
  const warning = (message: string): Problem[] => [{ severity: 'warning', code: 'normals-time', message }];
  if (endMin === null || !description.endMin)
    return warning(
      'It is not known whether the scan was taken as long after injection as the controls’. The z-scores assume so.',
    );
  const minutes = beyond(endMin, description.endMin);
  const times = `The scan ends ${rounded(endMin)} min after injection, and the controls' at ${[...new Set(description.endMin)].join(' to ')} min.`;
  if (minutes > TIME_MARGIN_MIN.refuse)
    throw new InputError(`${times} Use a database whose scans were timed alike.`, { code: CODE });
  return minutes > TIME_MARGIN_MIN.warn ? warning(`${times} That alone can move the z-scores.`) : [];
}

import { InputError } from '../../contract/problem';
import type { Protocol, ScanProtocol } from '../../contract/protocol';
import type { FitSetup, InputKind } from '../../contract/results';
import { irreversibleTwoTissue, oneTissue, twoTissue } from './compartment';
import { ga1, ga1bi, gabi, iv, logan, ma1, mrtm0 } from './graphical';
import { ivIterative } from './iv-iterative';
import { lls, llsSc } from './lls';
import { median } from './median';
import type { Method, Parameter } from './method';
import { mrtm, mrtm2 } from './mrtm';
import { mtls1, mtls1Sc, mtls2, mtls2Sc } from './mtls';
import { bfm, srtm, srtm2 } from './srtm';
import { patlak, suv, suvr } from './uptake';

/** In the order in which they are offered: the first that takes an input is its default. */
export const METHODS: readonly Method[] = [
  mtls1Sc,
  llsSc,
  srtm,
  srtm2,
  bfm,
  mrtm2,
  mrtm,
  mtls1,
  median,
  logan,
  ma1,
  iv,
  ivIterative,
  ga1,
  gabi,
  ga1bi,
  mrtm0,
  suvr,
  suv,
  patlak,
  oneTissue,
  twoTissue,
  irreversibleTwoTissue,
  lls,
  mtls2,
  mtls2Sc,
];

/** Which method does each job that planning and checking have, whichever methods the user runs. */
export const METHOD_FOR = {
  /** Estimates k2′ on the high-binding curve. */
  k2ref: mrtm,
  /** Refits, with that k2′, a curve that leaves three parameters open. */
  sharedK2ref: mrtm2,
  /** t* is where these stop depending on it. */
  reversibleTstar: ma1,
  trappedTstar: patlak,
  /** Its estimate on the high-binding curve sets the ceiling. */
  ceiling: median,
  /** The gold standard with a reference input, and the source of a tissue's k2a. */
  referenceModel: srtm,
  referenceModelGivenK2ref: srtm2,
  /** The gold standard with a plasma input is whichever of these the data support. */
  simplerPlasmaModel: oneTissue,
  fullerPlasmaModel: twoTissue,
  /** What is used, or advised, where there is no distribution volume to estimate. */
  trappedTracer: patlak,
  lateScan: suvr,
  /** What a static scan gets beside that, where its files allow. */
  absoluteUptake: suv,
} as const satisfies Record<string, Method>;

export const methodsFor = (input: InputKind) => METHODS.filter((method) => method.inputs.includes(input));
export const defaultMethod = (input: InputKind) => methodsFor(input)[0];

export function methodById(id: string): Method {
  const method = METHODS.find((candidate) => candidate.id === id.toLowerCase());
  if (method) return method;
  throw new InputError(
    `There is no method "${id}". Choose from ${METHODS.map((known) => known.id).join(', ')}.`,
  );
}

/** Whether none of a protocol's methods reads a reference region or blood. */
export const needsNoInput = ({ methods }: Pick<Protocol, 'methods'>) =>
  methods.length > 0 && methods.every((id) => methodById(id).needs.dose);

/** Whether a method's result has maps, and not only a table. */
export const givesMaps = ({ methodsWithoutMaps = [] }: FitSetup, id: string) =>
  !methodById(id).regionalOnly && !methodsWithoutMaps.includes(id);

/** The input that a protocol will use: left to choose, plasma wherever the blood and the methods allow. */
export function inputOf({ input, methods }: ScanProtocol, available: Record<InputKind, boolean>): InputKind {
  if (input !== 'auto') return input;
  const plasmaServes =
    !available.reference || methods.every((id) => methodById(id).inputs.includes('plasma'));
  return available.plasma && plasmaServes ? 'plasma' : 'reference';
}

/** What a parameter accepts, in words. */
export function describeValues({ range, choices = [], unit }: Parameter): string {
  const numbers =
    range && `a ${range.integer ? 'whole ' : ''}number from ${range.min} to ${range.max} ${unit}`.trim();
  return [...(numbers ? [numbers] : []), ...choices].join(' or ');
}

function acceptsValue({ range, choices }: Parameter, value: number | string): boolean {
  if (typeof value === 'string') return choices?.includes(value) ?? false;
  return !!range && value >= range.min && value <= range.max && (!range.integer || Number.isInteger(value));
}

/** The settings of the given methods with defaults filled in. Those of other methods are checked, and dropped. */
export function resolveSettings(
  methods: readonly Method[],
  settings: Protocol['settings'],
): Protocol['settings'] {
  const known = new Map(METHODS.flatMap((method) => method.parameters).map((entry) => [entry.key, entry]));
  for (const [key, value] of Object.entries(settings)) {
    const parameter = known.get(key);
    if (!parameter)
      throw new InputError(`There is no setting "${key}". Choose from ${[...known.keys()].join(', ')}.`);
    if (!acceptsValue(parameter, value)) {
      throw new InputError(`The setting ${key} must be ${describeValues(parameter)}, not "${value}".`);
    }
  }
  const used = methods.flatMap((method) => method.parameters);
  return Object.fromEntries(used.map(({ key, default: fallback }) => [key, settings[key] ?? fallback]));
}

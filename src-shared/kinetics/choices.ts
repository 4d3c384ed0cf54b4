import { InputError } from '../contract/problem';
import type { Protocol } from '../contract/protocol';
import type { Choice, FitSetup, RegionCurve } from '../contract/results';
import { counted, percent, rounded } from '../format';
import { estimatesOf, fitCurves } from './curve-fit';
import { methodById } from './methods/registry';
import { firstFrameFrom } from './setup';
import { medianOf } from './statistics';

/** The tissue on which automatic choices are made, and how it was found. */
export interface HighBinding {
  curves: RegionCurve[];
  mean: number[];
  choice: Choice;
}

const STEADY_WITHIN = 0.02;
/** One-tissue kinetics are straight from injection, but a voxel's first frames are too noisy to divide by. */
const EARLIEST_SHARE = 0.1;
const FEWEST_LATE_FRAMES = 4;

export const givenChoice = (
  key: Choice['key'],
  title: string,
  value: number | string,
  unit: string,
): Choice => ({
  key,
  title,
  value,
  unit,
  automatic: false,
  evidence: 'Set in the protocol.',
});

/** The main estimate of a method on one curve. */
export const mainEstimate = (setup: FitSetup, methodId: string, curve: number[]) =>
  estimatesOf(setup, methodId, curve)[methodById(methodId).measures(setup.input)[0].id];

/**
 * From half the scan, t* moves earlier for as long as `probe`'s estimate stays within 2%. The plot is made
 * without k2': a k2' that suits this curve makes it straight from injection, and says nothing of the rest.
 */
export function chooseTstar(
  setup: FitSetup,
  curve: number[],
  probe: 'logan' | 'patlak',
): Choice & { value: number } {
  const { startMin, endMin } = setup.frames;
  const halfway = firstFrameFrom(setup, endMin.at(-1)! / 2);
  const anchor = Math.max(0, Math.min(halfway, startMin.length - FEWEST_LATE_FRAMES));
  const estimateFrom = (frame: number) =>
    mainEstimate({ ...setup, k2refPerMin: null, tstarMin: startMin[frame] }, probe, curve);
  const late = estimateFrom(anchor);
  if (Number.isNaN(late)) {
    throw new InputError(
      't* cannot be chosen: the high-binding curve gives no valid fit. Set it with --tstar.',
    );
  }
  let first = anchor;
  const earliest = firstFrameFrom(setup, EARLIEST_SHARE * endMin.at(-1)!);
  while (first > earliest && Math.abs(estimateFrom(first - 1) / late - 1) <= STEADY_WITHIN) first--;
  return {
    ...givenChoice('tstarMin', 't*', 0, 'min'),
    value: startMin[first],
    automatic: true,
    evidence: `The earliest start, after the scan's first tenth, at which the high-binding curve's ${methodById(probe).title}${probe === 'logan' && setup.input === 'reference' ? ', without k2′,' : ''} stays within ${percent(STEADY_WITHIN)} of ${rounded(late)}, its slope from ${rounded(startMin[anchor])} min; ${counted(startMin.length - first, 'frame')} remain.`,
  };
}

export function chooseK2ref(
  setup: FitSetup,
  { curves, mean }: HighBinding,
  rule: Extract<Protocol['k2ref'], 'auto' | 'mrtm0'>,
): Choice & { value: number } {
  const methodId = rule === 'auto' ? 'mrtm' : 'mrtm0';
  const tstarMin =
    rule === 'auto' || setup.tstarGiven ? setup.tstarMin : chooseTstar(setup, mean, 'logan').value;
  const value = medianOf(
    fitCurves({ ...setup, tstarMin }, methodId, curves).map(({ estimates }) => estimates.k2ref),
  );
  if (!(value > 0)) {
    throw new InputError(
      `k2' cannot be chosen: ${methodId} gives ${rounded(value)} on the high-binding curve, and it must be positive. Set it with --k2ref, or name other regions with --high-binding.`,
    );
  }
  const on =
    curves.length > 1
      ? `${counted(curves.length, 'high-binding region')}, as their median`
      : 'the high-binding curve';
  return {
    ...givenChoice('k2ref', 'k2′', 0, '1/min'),
    value,
    automatic: true,
    evidence: `From ${methodId.toUpperCase()} on ${on}.`,
  };
}

export function choiceValue({ value, unit }: Choice): string {
  if (typeof value === 'string') return value;
  return `${value >= 1000 ? Math.round(value).toLocaleString('en-US') : rounded(value)} ${unit}`.trim();
}

/** As `t*: 22 min`. */
export const describeChoice = (choice: Choice) => `${choice.title}: ${choiceValue(choice)}`;

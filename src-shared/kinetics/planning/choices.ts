import type { Choice, FitSetup } from '../../contract/results';
import { rounded } from '../../text/format';
import { fitCurves } from '../fitting/curve-fit';
import { methodById } from '../methods/registry';

export const givenChoice = (
  key: Choice['key'],
  title: string,
  value: number | string,
  unit: string,
): Choice => ({ key, title, value, unit, automatic: false, evidence: 'Set in the protocol.' });

export const automaticChoice = <Value extends number | string>(
  key: Choice['key'],
  title: string,
  value: Value,
  unit: string,
  evidence: string,
): Choice & { value: Value } => ({ key, title, value, unit, automatic: true, evidence });

/** A method's main estimate on each curve. */
export function mainEstimates(setup: FitSetup, methodId: string, curves: readonly number[][]): number[] {
  const [{ id }] = methodById(methodId).measures(setup.input);
  const unnamed = curves.map((values) => ({ name: '', values }));
  return fitCurves(setup, methodId, unnamed).map(({ estimates }) => estimates[id]);
}

export function choiceValue({ value, unit }: Choice): string {
  if (typeof value === 'string') return value;
  return `${value >= 1000 ? Math.round(value).toLocaleString('en-US') : rounded(value)} ${unit}`.trim();
}

/** As `t*: 22 min`. */
export const describeChoice = (choice: Choice) => `${choice.title}: ${choiceValue(choice)}`;

import { entityOf, type FittedResult } from './fitted-result';

type Dated = Pick<FittedResult, 'name' | 'scannedAt'>;

/** `sub-2` comes before `sub-10`. */
export const inNaturalOrder = new Intl.Collator('en', { numeric: true }).compare;

/** By the alphabet, `retest` would come before `test`, and `post` before `pre`. */
const FIRST_SESSION = /^(base|bl|test|pre|before|screen)/i;

const isFirstSession = ({ name }: Dated) => Number(FIRST_SESSION.test(entityOf(name, 'ses') ?? ''));

/** By subject, and each subject's scans in the order in which they seem to have been taken. */
export function inScanOrder(a: Dated, b: Dated): number {
  const bySubject = inNaturalOrder(entityOf(a.name, 'sub') ?? '', entityOf(b.name, 'sub') ?? '');
  const byDate = a.scannedAt && b.scannedAt ? a.scannedAt.localeCompare(b.scannedAt) : 0;
  return bySubject || byDate || isFirstSession(b) - isFirstSession(a) || inNaturalOrder(a.name, b.name);
}

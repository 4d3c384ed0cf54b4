import sameJson from 'fast-deep-equal';
import { methodById } from '../../kinetics/methods/registry';
import { counted } from '../../text/format';
import { PLASMA_MODELS } from '../blood-settings';
import type { Problem } from '../problem';
import type { ScanProtocol } from '../protocol';
import type { ScanEdits } from '../scan-edits';
import { splitDigest } from './inputs-digest';
import type { AnalysisSummary } from './records';

/** What a fit reads beside the scan. A result holds those that it was fitted from, and a series its present ones. */
type Inputs = Pick<AnalysisSummary, 'inputsDigest' | 'protocol'>;

const OF_BLOOD = 'a correction of the blood samples';

/** Every edit is an input. Those of the blood are so only for a result that has read it. */
const EDITS: Record<keyof ScanEdits, { words: string; isOfBlood?: true }> = {
  excludeFrames: { words: 'the choice of frames' },
  corrections: { words: 'the scan’s timing, decay, unit or dose' },
  sampleEdits: { words: OF_BLOOD, isOfBlood: true },
  freeFraction: { words: OF_BLOOD, isOfBlood: true },
  glucose: { words: 'the plasma glucose', isOfBlood: true },
};

const comparable = ({ edits }: ScanProtocol): ScanEdits => ({
  ...edits,
  excludeFrames: [...new Set(edits.excludeFrames)].sort((a, b) => a - b),
});

const bloodCorrections = ({ plasma }: ScanProtocol) =>
  Object.entries(plasma)
    .filter(([key]) => !PLASMA_MODELS.includes(key))
    .sort();

const readsReference = ({ input, methods }: ScanProtocol) =>
  input !== 'plasma' || methods.some((id) => methodById(id).hasInstrument);

function hasOtherData(fitted: Inputs, present: Inputs, usedBlood: boolean): boolean {
  const before = splitDigest(fitted.inputsDigest);
  const now = splitDigest(present.inputsDigest);
  if (before.whole === now.whole) return false;
  // A reference region goes before a table.
  const usedTable =
    !!before.referenceTable && !fitted.protocol.reference.length && readsReference(fitted.protocol);
  return (
    before.regions !== now.regions ||
    (usedBlood && before.blood !== now.blood) ||
    (usedTable && before.referenceTable !== now.referenceTable)
  );
}

/**
 * The inputs that have changed since a fit, in the user's words. A result is out of date if there are any.
 * Another method or setting is another question put to the same data, and leaves a result standing.
 */
export function changedInputs(fitted: Inputs, present: Inputs): string[] {
  const changed = new Set<string>();
  const usedBlood = fitted.protocol.input !== 'reference';
  if (hasOtherData(fitted, present, usedBlood)) changed.add('a region, the mask or an input table');
  const before = comparable(fitted.protocol);
  const now = comparable(present.protocol);
  for (const key of Object.keys(EDITS) as (keyof ScanEdits)[]) {
    // A glucose level that is given later leaves Ki as it was.
    const wasRead = before[key] !== null && (usedBlood || !EDITS[key].isOfBlood);
    if (wasRead && !sameJson(before[key], now[key])) changed.add(EDITS[key].words);
  }
  if (usedBlood && !sameJson(bloodCorrections(fitted.protocol), bloodCorrections(present.protocol)))
    changed.add(OF_BLOOD);
  return [...changed];
}

/** Undefined for a result that is up to date. */
export function outdatedNote(fitted: Inputs, present: Inputs): string | undefined {
  const changed = changedInputs(fitted, present);
  if (!changed.length) return undefined;
  return `This result is out of date: ${changed.join(', and ')} has changed since it was fitted.`;
}

/** What travels with a result: that it is out of date, if it is, and then the warnings of its quality checks. */
export function warningsOf(result: AnalysisSummary, present: Inputs): Problem[] {
  const message = outdatedNote(result, present);
  return message
    ? [{ severity: 'warning', code: 'out-of-date', message }, ...result.warnings]
    : result.warnings;
}

/** For a badge, of what `warningsOf` gave. */
export const warningsInBrief = (warnings: readonly Problem[]) =>
  warnings[0]?.code === 'out-of-date' ? 'Out of date' : counted(warnings.length, 'warning');

import { findTracer } from '../../acquisition/tracers/find';
import { InputError } from '../../contract/problem';
import type { Protocol } from '../../contract/protocol';
import type { Choice } from '../../contract/results';
import { needsNoInput } from '../methods/registry';

/** Whether nothing names the fit's input, so that it must come from the tracer. */
export function needsUsualReference(
  { reference, input, methods }: Protocol,
  given: { referenceTable?: unknown; blood?: readonly unknown[] },
): boolean {
  if (needsNoInput({ methods })) return false;
  if (reference.length || given.referenceTable || input === 'plasma') return false;
  return input === 'reference' || !given.blood?.length;
}

/** The catalogue's reference region for a tracer. Where it has none, the user is asked. */
export function usualReference(tracerName: string | null): Choice & { value: string } {
  const tracer = findTracer(tracerName);
  if (tracer?.referenceRegion) {
    const evidence = `The usual reference region of ${tracer.name}.`;
    return {
      key: 'reference',
      title: 'Reference',
      value: tracer.referenceRegion,
      unit: '',
      automatic: true,
      evidence,
    };
  }
  let cause = 'The scan does not name its tracer.';
  if (tracerName) cause = `The tracer "${tracerName}" is not in the catalogue.`;
  if (tracer) cause = `No region is a valid reference for ${tracer.name}.`;
  throw new InputError(`A fit needs a reference region or blood data. ${cause}`, {
    code: 'no-input',
    remedy: { id: 'give-reference-or-blood' },
  });
}

import type { InputKind } from '../../contract/results';
import type { Timing } from '../../acquisition/timing';
import { findTracer } from '../../acquisition/tracers/find';
import { defaultMethod, METHOD_FOR } from '../methods/registry';

/** The method that a fit will take by itself, as far as can be told before the curves are seen. */
export function recommendedMethod(input: InputKind, { isStatic, acquisition }: Timing) {
  if (isStatic && input === 'reference') return METHOD_FOR.lateScan;
  return findTracer(acquisition.tracer)?.kinetics === 'trapped'
    ? METHOD_FOR.trappedTracer
    : defaultMethod(input);
}

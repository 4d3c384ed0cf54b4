import type { Protocol } from '../../contract/protocol';
import { needsUsualReference, usualReference } from './usual-reference';

/** The names of the regions that a fit reads. It throws where nothing gives the fit an input. */
export function neededRegions(
  protocol: Protocol,
  given: Parameters<typeof needsUsualReference>[1],
  tracer: string | null,
): string[] {
  const reference = needsUsualReference(protocol, given)
    ? [usualReference(tracer).value]
    : protocol.reference;
  const composite = protocol.suvrCalibration?.regions ?? [];
  return [...new Set([...reference, ...protocol.highBinding, ...composite])];
}

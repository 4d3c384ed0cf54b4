import type { FitSetup, Measure } from '../../contract/results';
import { CMR_GLUCOSE, isInflux, VT, VT_OVER_FP } from '../methods/measures';

/** A multiple of a method's main measure, by something that was measured in the scan's blood. */
export function derivedMeasure(
  { freeFraction, metabolism }: FitSetup,
  main: Measure,
): { measure: Measure; from(mainValue: number): number } | null {
  if (freeFraction && main === VT) return { measure: VT_OVER_FP, from: (vt) => vt / freeFraction };
  if (!metabolism || !isInflux(main)) return null;
  // mmol/L is µmol/mL, and the rate is stated for 100 cm³.
  const factor = (100 * metabolism.glucoseMmolPerL) / metabolism.lumpedConstant;
  return { measure: CMR_GLUCOSE, from: (ki) => ki * factor };
}

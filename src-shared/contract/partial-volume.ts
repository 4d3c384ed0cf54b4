import { z } from 'zod';
import type { Vec3 } from '../imaging/grid';
import { rounded } from '../text/format';

export const PSF_RANGE_MM = { min: 0.5, max: 20 };
const widthMm = z.number().min(PSF_RANGE_MM.min).max(PSF_RANGE_MM.max);

/** The point-spread function's full width at half maximum: one, or left to right, front to back and along the body. */
export const psfSchema = z.union([widthMm, z.tuple([widthMm, widthMm, widthMm])]);
export type Psf = z.infer<typeof psfSchema>;

export const widthsOf = (psf: Psf): Vec3 => (typeof psf === 'number' ? [psf, psf, psf] : psf);

/** As `5 mm`, or `4 × 4 × 5 mm`. */
export function describePsf(psf: Psf): string {
  const widths = widthsOf(psf).map((mm) => rounded(mm));
  return `${new Set(widths).size === 1 ? widths[0] : widths.join(' × ')} mm`;
}

/** As `RBV, 5 mm`. Undefined for a protocol that does not correct. */
export const describeCorrection = ({ pvc, psfMm }: { pvc: string; psfMm: Psf | null }) =>
  pvc === 'none' || !psfMm ? undefined : `${pvc.toUpperCase()}, ${describePsf(psfMm)}`;

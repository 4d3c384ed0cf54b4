import { decayFactor } from '#shared/kinetics/nuclides';

export interface FactoredFrame {
  startSec: number;
  durationSec: number;
  /** What the scanner says that it multiplied the frame by. */
  decayFactor: number | null;
}

/** Moments closer than this give activities within about 0.1%; scanners round their factors and clocks. */
export const decayToleranceSec = (halfLifeSec: number) => Math.max(2, (0.001 * halfLifeSec) / Math.LN2);

/** The moment to which a scanner's own factors say that it corrected the frames. */
export function impliedDecayReference(
  frames: readonly FactoredFrame[],
  halfLifeSec: number,
): number | 'unstated' | 'inconsistent' {
  // A factor of exactly 1 is a placeholder: even the first frame decays while it lasts.
  const moments = frames.flatMap(({ startSec, durationSec, decayFactor: factor }) =>
    factor && factor !== 1 && durationSec > 0
      ? [startSec - halfLifeSec * Math.log2(factor / decayFactor(0, durationSec, halfLifeSec))]
      : [],
  );
  if (!moments.length) return 'unstated';
  // A half-life rounded differently from the scanner's drifts with the length of the scan.
  const drift = 0.003 * (frames[frames.length - 1].startSec - frames[0].startSec);
  const spread = Math.max(...moments) - Math.min(...moments);
  return spread <= 2 * decayToleranceSec(halfLifeSec) + drift ? moments[0] : 'inconsistent';
}

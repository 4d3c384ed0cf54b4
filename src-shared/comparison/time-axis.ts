import { InputError } from '../contract/problem';
import { counted } from '../text/format';

/** When each scan was taken, for a plot. */
export interface TimeAxis {
  label: string;
  values: number[];
}

const HOUR_MS = 3_600_000;
const HOURS_IN = { Years: 24 * 365.25, Days: 24, Hours: 1 };

/** What the user gave, or else the scans' dates where each has its own, or else their order. */
export function timeAxisOf(scans: readonly { scannedAt: string | null }[], given?: TimeAxis): TimeAxis {
  if (given) {
    if (given.values.length === scans.length) return given;
    throw new InputError(`${counted(given.values.length, 'time')} cannot be those of ${scans.length} scans.`);
  }
  // As UTC, so that this computer's time zone plays no part.
  const moments = scans.map(({ scannedAt }) =>
    Date.parse(`${scannedAt}${scannedAt?.includes('T') ? '' : 'T00:00'}Z`),
  );
  const hours = moments.map((moment) => (moment - moments[0]) / HOUR_MS);
  if (!hours.every(Number.isFinite) || new Set(hours).size < scans.length)
    return { label: 'Scan (A is 1)', values: scans.map((_, at) => at + 1) };
  const span = Math.max(...hours) - Math.min(...hours);
  const [unit, length] = Object.entries(HOURS_IN).find(([, hoursIn]) => span >= 2 * hoursIn) ?? ['Hours', 1];
  return { label: `${unit} after scan A`, values: hours.map((elapsed) => elapsed / length) };
}

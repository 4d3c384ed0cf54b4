// How the window names a measure and writes its values. Files and exported tables keep the measure's id.
import { isZScore } from '../../comparison/normals/z-measure';
import { STATUS_MAP } from '../../contract/ipc/records';
import type { Measure } from '../../contract/results';
import { figures, fixed } from '../../text/format';
import { AIC, BPND, COUNT, K1, K2, K2REF, K3, K4, SUV, VT_OVER_FP } from '../methods/measures';

/** Of the measures whose id is no symbol of the field. */
function wordInPlaceOf(id: string): string | undefined {
  if (id === STATUS_MAP) return 'Voxel status';
  if (id === COUNT.id) return 'Estimates used';
  if (isZScore(id)) return 'z-score';
  if (id.endsWith('var')) return 'Variance';
  return id.endsWith('se') ? 'Standard error' : undefined;
}

const SHORT_TITLES = new Map([
  [SUV.id, 'Standardised uptake value'],
  [VT_OVER_FP.id, 'Volume over free fraction'],
  [K2REF.id, 'Reference efflux rate'],
  [AIC.id, 'Misfit (AIC)'],
  ...[K1, K2, K3, K4].map(({ id, title }) => [id, `${title} ${id}`] as const),
]);

/** The window gives the difference of two maps their measure's id, with this before it. */
const DIFFERENCE = 'Δ';

/** In plain words, and short enough for a button. */
export function measureLabel({ id, title }: Measure): string {
  if (id.startsWith(DIFFERENCE)) return `${measureLabel({ id: id.slice(1), title, unit: '' })}, difference`;
  return wordInPlaceOf(id) ?? SHORT_TITLES.get(id) ?? title;
}

/** For a column or a colour bar, where there is room only for `DVR` or `k2`. */
export function measureSymbol({ id }: Measure): string {
  // A wider colour bar would move the planes.
  const word = id.endsWith('se') ? 'SE' : wordInPlaceOf(id);
  return word && id.startsWith(DIFFERENCE) ? `${DIFFERENCE} ${word}` : (word ?? id);
}

/** A count is whole. BPND is DVR − 1, so it has no decimals that DVR lacks. */
export function measureValue({ id }: Measure, value: number, digits = 3): string {
  if (id === COUNT.id && Number.isInteger(value)) return String(value);
  if (id === BPND.id && Math.abs(value) < 1) return fixed(value, digits - 1);
  return figures(value, digits);
}

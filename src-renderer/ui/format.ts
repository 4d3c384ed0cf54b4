import type { Protocol } from '#shared/contract/protocol';
import type { SeriesSummary } from '#shared/contract/ipc/records';
import type { Patient } from '#shared/contract/scan';
import { MOST_STATIC_FRAMES } from '#shared/acquisition/static-scan';
import { figures } from '#shared/text/format';
import { formatDate, personName } from '#shared/text/people';

export { formatDate, formatMoment } from '#shared/text/people';

/** To a number of significant digits, with a dash for no value. The point is never a comma, as in the files. */
export const formatNumber = (value: number | null | undefined, digits = 3) => figures(value ?? NaN, digits);

export const withUnit = (text: string, unit: string | null | undefined) =>
  unit ? `${text} (${unit})` : text;

export const patientName = ({ name }: Patient) => personName(name) || 'Unnamed patient';

/** The date and the time of day, as far as they are known: a retest is often on the same day. */
export const formatScanDate = ({ studyDate, startTime }: SeriesSummary) =>
  studyDate && [formatDate(studyDate), startTime?.slice(0, 5)].filter(Boolean).join(' ');

/** Names a series in a sentence. */
export const seriesTitle = (series: SeriesSummary) =>
  `${series.description} (${[patientName(series.patient), formatScanDate(series)].filter(Boolean).join(', ')})`;

/** Takes a decimal point or comma. NaN for anything else, and for `1,500`, whose comma may mark thousands. */
export function parseNumber(typed: string): number {
  const text = typed.trim().replace('−', '-');
  const plain =
    /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i.test(text) && !/^[-+]?[1-9]\d{0,2},\d{3}$/.test(text);
  return plain ? Number(text.replace(',', '.')) : NaN;
}

export const formatExtent = ({ size, frameCount }: { size: readonly number[]; frameCount: number }) =>
  size.join(' × ') + (frameCount > 1 ? `, ${frameCount} frames` : '');

/** A method's id as the papers write it. */
export const methodName = (id: string) => id.toUpperCase();

/** A result's method, with what was done to the voxels first. */
export function resultName(methodId: string, { pvc, denoise }: Pick<Protocol, 'pvc' | 'denoise'>): string {
  const corrected = pvc === 'none' ? '' : ` + ${pvc.toUpperCase()}`;
  return `${methodName(methodId)}${corrected}${denoise === 'on' ? ', denoised' : ''}`;
}

export const ACTIVITY_UNITS = ['Bq/mL', 'kBq/mL', 'MBq/mL', 'nCi/mL', 'uCi/mL'];

/** A few frames may be a short dynamic scan or a late static one, which only their times can tell. */
export function scanTitle({ frameCount }: { frameCount: number }): string {
  if (frameCount === 1) return 'Static PET';
  return frameCount > MOST_STATIC_FRAMES ? 'Dynamic PET' : 'PET';
}

import { inScanOrder } from '#shared/comparison/scan-order';
import type { SeriesSummary } from '#shared/contract/ipc/records';
import { formatScanDate } from '../ui/format';

const dated = (series: SeriesSummary) => ({
  name: series.description,
  scannedAt: formatScanDate(series) || null,
});

/** As they seem to have been taken. */
export const inOrderTaken = (scans: readonly SeriesSummary[]) =>
  scans.toSorted((a, b) => inScanOrder(dated(a), dated(b)));

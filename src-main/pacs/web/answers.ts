// The DICOM JSON model of PS3.18 annex F.
import { z } from 'zod';
import type { Outcome } from '#shared/contract/pacs';
import { TAGS } from '#main/formats/dicom/tags';
import type { Match } from '../archive';
import { describeStatus, outcomeOfStatus } from '../status';

const datasetSchema = z.record(z.string(), z.object({ Value: z.array(z.unknown()).nullish() }));
const personNameSchema = z
  .object({ Alphabetic: z.string(), Ideographic: z.string(), Phonetic: z.string() })
  .partial();

const STORE = {
  failed: '00081198',
  referenced: '00081199',
  instanceUid: '00081155',
  failureReason: '00081197',
  warningReason: '00081196',
};

const valuesOf = (dataset: unknown, tag: string) => datasetSchema.safeParse(dataset).data?.[tag]?.Value ?? [];

function textOf(value: unknown): string {
  const name = personNameSchema.safeParse(value).data;
  if (!name) return String(value ?? '');
  return [name.Alphabetic, name.Ideographic, name.Phonetic].join('=').replace(/=+$/, '');
}

/** Null for anything but a list of data sets. */
export function matchesOf(answer: unknown): Match[] | null {
  const datasets = z.array(datasetSchema).safeParse(answer).data;
  const matchOf =
    (dataset: z.infer<typeof datasetSchema>): Match =>
    (keyword) =>
      (dataset[TAGS[keyword].slice(1).toUpperCase()]?.Value ?? []).map(textOf).join('\\');
  return datasets?.map(matchOf) ?? null;
}

/** What a STOW-RS answer says of the one instance that was sent. Only its own listing counts as success. */
export function storeOutcome(httpStatus: number, answer: unknown, sopInstanceUid: string): Outcome {
  const [report] = [answer].flat();
  const [failure] = valuesOf(report, STORE.failed);
  const reason = Number(valuesOf(failure, STORE.failureReason)[0]);
  if (reason) {
    // Warning codes among the failures still mean that nothing was stored.
    const outcome = outcomeOfStatus(reason);
    return outcome.state === 'warning' ? { ...outcome, state: 'refused' } : outcome;
  }
  if (failure || httpStatus >= 400)
    return { state: 'refused', detail: `The archive refused it (HTTP ${httpStatus})`, classRejected: true };

  const listed = valuesOf(report, STORE.referenced).find(
    (entry) => valuesOf(entry, STORE.instanceUid)[0] === sopInstanceUid,
  );
  if (!listed) return { state: 'refused', detail: 'The answer does not confirm that it was stored' };
  const warning = Number(valuesOf(listed, STORE.warningReason)[0]);
  if (warning) return { state: 'warning', detail: describeStatus(warning) };
  return httpStatus === 200
    ? outcomeOfStatus(0)
    : { state: 'warning', detail: 'Stored with an unnamed warning (HTTP 202)' };
}

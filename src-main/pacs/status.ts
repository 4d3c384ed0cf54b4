import type { Outcome } from '#shared/contract/pacs';

// PS3.4 B.2.3 and C.4, and PS3.7 annex C. DICOMweb reuses the codes.
const MEANINGS: [RegExp, string][] = [
  [/^B000/, 'the archive changed some attributes'],
  [/^B006/, 'the archive discarded some attributes'],
  [/^(B007|A9..)/, 'the archive found the data invalid for its kind'],
  [/^A7../, 'the archive is out of resources'],
  [/^C122/, 'the archive does not take this transfer syntax'],
  [/^C.../, 'the archive could not process the request'],
  [/^0110/, 'the archive had a processing failure'],
  [/^0111/, 'the archive already holds this instance'],
  [/^0122/, 'the archive does not take this kind of object'],
  [/^0124/, 'the archive did not authorise the request'],
];

const hex = (status: number) => status.toString(16).toUpperCase().padStart(4, '0');

export function describeStatus(status: number, comment = ''): string {
  const meaning = MEANINGS.find(([pattern]) => pattern.test(hex(status)))?.[1];
  return [`Status ${hex(status)}`, meaning, comment].filter(Boolean).join(': ');
}

export function outcomeOfStatus(status: number, comment = ''): Outcome {
  if (status === 0) return { state: 'stored', detail: '' };
  const detail = describeStatus(status, comment);
  if (/^(B...|0001|0107|0116)$/.test(hex(status))) return { state: 'warning', detail };
  if (/^(A7..|0110|0213)$/.test(hex(status))) return { state: 'failed', detail };
  return { state: 'refused', detail, classRejected: !/^(0111|0124)$/.test(hex(status)) };
}

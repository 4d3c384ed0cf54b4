import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { viewSchema } from '#shared/contract/ipc/records';
import { scanProtocolSchema } from '#shared/contract/protocol';
import { changedAttachmentsText, readAttachments } from '#shared/contract/stored/attachments';
import { parseProtocol, storedProtocol } from '#shared/contract/stored/protocol';
import { readPatient } from '#shared/contract/stored/scan';
import { readView } from '#shared/contract/stored/view';
import { ROOT } from '#test/support/files';

test('what a stored protocol or view leaves out is the default in memory', () => {
  expect(parseProtocol({})).toEqual(scanProtocolSchema.parse({}));
  expect(readView('{}')).toEqual(viewSchema.parse({}));
});

test.each([1, 2, 3, 4])('a protocol file of version %i keeps every setting', (version) => {
  const file = JSON.parse(readFileSync(join(ROOT, `test/fixtures/protocol-version-${version}.json`), 'utf8'));
  const protocol = parseProtocol(file);
  expect(scanProtocolSchema.parse(protocol)).toEqual(protocol);
  expect(storedProtocol(protocol)).toMatchObject({ ...file, version: 4 });
});

const acquisition = {
  startSec: [0, 60],
  durationSec: [60, 60],
  injectionSec: 0,
  decay: null,
  nuclide: null,
  halfLifeSec: null,
  unit: null,
  tracer: null,
  timeZero: null,
};
const referenceTable = {
  name: 'ref.tsv',
  table: { columns: [{ name: 'ref', values: [1, NaN] }], acquisition },
};
const attachments = { mask: null, referenceTable, blood: [] };

test("a table's empty cell comes back as NaN, and not as a null that would count as 0", () => {
  expect(readAttachments(JSON.stringify(attachments))).toEqual(attachments);
});

test('a mask that is attached and taken away again leaves the same text, and so the same digest', () => {
  const text = JSON.stringify(attachments);
  const withMask = changedAttachmentsText(text, { mask: { name: 'brain', voxels: [0, 9] } });
  expect(changedAttachmentsText(withMask, { mask: null })).toBe(text);
});

test.each(['{"name":"Doe^Jane', '{"name":"Doe^Jane","id":7}'])(
  'the damaged record %s is refused unquoted',
  (text) => {
    expect(() => readPatient(text)).toThrow(
      /^The library's record of a patient is damaged( at "id")?\. Restore/,
    );
  },
);

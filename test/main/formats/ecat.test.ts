import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openSeries } from '#main/formats/registry';
import { orientationCode } from '#shared/imaging/orientation';
import { writeEcat } from '#test/support/ecat-file';
import { scratchFolders } from '#test/support/files';
import { smallStudy } from '#test/support/small-study';

const scratch = scratchFolders();

async function headerWith(offset, value, study = smallStudy()) {
  const edit = (bytes) => (bytes.writeUInt16BE(value, offset), bytes);
  return (await openSeries(writeEcat(join(scratch(), 'scan.v'), study, edit))).header;
}
const codes = ({ problems }) => problems.map(({ code }) => code);

test.each([
  ['head first and supine', 3, 'LPI', []],
  ['head first and prone', 1, 'RAI', ['ecat-orientation']],
  ['feet first and supine', 2, 'RPS', ['ecat-orientation']],
  ['not stated', 8, 'LPI', ['ecat-orientation']],
])('a patient %s', async (_, position, orientation, problems) => {
  const header = await headerWith(330, position);
  expect([orientationCode(header.grid), codes(header)]).toEqual([orientation, problems]);
  expect(header.patient).toMatchObject({ name: 'Phantom^Ecat', id: 'PHANTOM-1' });
});

test("the patient's weight is read, unless it is blank", async () => {
  // The upper half of 72.5 as a float.
  expect((await headerWith(224, 0x4291)).acquisition.weightKg).toBe(72.5);
  expect((await headerWith(224, 0)).acquisition.weightKg).toBeUndefined();
});

test('a dose time days away from the scan is not used', async () => {
  const header = await headerWith(330, 3, smallStudy({ injectionSec: 6 * 86400 }));
  expect([header.acquisition.injectionSec, codes(header)]).toEqual([null, ['ecat-dose-time']]);
});

test('frames that disagree on their decay correction leave it unstated', async () => {
  expect((await headerWith(1024 + 86, 0)).acquisition.decay).toBeNull();
});

test.each([
  ['raw data', 50, 11],
  ['5 of 6 frames', 354, 6],
  ['gates, bed positions or single planes', 512 + 34, 1],
  ['different sizes', 1024 + 4, 6],
])('a file with %s is refused', async (message, offset, value) => {
  await expect(headerWith(offset, value)).rejects.toThrow(message);
});

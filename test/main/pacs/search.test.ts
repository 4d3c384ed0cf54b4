import { afterEach, beforeEach, expect, test } from 'vitest';
import { findSeries, findStudies } from '#main/operations/archive';
import { studyQuerySchema } from '#shared/contract/pacs';
import { startArchive } from '#test/support/archive';

let archive;
beforeEach(async () => (archive = await startArchive()));
afterEach(() => archive.stop());

const peerOf = (protocol) => ({ destination: archive.destination(protocol), credentials: {} });

function addStudies(count, PatientName = 'Doe^Jane') {
  for (let at = 0; at < count; at++) {
    archive.add({ PatientName, PatientID: '7', StudyInstanceUID: `1.2.${archive.instances.size + 1}` });
  }
}

async function search(protocol, query = { patientId: '7' }) {
  const { studies, truncated } = await findStudies(peerOf(protocol), studyQuerySchema.parse(query));
  return { count: new Set(studies.map(({ uid }) => uid)).size, truncated };
}

test.each([0xa700, 0xfe00, 0xc000])(
  'a C-FIND that the archive caps with status %i keeps its matches',
  async (status) => {
    addStudies(5);
    archive.cap = { matches: 3, status };
    expect(await search('dimse')).toEqual({ count: 3, truncated: true });
    archive.cap.matches = 0;
    await expect(search('dimse')).rejects.toThrow('refused the C-FIND');
  },
);

test.each(['dimse', 'dicomweb'])(
  'by %s, 200 studies are all, and 201 are more than are listed',
  async (protocol) => {
    addStudies(200);
    expect(await search(protocol)).toEqual({ count: 200, truncated: false });
    addStudies(1);
    expect(await search(protocol)).toEqual({ count: 200, truncated: true });
  },
);

test('QIDO-RS follows the warning through short pages, for studies and for series', async () => {
  addStudies(8);
  for (let at = 1; at <= 7; at++) archive.add({ StudyInstanceUID: '1.9', SeriesInstanceUID: `1.9.${at}` });
  archive.cap.matches = 3;
  expect(await search('dicomweb')).toEqual({ count: 8, truncated: false });
  expect((await findSeries(peerOf('dicomweb'), '1.9')).series).toHaveLength(7);
  archive.qido.offset = false;
  expect(await search('dicomweb')).toEqual({ count: 3, truncated: true });
});

test('QIDO-RS asks for a name as it was typed, and finds its start where the server can', async () => {
  addStudies(1, 'Doe^Jane');
  addStudies(1, 'Doe');
  expect((await search('dicomweb', { patientName: 'Doe, Jane' })).count).toBe(1);
  expect(archive.requests).toEqual([expect.stringContaining('PatientName=Doe%5EJane&')]);
  expect((await search('dicomweb', { patientName: 'Doe' })).count).toBe(2);
  archive.qido.wildcards = false;
  expect((await search('dicomweb', { patientName: 'Doe' })).count).toBe(1);
});

import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { afterEach, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { dicomFormat } from '#main/formats/dicom/format';
import { discardStudy, listInbox, studyFolder } from '#main/pacs/inbox';
import { echo, send } from '#main/operations/archive';
import { listOutgoing } from '#main/pacs/outgoing';
import { startReceiver } from '#main/pacs/receiver';
import { retrieve } from '#main/pacs/retrieve';
import { destinationSchema, receiverSchema } from '#shared/contract/pacs';
import { freePort, isListening, LOOPBACK, startArchive } from '#test/support/archive';
import { TEST_PATIENT, writeDicomSeries } from '#test/support/dicom-series';
import { scratchFolders } from '#test/support/files';
import { exportable } from '#test/support/small-map';
import { smallStudy, worldError } from '#test/support/small-study';

const scratch = scratchFolders();
const CALLERS = [
  { aeTitle: 'SCANNER', host: LOOPBACK },
  // Only ever compared with the caller's address.
  { aeTitle: 'ELSEWHERE', host: '127.0.0.2' },
];
let source, images, inbox, port, problems, stop;

beforeAll(async () => {
  source = await exportable(scratch);
  images = (await listOutgoing([source.folder])).instances;
});
beforeEach(async () => {
  inbox = scratch();
  port = await freePort();
  problems = [];
  const receiver = receiverSchema.parse({ address: LOOPBACK, port, callers: CALLERS });
  stop = await startReceiver(receiver, inbox, { onReceived() {}, onProblem: (text) => problems.push(text) });
});
afterEach(() => stop());

function asScanner(changes = {}) {
  const settings = { name: 'Voxkin', protocol: 'dimse', aeTitle: 'VOXKIN', host: LOOPBACK, port };
  return {
    destination: destinationSchema.parse({ ...settings, ownAeTitle: 'SCANNER', ...changes }),
    credentials: {},
  };
}
const states = (outcomes) => outcomes.map(({ state }) => state);

async function imageWith(changes) {
  const study = {
    ...smallStudy({ startSec: [0], durationSec: [60] }),
    edit: (image) => void Object.assign(image, changes),
  };
  const [path] = await writeDicomSeries(scratch(), study);
  return (await listOutgoing([path])).instances;
}

test("a named scanner's series is listed once, opens as it was sent, and can be discarded", async () => {
  await echo(asScanner());
  expect(states(await send(asScanner(), [...images, { ...images[0] }]))).toEqual(Array(21).fill('stored'));
  const studies = await listInbox(inbox);
  expect(studies).toMatchObject([
    { patient: TEST_PATIENT, date: '20260301', series: [{ modality: 'PT', number: '4', instanceCount: 20 }] },
  ]);
  expect(await worldError(await dicomFormat.open(studyFolder(inbox, studies[0].uid)))).toBeLessThan(2e-5);
  await discardStudy(inbox, studies[0].uid);
  expect(readdirSync(inbox)).toEqual([]);
});

test.each([
  ['an AE title that is not named', { ownAeTitle: 'OTHER' }, 'not a named caller'],
  ['a named AE title from another host', { ownAeTitle: 'ELSEWHERE' }, 'not a named caller'],
  ['a call for another AE title', { aeTitle: 'PACS' }, 'it called for PACS'],
])('%s is turned away', async (_, changes, why) => {
  expect(await send(asScanner(changes), images.slice(0, 1))).toMatchObject([
    { state: 'refused', detail: expect.stringContaining('rejected the connection') },
  ]);
  expect([readdirSync(inbox), problems]).toEqual([[], [expect.stringContaining(why)]]);
});

test('it cannot be set up for everyone', () => {
  expect(receiverSchema.safeParse({ address: LOOPBACK, callers: [] }).success).toBe(false);
  expect(
    receiverSchema.safeParse({ address: LOOPBACK, callers: [{ aeTitle: 'A', host: '*' }] }).success,
  ).toBe(false);
});

test('a UID that is none, and a second object under a known UID, are refused', async () => {
  expect(states(await send(asScanner(), await imageWith({ StudyInstanceUID: 'study/one' })))).toEqual([
    'refused',
  ]);
  expect(readdirSync(inbox)).toEqual([]);
  const uids = { StudyInstanceUID: '1.1', SeriesInstanceUID: '1.2', SOPInstanceUID: '1.3' };
  const both = [...(await imageWith(uids)), ...(await imageWith({ ...uids, PatientID: 'LATER' }))];
  expect(states(await send(asScanner(), both))).toEqual(['stored', 'refused']);
  expect(readFileSync(join(inbox, '1.1/1.2/1.3.dcm')).includes('LATER')).toBe(false);
});

test('what cannot be written is not acknowledged', async () => {
  writeFileSync(join(inbox, source.header.dicom.studyInstanceUid), '');
  expect(await send(asScanner(), images.slice(0, 1))).toMatchObject([
    { state: 'failed', detail: expect.stringContaining('A700') },
  ]);
});

test('a call in another protocol costs only that call', async () => {
  const browser = net.connect(port, LOOPBACK).on('error', () => {});
  browser.resume().write('GET / HTTP/1.1\r\n\r\n');
  await once(browser, 'close');
  await echo(asScanner());
});

test('a C-MOVE shares its port, and leaves it open', async () => {
  const archive = await startArchive();
  onTestFinished(() => archive.stop());
  archive.load(source.sourceFiles);
  archive.callBack = { port };
  const peer = { destination: { ...archive.destination(), retrieveBy: 'move' }, credentials: {} };
  const { studyInstanceUid: studyUid, seriesInstanceUid: uid } = source.header.dicom;
  const { fileCount } = await retrieve(peer, {
    studyUid,
    series: [{ uid, instanceCount: 20 }],
    folder: scratch(),
  });
  expect([fileCount, readdirSync(inbox)]).toEqual([20, []]);
  await expect(echo(asScanner({ ownAeTitle: archive.aeTitle }))).rejects.toThrow('rejected');
  await echo(asScanner());
  await stop();
  expect(await isListening(port)).toBe(false);
});

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { dicomFormat } from '#main/formats/dicom/format';
import { readDicomFile } from '#main/formats/dicom/part10';
import { STORAGE, SYNTAX } from '#main/formats/dicom/uids';
import { echo, findSeries, findStudies, send } from '#main/operations/archive';
import { listOutgoing } from '#main/pacs/outgoing';
import { retrieve } from '#main/pacs/retrieve';
import { destinationSchema, studyQuerySchema } from '#shared/contract/pacs';
import { startArchive } from '#test/support/archive';
import { makeCertificate } from '#test/support/certificate';
import { TEST_PATIENT } from '#test/support/dicom-series';
import { scratchFolders } from '#test/support/files';
import { exportable } from '#test/support/small-map';
import { worldError } from '#test/support/small-study';

const scratch = scratchFolders();
const dataSetOf = (path) => readFileSync(path).subarray(readDicomFile(path).dataSetOffset);
const states = (outcomes) => outcomes.map(({ state }) => state);
let archive, source, images, certificate;

beforeAll(async () => {
  const extra = {
    '00290010': { vr: 'LO', Value: ['PRIVATE'] },
    '00291001': { vr: 'OB', Value: [new ArrayBuffer(300_000)] },
  };
  source = await exportable(scratch, { extra });
  images = (await listOutgoing([source.folder])).instances;
  certificate = makeCertificate(scratch());
});
beforeEach(async () => (archive = await startArchive()));
afterEach(() => archive.stop());

const peerOf = (protocol, changes = {}, credentials = {}) => ({
  destination: { ...archive.destination(protocol), ...changes },
  credentials,
});

describe.each(['dimse', 'dicomweb'])('%s', (protocol) => {
  const peer = (...rest) => peerOf(protocol, ...rest);
  const answerInTurn = (...statuses) => (archive.statusOf = () => statuses.shift() ?? 0);

  test('what is sent, found and retrieved is byte for byte what was written', async () => {
    await echo(peer());
    expect(new Set(states(await send(peer(), images)))).toEqual(new Set(['stored']));
    const { studies } = await findStudies(peer(), studyQuerySchema.parse({ patientName: 'Phantom, Mü' }));
    expect(studies).toMatchObject([{ patient: TEST_PATIENT, date: '20260301', modalities: ['PT'] }]);
    expect((await findStudies(peer(), studyQuerySchema.parse({ patientId: 'A&B' }))).studies).toEqual([]);
    const { series } = await findSeries(peer(), studies[0].uid);
    expect(series).toMatchObject([{ number: '4', description: 'Dynamic brain', instanceCount: 20 }]);

    const folder = scratch();
    await retrieve(peer(), { studyUid: studies[0].uid, series, folder });
    const retrieved = readdirSync(folder).map((name) => dataSetOf(join(folder, name)));
    expect(retrieved.map((data, at) => data.equals(dataSetOf(images[at].path)))).toEqual(
      images.map(() => true),
    );
    expect(await worldError(await dicomFormat.open(folder))).toBeLessThan(2e-5);
  });

  test('each instance gets its own status', async () => {
    answerInTurn(0, 0xb000, 0xa700, 0xc000, 0);
    const outcomes = await send(peer(), images.slice(0, 5));
    expect(states(outcomes)).toEqual(['stored', 'warning', 'failed', 'refused', 'stored']);
    expect(outcomes[1].detail).toBe('Status B000: the archive changed some attributes');
  });

  test('a Parametric Map that is not taken is marked as a rejected class', async () => {
    archive.rejectedClasses = [STORAGE.parametricMap];
    const { instances } = await listOutgoing((await source.exported('pmap')).files);
    expect(await send(peer(), [...instances, images[0]])).toMatchObject([
      { state: 'refused', classRejected: true },
      { state: 'stored' },
    ]);
  });

  test('an archive that dies in a send, or is down, fails the rest; a retry completes', async () => {
    answerInTurn(0, 'hang-up');
    const outcomes = await send(peer(), images.slice(0, 3));
    expect(states(outcomes)).toEqual(['stored', 'failed', 'failed']);
    expect(outcomes[1].detail).toContain('closed the connection');
    await archive.stop();
    expect(await send(peer(), images.slice(1, 2))).toMatchObject([
      { state: 'failed', detail: expect.stringContaining('not accepting connections') },
    ]);
    await archive.start();
    await send(peer(), images.slice(1, 3));
    expect(archive.instances.size).toBe(3);
  });

  test('a cancelled send keeps the outcomes so far', async () => {
    const controller = new AbortController();
    const job = { signal: controller.signal, onProgress: (_, fraction) => fraction && controller.abort() };
    expect(states(await send(peer(), images.slice(0, 3), job))).toEqual(['stored', 'failed', 'failed']);
  });

  test('a retrieval that breaks off leaves no files', async () => {
    archive.load(source.sourceFiles);
    answerInTurn(0, 0, 'hang-up');
    const { studyInstanceUid: studyUid, seriesInstanceUid: uid } = source.header.dicom;
    const folder = scratch();
    await expect(
      retrieve(peer(), { studyUid, series: [{ uid, instanceCount: null }], folder }),
    ).rejects.toThrow(/closed the connection|only a part/);
    expect(readdirSync(folder)).toEqual([]);
  });

  test('TLS verifies the authority and the host, and can show a client certificate', async () => {
    const restart = async (secure) => {
      await archive.stop();
      archive = await startArchive(secure);
    };
    const trusting = { caCertificate: certificate.cert };
    await restart({ ...certificate, ca: certificate.cert, requestCert: true });
    await expect(echo(peer())).rejects.toThrow(/cannot be verified|closed the connection/);
    await expect(echo(peer(trusting))).rejects.toThrow(/client certificate|closed the connection/);
    await echo(peer(trusting, { clientCertificate: certificate.cert + certificate.key }));

    await restart(certificate);
    expect(await send(peer(), images.slice(0, 1))).toMatchObject([{ state: 'refused' }]);
    await expect(echo(peer())).rejects.toThrow('cannot be verified');
    const misnamed = makeCertificate(scratch(), 'DNS:other.invalid');
    await restart(misnamed);
    await expect(echo(peer({ caCertificate: misnamed.cert }))).rejects.toThrow('issued for another host');
  });
});

test('an archive that takes only implicit VR gets the same values', async () => {
  archive.syntaxes = [SYNTAX.implicit];
  await send(peerOf('dimse'), images);
  expect([...archive.instances.values()][0].syntax).toBe(SYNTAX.implicit);
  const { studyInstanceUid: studyUid, seriesInstanceUid: uid } = source.header.dicom;
  const folder = scratch();
  await retrieve(peerOf('dimse'), { studyUid, series: [{ uid, instanceCount: 20 }], folder });
  const back = await dicomFormat.open(folder);
  expect(back.header.acquisition).toEqual(source.header.acquisition);
  expect(await worldError(back)).toBeLessThan(2e-5);
});

test('a wrong AE title, or the wrong kind of port, is named', async () => {
  await expect(echo(peerOf('dimse', { aeTitle: 'OTHER' }))).rejects.toThrow('that is not its AE title');
  const port = Number(new URL(archive.url).port);
  await expect(echo(peerOf('dimse', { port }))).rejects.toThrow('does not answer in the DICOM protocol');
});

test('DICOMweb sends a password or a token, and follows no redirect', async () => {
  archive.authorization = `Basic ${btoa('ann:pw')}`;
  await expect(echo(peerOf('dicomweb'))).rejects.toThrow('HTTP 401');
  await echo(peerOf('dicomweb', { user: 'ann' }, { secret: 'pw' }));
  archive.authorization = 'Bearer abc';
  await echo(peerOf('dicomweb', {}, { secret: 'abc' }));
  const moved = peerOf('dicomweb', { url: archive.url.replace('dicom-web', 'moved') }, { secret: 'abc' });
  expect((await send(moved, images.slice(0, 1)))[0].detail).toContain('redirects');
  expect(archive.instances.size).toBe(0);
});

test('a web page that answers 200 is not a success', async () => {
  const portal = peerOf('dicomweb', { url: archive.url.replace('dicom-web', 'portal') });
  expect(states(await send(portal, images.slice(0, 1)))).toEqual(['refused']);
  await expect(echo(portal)).rejects.toThrow('does not answer as a DICOMweb service');
});

test('an address cannot carry a password', () => {
  const destination = { ...archive.destination('dicomweb'), url: 'http://ann:pw@127.0.0.1/dicom-web' };
  expect(destinationSchema.safeParse(destination).success).toBe(false);
});

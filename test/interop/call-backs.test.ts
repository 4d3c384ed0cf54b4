import { execFile, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { peerOf } from '#main/cli/pacs-options';
import { encodeFile, newUid } from '#main/formats/dicom/encode';
import { findSeries, send } from '#main/operations/archive';
import { listOutgoing } from '#main/pacs/outgoing';
import { freePort, isListening, LOOPBACK } from '#test/support/archive';
import { TEST_PATIENT } from '#test/support/dicom-series';
import { CLI, scratchFolders } from '#test/support/files';
import { exportable } from '#test/support/small-map';
import { smallStudy } from '#test/support/small-study';
import { column, dumpsOf, filesIn, orthancIn, servers, succeeds, voxkin } from './tools';

const scratch = scratchFolders();
const start = servers();
const WAVEFORM = '1.2.840.10008.5.1.4.1.1.9.1.1';
const DCMTK = { encoding: 'utf8', env: { ...process.env, TCP_NODELAY: '1' } };
let source, study;

beforeAll(async () => {
  source = await exportable(scratch, smallStudy({ startSec: [0], durationSec: [60] }));
  study = source.header.dicom.studyInstanceUid;
});

/** An object that is no image, in the scan's study. */
function waveformIn(SeriesInstanceUID) {
  const path = join(scratch(), 'waveform.dcm');
  const whose = { PatientID: TEST_PATIENT.id, StudyInstanceUID: study, SeriesInstanceUID };
  writeFileSync(path, encodeFile({ ...whose, SOPClassUID: WAVEFORM, SOPInstanceUID: newUid() }));
  return path;
}

test('Orthanc commits by calling back, moves, leaves a non-image out of a C-GET, and caps a search', async () => {
  const port = await freePort();
  const orthanc = await orthancIn(scratch(), {
    DicomModalities: { voxkin: ['VOXKIN', LOOPBACK, port] },
    LimitFindResults: 2,
  });
  await start(...orthanc.command);
  const sent = succeeds('send', source.folder, '--to', orthanc.dimse, '--commit', '--port', port);
  expect(column(sent, 'status')).toEqual(Array(4).fill('committed'));

  const peer = await peerOf(orthanc.dimse, { commit: true, port });
  const { instances } = await listOutgoing([source.folder]);
  const neverSent = { ...instances[0], sopInstanceUid: newUid(), isStored: true };
  expect(await send(peer, [instances[1], neverSent])).toMatchObject([
    { state: 'stored', committed: true },
    { state: 'failed', detail: expect.stringContaining('0112') },
  ]);

  const waveform = waveformIn(source.header.dicom.seriesInstanceUid);
  succeeds('send', waveform, '--to', orthanc.dimse);
  const moved = scratch();
  succeeds('retrieve', orthanc.dimse, '--study', study, '--by', 'move', '--port', port, '--out', moved);
  expect(dumpsOf(filesIn(moved))).toEqual(dumpsOf([...source.sourceFiles, waveform]));
  expect(await isListening(port)).toBe(false);

  const got = scratch();
  const { status, stderr } = voxkin('retrieve', orthanc.dimse, '--study', study, '--out', got);
  expect([status, stderr]).toEqual([0, expect.stringContaining('did not send 1 object')]);
  expect(dumpsOf(filesIn(got))).toEqual(dumpsOf(source.sourceFiles));

  succeeds('send', waveformIn(newUid()), waveformIn(newUid()), '--to', orthanc.dimse);
  expect(await findSeries(peer, study)).toMatchObject({ series: { length: 2 }, truncated: true });
  expect(voxkin('retrieve', orthanc.dimse, '--study', study, '--out', scratch()).stderr).toContain(
    'lists only 2',
  );
});

test("DCMTK's archive, without C-GET, is retrieved from by C-MOVE unasked", async () => {
  const archivePort = await freePort();
  const port = await freePort();
  const configuration = join(scratch(), 'dcmqrscp.cfg');
  const lines = [
    `NetworkTCPPort = ${archivePort}`,
    'MaxPDUSize = 16384',
    'MaxAssociations = 4',
    ...['HostTable BEGIN', `voxkin = (VOXKIN, ${LOOPBACK}, ${port})`, 'HostTable END'],
    ...['VendorTable BEGIN', 'VendorTable END'],
    ...['AETable BEGIN', `QR ${scratch()} RW (10, 64mb) ANY`, 'AETable END'],
  ];
  writeFileSync(configuration, `${lines.join('\n')}\n`);
  await start('dcmqrscp', ['--disable-get', '--config', configuration], archivePort);
  const archive = `QR@${LOOPBACK}:${archivePort}`;
  succeeds('send', source.folder, '--to', archive);

  const out = scratch();
  const retrieving = ['retrieve', archive, '--study', study, '--port', port, '--out', out];
  expect(voxkin(...retrieving, '--aet', 'STRANGER').stderr).toContain('does not know where to send');
  succeeds(...retrieving);
  expect(dumpsOf(filesIn(out))).toEqual(dumpsOf(source.sourceFiles));
});

test('the receiver takes what DCMTK sends as a named scanner, and nothing from another', async () => {
  const port = await freePort();
  const inbox = scratch();
  const options = ['--address', LOOPBACK, '--port', port, '--from', `SCANNER@${LOOPBACK}`, '--out', inbox];
  await start('node', [CLI, 'receive', ...options], port);
  const calling = (aeTitle) => ['--aetitle', aeTitle, '--call', 'VOXKIN', LOOPBACK, String(port)];

  const stranger = spawnSync('storescu', [...calling('OTHER'), ...source.sourceFiles], DCMTK);
  expect([stranger.stderr, filesIn(inbox)]).toEqual([
    expect.stringContaining('Calling AE Title Not Recognized'),
    [],
  ]);
  await promisify(execFile)('echoscu', calling('SCANNER'), DCMTK);
  await promisify(execFile)(
    'storescu',
    ['--max-send-pdu', '4096', ...calling('SCANNER'), ...source.sourceFiles],
    DCMTK,
  );
  const received = filesIn(join(inbox, study, source.header.dicom.seriesInstanceUid));
  expect(dumpsOf(received)).toEqual(dumpsOf(source.sourceFiles));
});

import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { SYNTAX } from '#main/formats/dicom/uids';
import { TIMEOUT_MS } from '#main/pacs/connection';
import { SERVICES } from '#main/pacs/dimse/services';
import { send } from '#main/operations/archive';
import { listOutgoing } from '#main/pacs/outgoing';
import { freePort, isListening, LOOPBACK, startArchive } from '#test/support/archive';
import { writeDicomSeries } from '#test/support/dicom-series';
import { scratchFolders } from '#test/support/files';
import { smallStudy } from '#test/support/small-study';

const scratch = scratchFolders();
const oneFrame = () => smallStudy({ startSec: [0], durationSec: [60] });

describe('the files to send', () => {
  test.each([
    ['empty', () => ''],
    ['cut in its preamble', (bytes) => bytes.subarray(0, 100)],
    ['all zeros', (bytes) => Buffer.alloc(bytes.length)],
    ['cut before its pixels', (bytes) => bytes.subarray(0, -82)],
    ['cut in its compressed pixels', (bytes) => bytes.subarray(0, -20), SYNTAX.rle],
  ])('one of a series that is %s stops the send', async (_, damage, syntax?) => {
    const folder = scratch();
    const [path] = await writeDicomSeries(folder, { ...oneFrame(), syntax });
    expect((await listOutgoing([folder])).instances).toHaveLength(4);
    writeFileSync(path, damage(readFileSync(path)));
    await expect(listOutgoing([folder])).rejects.toThrow(`${path} is empty, damaged or cut short`);
  });

  test.each([
    [['a.img', 'b.img', 'c.img', 'd.img']],
    [['IM8', 'IM9', 'IM10', 'IM11']],
    [['1.2.840.7', '1.2.840.8', '1.2.840.9', '1.2.840.9.10']],
    [['XK3QPZ1A', 'B7TTR2QM', 'QQ41ZZAC', 'MNB0PL9E']],
  ])('among %j an emptied one stops the send, and an empty marker does not', async (names) => {
    const folder = scratch();
    const paths = await writeDicomSeries(folder, oneFrame());
    paths.forEach((path, at) => renameSync(path, join(folder, names[at])));
    writeFileSync(join(folder, 'DONE'), '');
    expect((await listOutgoing([folder])).passedOver).toEqual([join(folder, 'DONE')]);
    writeFileSync(join(folder, names[3]), '');
    await expect(listOutgoing([folder])).rejects.toThrow(`${names[3]} is empty`);
  });

  test('notes beside a series are passed over', async () => {
    const folder = scratch();
    await writeDicomSeries(folder, oneFrame());
    writeFileSync(join(folder, 'README'), 'From the scanner');
    writeFileSync(join(folder, 'log.txt'), '');
    expect((await listOutgoing([folder])).passedOver).toHaveLength(2);
  });
});

describe('storage commitment', () => {
  const USUAL_TIMEOUTS = { ...TIMEOUT_MS };
  const COMMITTED = { state: 'stored', detail: '', committed: true };
  let archive, images;

  beforeAll(async () => {
    images = (await listOutgoing(await writeDicomSeries(scratch(), oneFrame()))).instances.slice(0, 2);
  });
  beforeEach(async () => {
    archive = await startArchive();
    archive.callBack = { port: await freePort() };
  });
  afterEach(() => {
    Object.assign(TIMEOUT_MS, USUAL_TIMEOUTS);
    return archive.stop();
  });

  const sendAndCommit = (instances = images, job = {}) =>
    send({ destination: { ...archive.destination(), commitment: true }, credentials: {} }, instances, job);

  test.each(['same-association', 'call-back'])('a report by %s decides for each instance', async (way) => {
    archive.reportsOn = way;
    expect(await sendAndCommit()).toEqual([COMMITTED, COMMITTED]);
    const loseOne = (stage) =>
      stage.includes('commitment') && archive.instances.delete(images[1].sopInstanceUid);
    expect(await sendAndCommit(images, { onProgress: loseOne })).toEqual([
      COMMITTED,
      { state: 'failed', detail: expect.stringContaining('does not hold this instance') },
    ]);
    expect(await isListening(archive.callBack.port)).toBe(false);
  });

  test('without a report nothing counts as committed, and asking again sends nothing again', async () => {
    Object.assign(TIMEOUT_MS, { reportOnSameAssociation: 20, report: 20 });
    archive.reportsOn = 'never';
    const uncommitted = { state: 'uncommitted', detail: expect.stringContaining('no commitment report') };
    expect(await sendAndCommit()).toEqual([uncommitted, uncommitted]);

    Object.assign(TIMEOUT_MS, USUAL_TIMEOUTS);
    archive.reportsOn = 'call-back';
    archive.statusOf = () => 'hang-up';
    expect(await sendAndCommit(images.map((image) => ({ ...image, isStored: true })))).toEqual([
      COMMITTED,
      COMMITTED,
    ]);
  });

  test('a report on the same association needs no port', async () => {
    const occupant = net.createServer().listen(archive.callBack.port, LOOPBACK);
    onTestFinished(() => occupant.close());
    expect(await sendAndCommit()).toEqual([COMMITTED, COMMITTED]);
  });

  test('an archive that does not offer it is named', async () => {
    archive.rejectedClasses = [SERVICES.commitment.sopClassUid];
    expect((await sendAndCommit())[0]).toEqual({
      state: 'uncommitted',
      detail: expect.stringContaining('does not offer storage commitment'),
    });
  });
});

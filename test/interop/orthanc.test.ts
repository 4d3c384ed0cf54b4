import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { writePhantom } from '#main/formats/phantom-files';
import { openSeries, readVolume } from '#main/formats/registry';
import { findSeries, send } from '#main/operations/archive';
import { listOutgoing } from '#main/pacs/outgoing';
import { peerOf } from '#main/cli/pacs-options';
import { resample } from '#shared/imaging/resample';
import { Phantom } from '#shared/simulation/phantom/phantom';
import { REFERENCE_REGIONS } from '#shared/simulation/phantom/tissues';
import { LOOPBACK } from '#test/support/archive';
import { TEST_PATIENT, writeDicomSeries } from '#test/support/dicom-series';
import { scratchFolders } from '#test/support/files';
import { exportable } from '#test/support/small-map';
import { column, dumpsOf, filesIn, orthancIn, servers, succeeds } from './tools';

const scratch = scratchFolders();
const start = servers();
const PRIVATE = {
  '00710010': { vr: 'LO', Value: ['SIEMENS MED PT'] },
  '00711022': { vr: 'DT', Value: ['20260301100000'] },
  '00730010': { vr: 'LO', Value: ['UNKNOWN VENDOR'] },
  '00731001': { vr: 'FD', Value: [1.25] },
};
let labels, scannerFiles;

beforeAll(async () => {
  const phantom = new Phantom({ size: [24, 24, 8] });
  ({ labels } = await writePhantom(scratch(), phantom, { gzip: false }));
  const { grid, acquisition } = phantom;
  scannerFiles = await writeDicomSeries(scratch(), {
    grid,
    acquisition,
    planes: phantom.planes(),
    extra: PRIVATE,
  });
});

describe.each(['dimse', 'dicomweb'])('Orthanc by %s', (protocol) => {
  test('find, retrieve with private tags, fit, send back, and retrieve the same map', async () => {
    const orthanc = await orthancIn(scratch());
    await start(...orthanc.command);
    execFileSync('storescu', [LOOPBACK, orthanc.dicomPort, ...scannerFiles], {
      env: { ...process.env, TCP_NODELAY: '1' },
    });
    const archive = orthanc[protocol];
    const scan = scratch();
    const maps = scratch();
    const exported = scratch();
    const back = scratch();

    succeeds('echo', archive);
    // Orthanc's DICOMweb plug-in matches no name outside ASCII.
    const name = protocol === 'dimse' ? 'Phantom, Mü' : 'Phantom, M';
    const studies = succeeds('find', archive, '--patient-name', name, '--since', '2020-01-01');
    expect([column(studies, 'patient'), column(studies, 'modalities')]).toEqual([
      [TEST_PATIENT.name],
      ['PT'],
    ]);
    const [study] = column(studies, 'study_uid');
    succeeds('retrieve', archive, '--study', study, '--out', scan);
    const dumps = dumpsOf(filesIn(scan));
    expect(dumps[0]).toContain('(0073,1001) FD 1.25');
    expect(dumps).toEqual(dumpsOf(scannerFiles));

    succeeds('fit', scan, '--labels', labels, '--reference', REFERENCE_REGIONS.join(), '--out', maps);
    const map = filesIn(maps).find((file) => file.endsWith('meas-DVR_mimap.nii.gz'));
    for (const [at, form] of ['pet', 'pmap', 'rgb', 'seg'].entries()) {
      const options = ['--source', scan, '--as', form, '--series-number', 901 + at, '--out', exported];
      succeeds('export', form === 'seg' ? labels : map, ...options);
    }
    expect(readFileSync(map.replace('.nii.gz', '.json'), 'utf8')).toContain('SourceSeriesInstanceUID');
    succeeds('send', exported, '--to', archive);
    expect(column(succeeds('find', archive, '--study', study), 'number')).toEqual([
      '4',
      '901',
      '902',
      '903',
      '904',
    ]);

    succeeds('retrieve', archive, '--study', study, '--series', '901,902,903,904', '--out', back);
    expect(dumpsOf(filesIn(back))).toEqual(dumpsOf(filesIn(exported)));
    const fitted = await readVolume(await openSeries(map));
    const archived = await readVolume(await openSeries(back, { series: '902' }));
    expect(resample(archived, fitted.grid, { interpolation: 'labels' }).values).toEqual(fitted.values);
  });

  test('killed in the middle of a send, it leaves a true status for each instance, and a retry completes', async () => {
    const orthanc = await orthancIn(scratch());
    const server = await start(...orthanc.command);
    const peer = await peerOf(orthanc[protocol], {});
    const { folder, header } = await exportable(scratch);
    const { instances } = await listOutgoing([folder]);
    const outcomes = await send(peer, instances, {
      onProgress: (_, fraction) => fraction === 0.25 && server.stop(),
    });
    expect(outcomes.map(({ state }) => state)).toEqual([
      ...Array(5).fill('stored'),
      ...Array(15).fill('failed'),
    ]);
    expect(outcomes[5].detail).toMatch(/closed the connection|not accepting connections/);

    await server.stop();
    await start(...orthanc.command);
    expect((await send(peer, instances.slice(5))).map(({ state }) => state)).toEqual(
      Array(15).fill('stored'),
    );
    expect((await findSeries(peer, header.dicom.studyInstanceUid)).series).toMatchObject([
      { instanceCount: 20 },
    ]);
  });
});

import { copyFileSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { deflateRawSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { encodeFileStart, newUid } from '#main/formats/dicom/encode';
import { dicomFormat } from '#main/formats/dicom/format';
import { readDicomFile } from '#main/formats/dicom/part10';
import { STORAGE, SYNTAX } from '#main/formats/dicom/uids';
import { affineFromColumns } from '#shared/imaging/grid';
import { decayFactor } from '#shared/acquisition/nuclides';
import { dicomClock, writeDicomSeries } from '#test/support/dicom-series';
import { scratchFolders } from '#test/support/files';
import {
  activityAt,
  allPlanes,
  OBLIQUE_GRID,
  SMALL_ACQUISITION,
  smallStudy,
  worldError,
} from '#test/support/small-study';

const scratch = scratchFolders();
const QUANTISATION = 2e-5;
const AS_READ = { ...SMALL_ACQUISITION, scanner: 'DICOM', sex: 'O', ageYears: 56 };

async function written(options = {}, study = smallStudy()) {
  const folder = scratch();
  const paths = await writeDicomSeries(folder, { ...study, ...options });
  return { folder, paths };
}
const opened = async (options, study) => dicomFormat.open((await written(options, study)).folder);
const codes = (source) => source.header.problems.map(({ code }) => code);
const rewrite = (paths, change) =>
  paths.forEach((path) => writeFileSync(path, change(readFileSync(path), path)));

describe.each(['SIEMENS', 'GE MEDICAL SYSTEMS', 'Philips Medical Systems'])('%s', (vendor) => {
  test('gives its timing and values', async () => {
    const source = await opened({ vendor });
    expect(source.header.acquisition).toEqual(AS_READ);
    expect(codes(source)).toEqual([]);
    expect(await worldError(source)).toBeLessThan(QUANTISATION);
  });

  test('with one acquisition time for all frames, starts come from the reference times', async () => {
    const source = await opened({ vendor, edit: (image) => (image.AcquisitionTime = '100000') });
    expect(source.header.acquisition.startSec).toEqual(
      SMALL_ACQUISITION.startSec.map((s) => expect.closeTo(s, 3)),
    );
    expect(await worldError(source)).toBeLessThan(QUANTISATION);
  });
});

describe('geometry', () => {
  test('an oblique series stored against its normal keeps every position', async () => {
    expect(await worldError(await opened({}, smallStudy({ grid: OBLIQUE_GRID })))).toBeLessThan(QUANTISATION);
  });

  test('a CT with a tilted gantry, an intercept and junk above 12 bits keeps its shear and values', async () => {
    const grid = {
      size: [7, 5, 4],
      voxelToRas: affineFromColumns([-1, 0, 0], [0, -1, 0], [0, 1, 3], [3, 0, 0]),
    };
    const hounsfield = ([x, y, z]) => 100 * x + 10 * y + z;
    const study = smallStudy({ grid, startSec: [0], durationSec: [1], valueAt: hounsfield });
    const edit = (image, { k }) =>
      Object.assign(image, {
        Modality: 'CT',
        SOPClassUID: STORAGE.ct,
        BitsStored: 12,
        PixelRepresentation: 0,
        RescaleSlope: 1,
        RescaleIntercept: -1024,
        PixelData: Uint16Array.from(study.planes[k], (value) => (value + 1024) | 0x8000).buffer,
      });
    const source = await opened({ edit }, study);
    expect(source.header).toMatchObject({ modality: 'CT', frameCount: 1, acquisition: { startSec: [] } });
    expect(await worldError(source, hounsfield)).toBe(0);
  });

  test.each([
    [
      'one image',
      ({ k, t }) => k !== 1 || t !== 2,
      '19 of 20 images (5 frames × 4 slices). Missing: slice 2 of frame 3.',
    ],
    ['a position', ({ k }) => k !== 2, 'Missing: slice 3.'],
    ['the last position', ({ k }) => k !== 3, '15 of 20 images'],
    ['a frame', ({ t }) => t !== 1, '16 of 20 images'],
  ])('a series without %s is refused, naming it', async (_, keep, message) => {
    const source = await opened({ edit: (_, place) => keep(place) });
    expect(codes(source)).toContain('dicom-incomplete');
    await expect(allPlanes(source)).rejects.toThrow(message);
  });

  test('unevenly spaced slices are refused', async () => {
    const edit = (image, { k }) => k !== 1 || (image.ImagePositionPatient = [-6, -5, -0.7]);
    await expect(opened({ edit })).rejects.toThrow('not evenly spaced');
  });

  test('a copy of a file is dropped, but another image at the same place and time is refused', async () => {
    const { folder, paths } = await written();
    copyFileSync(paths[5], join(folder, 'copy'));
    const source = await dicomFormat.open(folder);
    expect(codes(source)).toEqual(['dicom-duplicates']);
    expect(await worldError(source)).toBeLessThan(QUANTISATION);
    rewrite([join(folder, 'copy')], (bytes) => bytes.fill(7, bytes.length - 2));
    await expect(dicomFormat.open(folder)).rejects.toThrow('different images at the same position and time');
  });

  test('a file that is cut short is named', async () => {
    const { folder, paths } = await written();
    truncateSync(paths[3], readFileSync(paths[3]).length - 10);
    await expect(allPlanes(await dicomFormat.open(folder))).rejects.toThrow(basename(paths[3]));
  });
});

describe('time', () => {
  const atNight = (time, injectionSec) =>
    smallStudy({ timeZero: { date: '2026-03-01', time }, injectionSec });

  test('an injection at 23:50 is 20 min before a scan at 00:10', async () => {
    expect((await opened({}, atNight('00:10:00', -1200))).header.acquisition.injectionSec).toBe(-1200);
  });

  test('frames keep their order over midnight when the date does not change', async () => {
    const source = await opened(
      { edit: (image) => (image.AcquisitionDate = '20260301') },
      atNight('23:59:15', 60),
    );
    expect(source.header.acquisition).toMatchObject({
      startSec: SMALL_ACQUISITION.startSec,
      injectionSec: 60,
    });
    expect(await worldError(source)).toBeLessThan(QUANTISATION);
  });

  test('old spellings of times and numbers are read', async () => {
    const { folder, paths } = await written();
    rewrite(paths, (bytes) =>
      Buffer.from(
        bytes
          .toString('latin1')
          .replace(/10(\d\d)(\d\d)\.000/g, '10:$1:$2  ')
          .replace('1221.8', '1221,8'),
        'latin1',
      ),
    );
    expect((await dicomFormat.open(folder)).header.acquisition).toEqual(AS_READ);
  });

  test.each([
    ['20260301095500', -300, []],
    ['19990101095500', -300, ['dicom-injection-date']],
  ])('the dated injection time %s wins over the bare one', async (dateTime, injectionSec, problems) => {
    const edit = ({ RadiopharmaceuticalInformationSequence: [dose] }) =>
      (dose.RadiopharmaceuticalStartDateTime = dateTime);
    const source = await opened({ edit });
    expect([source.header.acquisition.injectionSec, codes(source)]).toEqual([injectionSec, problems]);
  });

  test.each(['113000', '094500'])(
    'a series time rewritten to %s does not move the decay reference',
    async (time) => {
      const { acquisition } = (await opened({ edit: (image) => (image.SeriesTime = time) })).header;
      expect(acquisition.decay.correctedToSec).toBe(acquisition.startSec[0]);
      expect(acquisition.injectionSec - acquisition.startSec[0]).toBe(12);
    },
  );

  test.each([
    ['dicom-clocks-disagree', (image, { t }) => t < 3 || (image.FrameReferenceTime *= 2)],
    ['dicom-no-attenuation', (image) => (image.CorrectedImage = ['DECY'])],
    [
      'dicom-multi-bed',
      (image, { k }) => k < 2 || (image.AcquisitionTime = image.AcquisitionTime.replace(/0\./, '9.')),
    ],
  ])('%s is reported', async (code, edit) => {
    expect(codes(await opened({ edit }))).toEqual([code]);
  });

  test.each([
    ['only within each frame', ({ durationSec }, t) => decayFactor(0, durationSec[t], 1221.8), null],
    [
      "to each frame's start only",
      ({ startSec }, t) => decayFactor(startSec[t], 0, 1221.8),
      { correctedToSec: 0 },
    ],
  ])('decay factors that correct %s', async (_, factorOf, decay) => {
    const edit = (image, { t }) => (image.DecayFactor = factorOf(SMALL_ACQUISITION, t).toFixed(6));
    expect((await opened({ edit })).header.acquisition.decay).toEqual(decay);
  });

  test.each([['none'], [{ correctedToSec: -90 }]])(
    'the decay state %j is reported as stored',
    async (decay) => {
      const source = await opened({}, smallStudy({ decay, injectionSec: -90 }));
      expect(source.header.acquisition.decay).toEqual(decay);
      expect(await worldError(source)).toBeLessThan(QUANTISATION);
    },
  );
});

describe('a series per frame', () => {
  const { startSec, durationSec, halfLifeSec } = SMALL_ACQUISITION;
  const uids = startSec.map(() => newUid());
  const split = (image, { t }) =>
    Object.assign(image, {
      SeriesInstanceUID: uids[t],
      SeriesNumber: 20 - t,
      SeriesDescription: `Frame ${t + 1}`,
      SeriesType: ['STATIC', 'IMAGE'],
      SeriesTime: dicomClock(SMALL_ACQUISITION, startSec[t])[1],
    });
  const toOwnStart = (ras, t) => activityAt(ras, t) * 2 ** (-startSec[t] / halfLifeSec);
  const ownFactor = (t) => decayFactor(0, durationSec[t], halfLifeSec).toFixed(6);

  test.each([
    ['the scan, with decay factors', activityAt, () => ({})],
    ['the scan, without decay factors', activityAt, () => ({ DecayFactor: undefined })],
    [
      'each frame, with decay factors',
      toOwnStart,
      (t) => ({ DecayFactor: ownFactor(t), FrameReferenceTime: 0 }),
    ],
    [
      'each frame, without decay factors',
      toOwnStart,
      () => ({ DecayFactor: undefined, FrameReferenceTime: 0 }),
    ],
  ])('corrected to the start of %s is one scan', async (_, valueAt, change) => {
    const edit = (image, place) => Object.assign(split(image, place), change(place.t));
    const source = await opened({ edit }, smallStudy({ valueAt }));
    expect(source.header.acquisition).toEqual(AS_READ);
    expect(await worldError(source)).toBeLessThan(QUANTISATION);
  });

  test('with an image missing is refused', async () => {
    const edit = (image, place) => split(image, place) && !(place.t === 2 && place.k === 3);
    await expect(allPlanes(await opened({ edit }))).rejects.toThrow('Missing: slices of frame 3');
  });
});

describe('encoding', () => {
  const dataSetOf = (bytes, path) => bytes.subarray(readDicomFile(path).dataSetOffset);
  const deflate = (bytes, path) =>
    Buffer.concat([
      encodeFileStart(STORAGE.pet, '1.2', SYNTAX.deflated),
      deflateRawSync(dataSetOf(bytes, path)),
    ]);

  test.each([
    ['implicit', SYNTAX.implicit, (bytes) => bytes],
    ['implicit, with no preamble', SYNTAX.implicit, dataSetOf],
    ['deflated', SYNTAX.explicit, deflate],
  ])('%s', async (_, syntax, change) => {
    const { folder, paths } = await written({ syntax });
    rewrite(paths, change);
    const source = await dicomFormat.open(folder);
    expect(source.header.acquisition).toEqual(AS_READ);
    expect(await worldError(source)).toBeLessThan(QUANTISATION);
  });

  test('a header longer than the first read', async () => {
    const extra = { '00291010': { vr: 'OB', Value: [new ArrayBuffer(100_000)] } };
    expect(await worldError(await opened({ extra }))).toBeLessThan(QUANTISATION);
  });

  test.each([
    ['ISO_IR 100', '4dfc6c6c6572', 'Müller'],
    ['', '4dfc6c6c6572', 'Müller'],
    ['ISO IR 192', '4dc3bc6c6c6572', 'Müller'],
    ['ISO_IR 144', 'bbeedae1', 'Люкс'],
    ['GB18030', 'cdf55ed0a1b6ab', '王^小东'],
    ['\\ISO 2022 IR 87', '593d1b24423b3345441b2842', 'Y=山田'],
  ])('a name in %s', async (characterSet, hex, name) => {
    const { folder, paths } = await written({
      edit: (image) =>
        Object.assign(image, { SpecificCharacterSet: 'ISO 2022 IR 100', PatientName: 'N'.repeat(16) }),
    });
    rewrite(paths, (bytes) => {
      const replace = (filler, value) => {
        const at = bytes.indexOf(filler);
        value.copy(bytes.fill(' ', at, at + 16), at);
      };
      replace('ISO 2022 IR 100', Buffer.from(characterSet));
      replace('N'.repeat(16), Buffer.from(hex, 'hex'));
      return bytes;
    });
    expect((await dicomFormat.open(folder)).header.patient.name).toBe(name);
  });

  test.each([
    ['CNTS', 2.5],
    ['BQML', 1],
  ])("Philips' activity factor on %s multiplies by %d", async (Units, factor) => {
    const extra = { 70531009: { vr: 'DS', Value: ['2.5'] } };
    const source = await opened({
      vendor: 'Philips Medical Systems',
      extra,
      edit: (image) => (image.Units = Units),
    });
    expect(source.header.acquisition.unit).toBe('Bq/mL');
    expect(await worldError(source, (ras, t) => factor * activityAt(ras, t))).toBeLessThan(QUANTISATION);
  });
});

import { expect, test } from 'vitest';
import { ownerByName } from '#main/operations/file-owner';
import { atlasGuideAmong } from '#shared/atlas/guide';
import { BPND, COUNT, DVR, standardErrorOf, varianceOf, VT } from '#shared/kinetics/methods/measures';
import { measureLabel, measureValue } from '#shared/kinetics/regional/measure-words';
import { figures } from '#shared/text/format';
import { byPatient, searchFor } from '../../src-renderer/library/worklist';

test('numbers have no exponent, no negative zero, and no decimals that mean nothing', () => {
  const values = [-3.11e-9, 0.00001234, 0.0456, 9.996, 999.7, 123456, NaN];
  expect(values.map((value) => figures(value))).toEqual([
    '0.00',
    '0.000012',
    '0.0456',
    '10.0',
    '1000',
    '123456',
    '–',
  ]);
  expect([measureValue(COUNT, 4), measureValue(BPND, -0.0004), measureValue(BPND, 1.234)]).toEqual([
    '4',
    '0.00',
    '1.23',
  ]);
  expect([varianceOf(VT), standardErrorOf(DVR), { ...BPND, id: 'ΔBPND' }].map(measureLabel)).toEqual([
    'Variance',
    'Standard error',
    'Binding potential, difference',
  ]);
});

test('a range of dates includes its ends, which may be months, and no scan without a date', () => {
  const dates = ['20260228', '20260301', '20260331', '20260401', ''];
  const found = (query) => dates.filter((studyDate) => searchFor(query)({ studyDate }, ''));
  expect(found('2026-03..2026-03')).toEqual(['20260301', '20260331']);
  expect(found('2026-03-31..')).toEqual(['20260331', '20260401']);
  expect(found('..20260301')).toEqual(['20260228', '20260301']);
});

test('patients are ordered by their PET scans, with undated ones last either way', () => {
  const series = (patientKey, studyDate, kind = 'dynamic') => ({ patientKey, studyDate, kind });
  const all = [
    series('a', '20260909', 'anatomy'),
    series('a', '20260101'),
    series('b', ''),
    series('c', '20260505'),
  ];
  const order = (sign) => byPatient(all, { key: 'date', sign }).map((own) => own[0].patientKey + own[0].kind);
  expect(order(-1)).toEqual(['cdynamic', 'adynamic', 'bdynamic']);
  expect(order(1)).toEqual(['adynamic', 'cdynamic', 'bdynamic']);
});

test('files that name nobody are one person’s only within one dataset', () => {
  const keys = [
    '/one/sub-01/ses-1/pet/sub-01_ses-1_pet.nii.gz',
    '/one/sub-01/anat/sub-01_T1w.nii',
    '/two/sub-01/pet/sub-01_pet.nii',
    '/one/sub-010/pet/sub-010_pet.nii',
    '/one/scan.nii',
  ].map((path) => ownerByName(path).key);
  expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 0, 2, 3, 4]);
});

test('of a whole MR session, only a T1 image is registered unasked', () => {
  const image = (description, slices = 176) => ({ modality: 'MR', description, size: [256, 256, slices] });
  const others = [image('t2_flair'), image('DTI 30 dir'), { ...image('CT'), modality: 'CT' }];
  expect(atlasGuideAmong([...others, image('t1_tse', 24), image('Sag MP-RAGE')]).description).toBe(
    'Sag MP-RAGE',
  );
  expect(atlasGuideAmong(others)).toBeUndefined();
});

import { expect, test } from 'vitest';
import { spaced } from '#main/analysis/outputs/report/key-values';

test.each([
  'caudal anterior cingulate',
  'rostral middle frontal',
  'lateral orbitofrontal',
  'superior temporal',
  'pars opercularis',
  'parahippocampal',
  'postcentral',
])('a report’s first page parts FreeSurfer’s name into “%s”, and only once', (words) => {
  expect(spaced(words.replaceAll(' ', ''))).toBe(words);
  expect(spaced(words)).toBe(words);
});

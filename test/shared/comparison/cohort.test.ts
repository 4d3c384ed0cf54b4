import { describe, expect, it } from 'vitest';
import { analyseGroup } from '#shared/comparison/analyse-group';
import { qualityOf } from '#shared/comparison/cohort-quality';
import { RunningMoments } from '#shared/comparison/running-moments';
import { timeAxisOf } from '#shared/comparison/time-axis';
import { BPND } from '#shared/kinetics/methods/measures';
import { Random } from '#shared/numerics/random';
import { centredGrid } from '#test/support/heads';
import { AGES, expectAll, GROUPS, normals, SEXES, VALUES } from '#test/support/statistics';

it('hardly any sound scan of a small cohort stands out in value', () => {
  const random = new Random(11);
  const results = Array(6).fill({ registrations: [], inputCurve: null });
  const scans = Array.from({ length: 100 }).flatMap(() => {
    const regions = Array.from({ length: 20 }, () => ({ name: '', values: normals(random, 6) }));
    return qualityOf(results, regions, Array(6).fill('all'));
  });
  expect(scans.filter(({ outliers }) => outliers.length).length / scans.length).toBeLessThan(0.02);
});

it('maps are averaged one by one, where enough of them have a value', () => {
  const moments = new RunningMoments(centredGrid([3, 1, 1], 2));
  for (const map of [
    [1e4 + 1, 2, NaN],
    [1e4 + 2, NaN, NaN],
    [1e4 + 6, 4, 7],
  ])
    moments.add(Float32Array.from(map));
  const { mean, sd, count } = moments.maps(2);
  expect([...mean.values]).toEqual([1e4 + 3, 3, NaN]);
  expect([...sd.values]).toEqual([Math.fround(Math.sqrt(7)), Math.fround(Math.SQRT2), NaN]);
  expect([...count.values]).toEqual([3, 2, 1]);
});

it.each([
  [['2026-03-01T09:00:00', '2026-03-01T11:30:00', '2026-03-02T09:00:00'], 'Hours after scan A', [0, 2.5, 24]],
  [['2026-03-01', '2026-03-08', '2026-03-31'], 'Days after scan A', [0, 7, 30]],
  [['2026-03-01', null, '2026-03-31'], 'Scan (A is 1)', [1, 2, 3]],
])('scans of %j are plotted by %s', (dates, label, values) => {
  expect(timeAxisOf(dates.map((scannedAt) => ({ scannedAt })))).toEqual({ label, values });
});

describe('a cohort', () => {
  const curve = (rate) => {
    const timeMin = Array.from({ length: 31 }, (_, at) => 2 * at);
    return { timeMin, values: timeMin.map((min) => min * Math.exp(-rate * min)) };
  };
  const scanOf = (at, changes = {}, value = VALUES[at]) => ({
    participant: `sub-${at + 1}`,
    title: `sub-${at + 1}`,
    result: {
      methodId: 'srtm',
      measures: [BPND],
      tracer: 'raclopride',
      protocol: null,
      registrations: [{ verdict: 'good', score: 0.9 + 0.002 * at }],
      largestDisplacementMm: 0.5 + 0.1 * at,
      inputCurve: curve(0.1 + 0.001 * at),
      rows: [
        { name: 'putamen', values: { BPND: value } },
        { name: 'cerebellum', values: { BPND: 1e-8 * (GROUPS[at] + 0.01 * at) } },
      ],
      ...changes,
    },
  });
  const scans = VALUES.map((_, at) => scanOf(at));
  const COLUMNS = {
    group: GROUPS.map((group) => ['HC', 'early', 'late'][group]),
    'Age (years)': AGES,
    sex: SEXES,
  };
  function analysed({ columns = {}, own = scans, ...settings } = {}) {
    const table = {
      ids: VALUES.map((_, at) => `0${at + 1}`),
      columns: Object.entries({ ...COLUMNS, ...columns }).map(([name, cells]) => ({
        name,
        cells: cells.map(String),
      })),
    };
    return analyseGroup(own, table, {
      covariates: [],
      equalVariances: true,
      allowDifferent: [],
      ...settings,
    });
  }
  const messagesOf = ({ problems }) => problems.map(({ message }) => message).join(' ');

  it('is compared with its controls, and its reference region is not tested', () => {
    const { comparisons } = analysed({ covariates: ['age', 'sex'] });
    expect(comparisons[0]).toMatchObject({ group: 'early', control: 'HC', count: 12 });
    expectAll([comparisons[0].p, comparisons[0].pHolm], [0.006760807635, 2 * 0.006760807635]);
    expect(comparisons.slice(2).map(({ p }) => p)).toEqual([NaN, NaN]);
  });

  it("counts a participant's scans once", () => {
    const twice = analysed({
      own: VALUES.flatMap((value, at) => [scanOf(at, {}, value - 0.1), scanOf(at, {}, value + 0.1)]),
    });
    expectAll([twice.comparisons[0].p, twice.means[0].byGroup[0].count], [analysed().comparisons[0].p, 7]);
    expect(twice.retest).toMatchObject([{ region: 'putamen', pairCount: 16 }]);
  });

  it('leaves out, by name, whoever lacks a group, a covariate or a value', () => {
    const columns = { group: COLUMNS.group.with(0, ''), sex: SEXES.with(1, '') };
    const analysis = analysed({ columns, covariates: ['sex'], own: scans.with(2, scanOf(2, {}, NaN)) });
    expect(messagesOf(analysis)).toMatch(
      /want of a group: sub-1\..*want of "sex": sub-2\..*no value in putamen/,
    );
    expect(analysis.comparisons[0].count).toBe(9);
    expect(analysis.means[0].byGroup[0].count).toBe(5);
  });

  it('names a result that is out of date, a doubtful fit, and two patients under one name', () => {
    const rows = [{ name: 'putamen', status: 'unreliable', values: { BPND: 2.4 } }];
    const own = [
      ...scans.with(0, scanOf(0, { patientCode: 'a1' })).with(1, scanOf(1, { isOutdated: true, rows })),
      scanOf(0, { patientCode: 'b2' }),
    ];
    expect(messagesOf(analysed({ own }))).toMatch(
      /patient IDs.*: sub-1\..*Out of date.*: sub-2\..*putamen of sub-2/,
    );
    expect(messagesOf(analysed())).not.toMatch(/patient IDs|Out of date|unreliable/);
  });

  it('gives a group of one its mean, and no test', () => {
    const analysis = analysed({ own: scans.slice(0, 13) });
    expect(analysis.means[0].byGroup[2]).toEqual({ count: 1, mean: 2.31, sd: NaN });
    expect(analysis.comparisons.map(({ group }) => group)).not.toContain('late');
    expect(messagesOf(analysis)).toContain('late has 1');
  });

  it.each([
    [
      'a constant covariate',
      { columns: { site: AGES.map(() => 'Oslo') }, covariates: ['site'] },
      /"site" is Oslo for everyone/,
    ],
    [
      'one that repeats another',
      { columns: { born: AGES.map((age) => 2026 - age) }, covariates: ['age', 'born'] },
      /"born" follows from/,
    ],
    [
      'one that repeats the groups',
      { columns: { site: GROUPS.map((group) => 'abb'[group]) }, covariates: ['site'] },
      /"site" follows from/,
    ],
    [
      'a slip among numbers',
      { columns: { dose: AGES.with(3, '4O') }, covariates: ['dose'] },
      /"4O" under "dose" is not a number/,
    ],
    [
      'a category for each person',
      { columns: { code: AGES.map((age) => `x${age}`) }, covariates: ['code'] },
      /18 terms for only 16/,
    ],
    ['an unknown column', { by: 'diagnosis' }, /no column "diagnosis". It has group/],
    ['an unknown control', { control: 'placebo' }, /no group "placebo"/],
    ['covariates with nothing to compare', { own: scans.slice(0, 8), covariates: ['age'] }, /early has 1/],
    [
      'two tracers',
      { own: scans.with(5, scanOf(5, { tracer: 'DASB' })) },
      /sub-1 and sub-6 differ in tracer/,
    ],
  ])('refuses %s', (_, settings, message) => expect(() => analysed(settings)).toThrow(message));

  it('marks each kind of outlier, and no sound scan', () => {
    const own = scans
      .with(1, scanOf(1, { largestDisplacementMm: 7 }))
      .with(2, scanOf(2, { registrations: [{ verdict: 'doubtful', score: 0.45 }] }))
      .with(3, scanOf(3, { inputCurve: curve(0.05) }))
      .with(4, scanOf(4, {}, 5));
    const outliers = analysed({ own }).scans.map((scan) => scan.outliers.join());
    expect(outliers).toEqual(['', 'motion', 'registration', 'input', 'value', ...Array(11).fill('')]);
  });
});

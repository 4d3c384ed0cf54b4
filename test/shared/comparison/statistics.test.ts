// Expected values are from R 4.2 (t.test, lm, p.adjust, anova), and from SciPy's quad for Behrens.
import { describe, expect, it } from 'vitest';
import { compareGroups } from '#shared/comparison/group-comparisons';
import { contrastsOf } from '#shared/comparison/linear-model';
import { benjaminiHochberg, holm } from '#shared/comparison/multiple-tests';
import { repeatabilityOf } from '#shared/comparison/test-retest';
import { fQuantile, tQuantile, twoSidedP } from '#shared/numerics/distributions';
import { Random } from '#shared/numerics/random';
import { AGES, expectAll, GROUPS, normals, SEXES, VALUES } from '#test/support/statistics';

describe('against R', () => {
  const design = {
    groups: GROUPS,
    groupCount: 3,
    covariates: [AGES, SEXES.map((sex) => Number(sex === 'M'))],
  };

  it('has the tails of t and F', () => {
    expectAll(
      [
        twoSidedP(12, 3.3),
        twoSidedP(8, 150),
        tQuantile(0.975, 1),
        tQuantile(0.975, 1.37),
        fQuantile(0.975, 1, 2),
        fQuantile(0.975, 199, 200),
      ],
      [7.785921217e-4, 3.123485327e-13, 12.70620474, 6.885073157, 38.50632911, 1.320848405],
    );
  });

  it("is Welch's test without covariates", () => {
    const [{ t, degrees, p, difference }] = contrastsOf(VALUES, { ...design, covariates: [] }, false);
    expectAll(
      [t, degrees, p, difference.low, difference.high],
      [-3.22041341, 5.28791107, 0.02166104, -0.83552901, -0.10047099],
    );
  });

  it("corrects for many tests from Behrens and Fisher's p", () => {
    const values = [...VALUES.slice(0, 12), 2.31];
    const groups = values.map((_, at) => Number(at >= 7));
    const two = { names: ['a', 'b'], members: [...groups.keys()], groups, groupCount: 2, covariates: [] };
    const [{ p, pStrict, pHolm }] = compareGroups(
      [
        { name: '', values },
        { name: '', values },
      ],
      two,
      false,
    );
    expectAll([p, pStrict, pHolm], [0.01474516974, 0.02111631292, 2 * 0.02111631292]);
  });

  it('is the analysis of covariance with equal variances', () => {
    const [early, late] = contrastsOf(VALUES, design, true);
    expectAll(
      [early.difference.value, early.t, early.p, early.difference.low, late.difference.value, late.p],
      [-0.24032969, -3.32584995, 0.006760807635, -0.39937537, -0.03777001129, 0.59364693],
    );
  });

  it("keeps that estimate with each group's own variance", () => {
    const [{ difference, t, degrees, p }] = contrastsOf(VALUES, design, false);
    expectAll([difference.value, t, degrees, p], [-0.24032969, -3.05773462, 5.62143374, 0.02422073836]);
  });

  it('adjusts for the tests that were made', () => {
    const pValues = [0.012, 0.0004, NaN, 0.04, 0.039, 0.6, 0.02];
    const near = (values) => values.map((value) => (Number.isNaN(value) ? NaN : expect.closeTo(value, 10)));
    expect(holm(pValues)).toEqual(near([0.06, 0.0024, NaN, 0.117, 0.117, 0.6, 0.08]));
    expect(benjaminiHochberg(pValues)).toEqual(near([0.036, 0.0024, NaN, 0.048, 0.048, 0.6, 0.04]));
  });

  it('gives variability and ICC, from the complete pairs', () => {
    const retests = [2.38, 2.21, 2.95, 1.9, 2.81, 2.2, NaN];
    const pairs = [2.51, 2.05, 3.1, 1.84, 2.66, 2.29, 9].map((test, at) => [test, retests[at]]);
    const { icc, changePercent, variabilityPercent } = repeatabilityOf(pairs);
    expectAll(
      [...Object.values(icc), ...Object.values(changePercent), variabilityPercent],
      [0.95422412, 0.75399648, 0.99330848, 0.32003236, -5.71063245, 6.35069717, 5.08155229],
    );
  });
});

describe('under the null', () => {
  const COHORTS = 600;
  const REGIONS = 4;

  // The classical test gives about 25% where the smaller group varies more.
  it.each([
    ['equal groups', 8, 8, 1],
    ['a small group that varies three times as much', 18, 6, 3],
  ])('finds something in at most one of 20 cohorts with %s', (_, controlCount, patientCount, spread) => {
    const random = new Random(7);
    const groups = [...Array(controlCount).fill(0), ...Array(patientCount).fill(1)];
    let uncorrected = 0;
    let corrected = 0;
    for (let cohort = 0; cohort < COHORTS; cohort++) {
      // Patients are older, and age alone lowers the values.
      const ages = normals(random, groups.length).map((z, at) => 50 + 10 * z + 8 * groups[at]);
      const regions = Array.from({ length: REGIONS }, () => ({
        name: '',
        values: normals(random, groups.length).map(
          (z, at) => 9 - 0.1 * ages[at] + z * (groups[at] ? spread : 1),
        ),
      }));
      const design = {
        names: ['a', 'b'],
        members: [...groups.keys()],
        groups,
        groupCount: 2,
        covariates: [ages],
      };
      const tests = compareGroups(regions, design, false);
      uncorrected += tests.filter(({ p }) => p < 0.05).length;
      corrected += Number(tests.some(({ pHolm }) => pHolm < 0.05));
    }
    // Three standard errors of each share.
    expect(Math.abs(uncorrected / (COHORTS * REGIONS) - 0.05)).toBeLessThan(0.0134);
    // The correction is a bound, which Behrens and Fisher's test stays under.
    expect(corrected / COHORTS).toBeLessThan(0.06);
    expect(corrected).toBeGreaterThan(0);
  });
});

it('three patients who happen to agree do not borrow the certainty of ten controls', () => {
  const values = [2.5, 2.1, 2.9, 2.3, 2.7, 2.2, 2.8, 2.4, 2.6, 2.5, 2.1, 2.11, 2.09];
  const design = { groups: values.map((_, at) => Number(at >= 10)), groupCount: 2, covariates: [] };
  // Welch's own are 9.1.
  expect(contrastsOf(values, design, false)[0].degrees).toBeCloseTo(2, 8);
});

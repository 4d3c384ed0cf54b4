// The expected values of Deming's line are from SciPy's odr.
import { describe, expect, it } from 'vitest';
import { lassenPlot, lassenRegions } from '#shared/comparison/lassen';
import { Random } from '#shared/numerics/random';
import { expectAll, normals } from '#test/support/statistics';

describe('the Lassen plot', () => {
  const pointsOf = (before, after) =>
    before.map((value, at) => ({ name: '', before: value, after: after[at] }));

  it("is Deming's line", () => {
    const plot = lassenPlot(pointsOf([12.1, 9.8, 7.4, 15.3, 5.9, 10.9], [6.1, 5.0, 4.4, 6.9, 3.8, 5.7]));
    expectAll([plot.occupancyPercent.value, plot.vnd.value], [66.191925, 2.805438]);
  });

  it('has intervals that cover the truth, though both scans have noise', () => {
    const random = new Random(3);
    const truth = Array.from({ length: 12 }, (_, at) => 6 + at);
    const noisy = (values) => normals(random, values.length).map((z, at) => values[at] * (1 + 0.05 * z));
    const plots = Array.from({ length: 500 }, () =>
      lassenPlot(pointsOf(noisy(truth), noisy(truth.map((vt) => vt - 0.6 * (vt - 3))))),
    );
    const covered = (key, value) =>
      plots.filter((plot) => plot[key].low < value && value < plot[key].high).length / plots.length;
    expect(covered('occupancyPercent', 60)).toBeGreaterThan(0.92);
    expect(covered('occupancyPercent', 60)).toBeLessThan(0.985);
    expect(covered('vnd', 3)).toBeGreaterThan(0.92);
  });

  it('gives no VND without occupancy, and no plot for three regions', () => {
    expect(lassenPlot(pointsOf([5, 8, 11, 14], [5.2, 7.7, 11.3, 13.9])).vnd.value).toBeNaN();
    expect(lassenPlot(pointsOf([5, 8, 11], [4, 5, 6]))).toBeNull();
  });

  it('takes grey matter, and each voxel once', () => {
    const names = [
      'Left-Putamen',
      'Left-VentralDC',
      'ctx-lh-insula',
      'striatum',
      'Left-Cerebral-White-Matter',
      'Left-Inf-Lat-Vent',
      'CSF',
    ];
    const kept = lassenRegions(names.map((name) => ({ name, volumeMl: 5 })));
    expect(kept.map(({ name }) => name)).toEqual(names.slice(0, 3));
    expect(lassenRegions([{ name: 'striatum' }, { name: 'cerebellum' }])).toHaveLength(2);
  });
});

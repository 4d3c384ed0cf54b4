import { expect, test } from 'vitest';
import { Random } from '#shared/numerics/random';
import { meanAndSd, medianOf } from '#shared/numerics/statistics';
import { fitRegions } from '#shared/kinetics/regional/standard-errors';
import { TracerScan } from '#test/support/tracer-scan';

test.each(['ma1', '1tcm'])(
  "the standard error of %s's VT holds the noise of the blood samples",
  (methodId) => {
    const scan = new TracerScan('striatal');
    const timesSec = [
      0, 10, 20, 25, 30, 35, 40, 50, 60, 75, 90, 120, 180, 300, 450, 600, 900, 1200, 1800, 2400, 3000, 3660,
    ];
    const random = new Random(2);
    const fits = Array.from({ length: 30 }, () => {
      const blood = scan.blood({ timesSec });
      blood.plasma.values = blood.plasma.values.map((value) => value * (1 + 0.05 * random.normal()));
      const plasma = { delaySec: 0, outliers: 'keep' };
      const { plan } = scan.fitTable({ methods: [methodId], tstarMin: 20, plasma }, blood);
      return fitRegions(plan, methodId)[2].estimates;
    });
    const scatter = meanAndSd(fits.map(({ VT }) => VT)).sd;
    expect(Math.abs(medianOf(fits.map(({ VTse }) => VTse)) / scatter - 1)).toBeLessThan(0.35);
  },
);

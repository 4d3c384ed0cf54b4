import { expect, test } from 'vitest';
import { framesOfBlocks } from '#shared/acquisition/frames';
import { fitTable } from '#shared/kinetics/regional/result-tables';
import { fitRegions } from '#shared/kinetics/regional/standard-errors';
import { Random } from '#shared/numerics/random';
import { coverageOf } from '#test/support/coverage';
import { TracerScan } from '#test/support/tracer-scan';

test.each([
  ['striatal', 'mtls1-sc', { noise: 0.02, scans: 40, copies: 2 }],
  // Nearly all of the error is then the reference curve's.
  ['raclopride', 'mtls1-sc', { noise: 0.002, referenceNoise: 0.02, scans: 100 }],
  ['PiB', 'mrtm2', { noise: 0.02, scans: 40, copies: 2 }],
  ['PiB', 'median', { input: 'plasma', noise: 0.02, scans: 1, copies: 100 }],
  ['raclopride', '2tcm', { input: 'plasma', noise: 0.02, scans: 1, copies: 80 }],
  ['UCB-J', '1tcm', { input: 'plasma', noise: 0.03, scans: 1, copies: 100, measure: 'K1' }],
  ['FDG', '2tcm-irr', { input: 'plasma', noise: 0.02, scans: 1, copies: 100 }],
])('95%% intervals hold the noise-free value 90 to 98%% of the time: %s, %s', (kind, methodId, trial) => {
  const coverage = coverageOf(new TracerScan(kind), methodId, trial);
  expect(coverage).toBeGreaterThanOrEqual(0.9);
  expect(coverage).toBeLessThanOrEqual(0.98);
});

test('noisy blood gives a compartment model the error that it gives a graphical method', () => {
  const scan = new TracerScan('striatal');
  const random = new Random(4);
  const blood = scan.blood({
    timesSec: [0, 10, 20, 25, 30, 40, 50, 60, 90, 120, 180, 300, 600, 900, 1200, 1800, 2400, 3000, 3600],
  });
  blood.plasma.values = blood.plasma.values.map((value) => value * (1 + 0.05 * random.normal()));
  const { plan } = scan.fitTable({ methods: ['1tcm', 'ma1'], plasma: { delaySec: 0 } }, blood);
  const [ofModel, ofPlot] = ['1tcm', 'ma1'].map((id) => fitRegions(plan, id)[2].estimates);
  expect(ofPlot.VTse / ofPlot.VT).toBeGreaterThan(0.005);
  expect(Math.abs(ofModel.VTse / ofPlot.VTse - 1)).toBeLessThan(0.3);
});

function noisyPlan(scan, methods) {
  const random = new Random(2);
  const curves = scan.curves.map((curve) => curve.map((value) => value * (1 + 0.02 * random.normal())));
  return scan.fitTable({ methods }, null, [...curves, curves[3].with(0, NaN)]).plan;
}

test('errors end each row; the reference has none against itself, and a curve without an estimate has none', () => {
  const plan = noisyPlan(new TracerScan('striatal'), ['mtls1-sc']);
  const [headings, ...rows] = fitTable(plan, fitRegions(plan, 'mtls1-sc'));
  expect(headings.join(' ')).toBe('name method DVR BPND R1 k2 k2ref tstar_min status DVRse BPNDse R1se k2se');
  const [reference, , , high, incomplete] = rows.map((row) => row[headings.indexOf('DVRse')]);
  expect(reference).toBeLessThan(1e-5);
  expect(high).toBeGreaterThan(0.02);
  expect(incomplete).toBeNaN();
});

test('three frames show no noise, and give no column of errors', () => {
  const plan = noisyPlan(new TracerScan('PiB', { frames: framesOfBlocks([3, 1200]) }), ['suvr']);
  expect(fitTable(plan, fitRegions(plan, 'suvr'))[0]).not.toContain('SUVRse');
});

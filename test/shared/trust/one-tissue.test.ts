import { expect, test } from 'vitest';
import { Random } from '#shared/numerics/random';
import { oneTissueMisfit } from '#shared/trust/one-tissue';
import { TracerScan } from '#test/support/tracer-scan';

const misfitOf = (scan, blood, curves) =>
  oneTissueMisfit(scan.fitTable({ methods: ['ma1'], highBinding: ['high'] }, blood, curves).plan);

test('a tracer with two tissues everywhere is said not to suit the one-tissue model', () => {
  const scan = new TracerScan('UCB-J', { name: null });
  // Like PBR28: a slow second tissue, in the reference region too.
  const curves = [0.04, 0.05, 0.07, 0.09].map((k3) => scan.curveOf({ K1: 0.12, k2: 0.15, k3, k4: 0.03 }));
  expect(misfitOf(scan, null, curves)).toMatch(
    /does not suit this tracer.*BPND from the first [\d.]+ min is [\d.]+% (above|below)/,
  );
  expect(misfitOf(scan, scan.blood(), curves)).toMatch(/its VT is [\d.]+% below/);
});

test.each(['striatal', 'UCB-J'])('%s, with one tissue, is not, whatever the noise', (kind) => {
  const scan = new TracerScan(kind);
  const random = new Random(1);
  for (const level of [0, 0.01, 0.03]) {
    const sds = scan.noiseSds(level);
    const curves = scan.curves.map((curve, at) =>
      curve.map((value, i) => value + sds[at][i] * random.normal()),
    );
    expect([misfitOf(scan, null, curves), misfitOf(scan, scan.blood(), curves)]).toEqual([null, null]);
  }
});

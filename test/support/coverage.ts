import { fitRegions } from '#shared/kinetics/regional/standard-errors';
import { Random } from '#shared/numerics/random';
import { TISSUES } from './tracer-scan';

/**
 * The share of 95% intervals that hold the noise-free estimate, over `scans` noisy tables of a `TracerScan`.
 * Each table is planned anew, so k2′ comes from its own noise; t* and the blood's delay are given.
 * `noise` is the regions' and `referenceNoise` the reference curve's.
 */
export function coverageOf(
  scan,
  methodId,
  { input, noise, referenceNoise = noise, scans, copies = 1, measure },
) {
  const blood = input === 'plasma' ? scan.blood() : null;
  const settings = { methods: [methodId], tstarMin: scan.frames.endMin.at(-1) / 2, plasma: { delaySec: 0 } };
  const clean = scan.fitTable(settings, blood);
  const id = measure ?? Object.keys(clean.fits[methodId][0].estimates)[0];
  const truths = clean.of(id);
  const random = new Random(11);
  const unitSds = scan.noiseSds(1);
  const noisy = (tissue, level) =>
    scan.curves[tissue].map((value, i) => value + level * unitSds[tissue][i] * random.normal());
  const tissues = Array.from({ length: 3 * copies }, (_, at) => 1 + (at % (TISSUES.length - 1)));
  const held = [];
  for (let round = 0; round < scans; round++) {
    const curves = [noisy(0, referenceNoise), ...tissues.map((tissue) => noisy(tissue, noise))];
    const { plan } = scan.fitTable(settings, blood, curves);
    fitRegions(plan, methodId)
      .slice(1)
      .forEach(({ estimates }, at) =>
        held.push(Math.abs(estimates[id] - truths[tissues[at]]) <= 1.96 * estimates[`${id}se`]),
      );
  }
  return held.filter(Boolean).length / held.length;
}

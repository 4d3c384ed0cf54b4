import { describe, expect, it } from 'vitest';
import { BRAIN_CENTRE } from '#shared/atlas/atlas';
import { compose, invert, type Affine, type Samples, type Volume } from '#shared/imaging/grid';
import { IDENTITY, placeGrid, type Space } from '#shared/imaging/space';
import { setsFromLabels } from '#shared/imaging/voxel-set';
import { judgeLabels } from '#shared/registration/label-fit';
import { about, rotationBy, scaleBy, shiftBy } from '#shared/imaging/pose';
import { registerAnatomy, registerScans } from '#shared/registration/register';
import { blur } from '#shared/registration/smoothing';
import { shippedAtlas } from '#test/support/atlas';
import {
  ANATOMY,
  centredGrid,
  drawn,
  errorMm,
  NOT_HEADS,
  reshaped,
  SCALP,
  SCAN,
  simulatedScan,
  slicesOf,
  storedSagittally,
  templateHead,
  UPTAKE,
  waves,
  withBias,
} from '#test/support/heads';

const GRID = centredGrid([64, 76, 62], 3);
const template = templateHead(await shippedAtlas());
const upright = about(BRAIN_CENTRE, scaleBy(0.92), [0, 0, 5]);
const patient = reshaped(template, GRID, upright, [waves(1, 4)]);
const stranger = reshaped(template, GRID, upright, [waves(2, 5)]);
const tilt = rotationBy([25, -6, 10]);
const tilted = reshaped(template, GRID, compose(tilt, upright), [waves(1, 4)]);
const scan = { space: SCAN, late: simulatedScan(tilted, UPTAKE.raclopride) };

const moved = <T extends Samples>({ grid, values }: Volume<T>, affine: Affine) => ({
  grid: placeGrid({ from: SCAN, to: SCAN, affine }, grid),
  values,
});
const codesOf = ({ faults }: { faults: { code: string }[] }) => faults.map(({ code }) => code);

describe('an anatomical image', () => {
  const faraway = shiftBy([96, 150, -210]);
  const anatomy = { space: ANATOMY, image: storedSagittally(moved(withBias(patient.t1), faraway)) };
  const truth = compose(tilt, invert(faraway));

  it('is registered from a distant origin, with bias, in another axis order', async () => {
    const { transform, quality } = await registerAnatomy(scan, anatomy);
    expect(transform).toMatchObject({ from: ANATOMY, to: SCAN });
    expect(errorMm(transform.affine, truth, tilted.labels)).toBeLessThan(1);
    expect(quality.verdict).toBe('good');
  });

  it('is registered from a start 30 mm and 25° off, to a scan without its vertex', async () => {
    const affine = compose(compose(shiftBy([18, -18, 16]), rotationBy([-18, 10, 14])), truth);
    const start = { from: ANATOMY, to: SCAN, affine };
    const { transform } = await registerAnatomy({ ...scan, late: slicesOf(scan.late, 0, 48) }, anatomy, {
      start,
    });
    expect(errorMm(transform.affine, truth, tilted.labels)).toBeLessThan(1);
  });

  it('is registered to a scan whose scalp is faint beside a hot cortex', async () => {
    // The template's scalp is thinner and darker than a person's.
    const near = blur(
      drawn(GRID, (_, v) => Math.sign(patient.labels.values[v])),
      12,
    ).values;
    const labels = drawn(GRID, (_, v) => patient.labels.values[v] || (near[v] > 0.2 ? SCALP : 0));
    const image = drawn(GRID, (_, v) => (labels.values[v] === SCALP ? 190 : patient.t1.values[v]));
    const late = simulatedScan({ labels }, UPTAKE.flumazenil);
    const { transform, quality } = await registerAnatomy({ space: SCAN, late }, { space: ANATOMY, image });
    expect(errorMm(transform.affine, IDENTITY, patient.labels)).toBeLessThan(1);
    expect(quality.verdict).toBe('good');
  });

  it('may be a CT image, with air at −1000', async () => {
    const tissue = drawn(GRID, (_, voxel) => Math.sign(patient.labels.values[voxel]));
    // Bone is what lies within the head and is not tissue.
    const within = blur(tissue, 15).values;
    const image = drawn(GRID, (_, voxel) => (tissue.values[voxel] ? 40 : within[voxel] > 0.55 ? 700 : -1000));
    const { transform } = await registerAnatomy(scan, { space: ANATOMY, image });
    expect(errorMm(transform.affine, tilt, tilted.labels)).toBeLessThan(1);
  });

  it('of another person fails', async () => {
    const { quality } = await registerAnatomy(scan, { space: ANATOMY, image: stranger.t1 });
    expect(quality.verdict).toBe('failed');
    expect(codesOf(quality)).toContain('different-head');
  });

  it.each([
    ['half a head', () => slicesOf(scan.late, 0, 31)],
    ['a phantom', () => NOT_HEADS['a ball of the size of a brain'](GRID)],
    ['a blank image', () => drawn(GRID, () => NaN)],
    ['one slice', () => slicesOf(scan.late, 30, 31)],
  ])('fails on %s', async (_, late) => {
    const { quality } = await registerAnatomy({ space: SCAN, late: late() }, anatomy);
    expect(quality.verdict).toBe('failed');
  });

  it('refuses a start that leads the other way', async () => {
    const start = { from: SCAN, to: ANATOMY, affine: IDENTITY };
    await expect(registerAnatomy(scan, anatomy, { start })).rejects.toThrow(/does not lead/);
  });

  it('can be cancelled by a message that arrives meanwhile', async () => {
    const controller = new AbortController();
    const onProgress = (_: string, fraction: number) =>
      void (fraction > 0.2 && setTimeout(() => controller.abort()));
    await expect(registerAnatomy(scan, anatomy, { signal: controller.signal, onProgress })).rejects.toThrow(
      /abort/,
    );
  });
});

it('registers two scans of one patient with different tracers', async () => {
  const earlier: Space = { kind: 'scan', id: 'earlier' };
  const late = simulatedScan(patient, UPTAKE.transporter, { seed: 2 });
  const { transform, quality } = await registerScans({ space: earlier, late }, scan);
  expect(transform).toMatchObject({ from: earlier, to: SCAN });
  expect(errorMm(transform.affine, tilt, tilted.labels)).toBeLessThan(1);
  expect(quality.verdict).toBe('good');
});

describe('labels', () => {
  const judged = (labels: Volume<Samples>, isKept = (label: number) => label !== 250) => {
    const regions = [...setsFromLabels(labels, GRID)].map(([label, voxels]) => ({
      name: `${label}`,
      label,
      voxels,
    }));
    return judgeLabels(
      scan,
      regions.filter(({ label }) => isKept(label)),
      GRID,
    );
  };

  it("fit their own head's scan", async () => {
    expect((await judged(tilted.labels)).verdict).toBe('good');
  });

  it('from a day on which the head lay 6 mm away do not', async () => {
    const quality = await judged(moved(tilted.labels, shiftBy([0, 6, 0])));
    expect(quality.verdict).toBe('failed');
    expect(Math.abs(quality.measures!.displacementMm! - 6)).toBeLessThan(1);
  });

  it('of another person do not', async () => {
    expect(codesOf(await judged(moved(stranger.labels, tilt)))).toContain('different-head');
  });

  it('that are few pass only where they follow the edges in the scan', async () => {
    const isDeep = (label) => [11, 50, 12, 51].includes(label);
    expect((await judged(tilted.labels, isDeep)).verdict).toBe('good');
    const shifted = await judged(moved(tilted.labels, shiftBy([0, 5, 4])), isDeep);
    expect([shifted.verdict, ...codesOf(shifted)]).toEqual(['doubtful', 'unverifiable']);
  });
});

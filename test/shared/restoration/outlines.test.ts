// The fit of outlines on a ball of white matter that is wrapped in cortex.
import { expect, test } from 'vitest';
import { labelsOf } from '#shared/atlas/structures';
import { countVoxels, gather, setsFromLabels } from '#shared/imaging/voxel-set';
import { Random } from '#shared/numerics/random';
import { meanAndSd } from '#shared/numerics/statistics';
import { blur } from '#shared/registration/smoothing';
import { fitOutlines } from '#shared/restoration/outlines/fit-outlines';
import { Levels } from '#shared/restoration/outlines/levels';
import { afterMoves } from '#shared/restoration/outlines/moves';
import { centredGrid } from '#test/support/heads';

const [WHITE, CORTEX] = [2, 1005];

/** From the inside out, each of `values` fills the ball up to its one of `radiiMm`. */
function ballOf(voxelMm, values, radiiMm) {
  const side = 128 / voxelMm;
  const fromCentre = (index) => voxelMm * ((Math.floor(index) % side) - (side - 1) / 2);
  return {
    grid: centredGrid([side, side, side], voxelMm),
    values: Float32Array.from({ length: side ** 3 }, (_, v) => {
      const radius = Math.hypot(fromCentre(v), fromCentre(v / side), fromCentre(v / side ** 2));
      return values[radiiMm.findIndex((outerMm) => radius < outerMm)] ?? 0;
    }),
  };
}

/** The voxels of one of the atlas's labels, after the fit to a single image. */
async function fittedVoxels(wanted, atlas, image, hasAnatomy) {
  const sets = setsFromLabels(atlas, atlas.grid);
  const structures = [...sets].map(([label, voxels]) => ({ name: `${label}`, label, voxels }));
  const moves = await fitOutlines(
    structures,
    { means: [image], psfMm: [5, 5, 5], hasAnatomy },
    async () => {},
  );
  return afterMoves([sets.get(wanted)], moves, atlas.grid)[0];
}

test('without a T1 image, a thinned cortex is not pushed into white matter that is hotter', async () => {
  const truth = ballOf(2, [2, 1], [48.5, 54.5]);
  const random = new Random(1);
  // The noise hides the edges, as folds do in a real scan.
  const image = { ...truth, values: blur(truth, 5).values.map((value) => value + 2 * random.normal()) };
  const cortex = await fittedVoxels(CORTEX, ballOf(2, [WHITE, CORTEX], [46, 56]), image, false);
  // Thinned mostly from the outside, it holds 1.25.
  expect(meanAndSd(gather(cortex, truth.values)).mean).toBeLessThan(1.15);
});

test('where the scan shows no edge, the pallidum ends about 0.6 mm further out than a thalamus in its place', async () => {
  async function fittedRadiusMm(name) {
    const [label] = labelsOf(name);
    const atlas = ballOf(1, [label, WHITE, CORTEX], [12, 48, 56]);
    const voxels = await fittedVoxels(label, atlas, ballOf(1, [1], [56]), true);
    return Math.cbrt((3 * countVoxels(voxels)) / (4 * Math.PI));
  }
  const gainMm = (await fittedRadiusMm('Pallidum')) - (await fittedRadiusMm('Thalamus'));
  expect(Math.abs(gainMm - 0.6)).toBeLessThan(0.25);
});

test('what has no label stays cold amid the cortex, and may be hot away from it', () => {
  const roles = { count: 3, unlabelled: 0, whiteMatter: 1, cortex: 2 };
  const grid = centredGrid([60, 12, 12], 2);
  // The first third is cortex with sulci, and the rest lies outside the brain.
  const owners = Uint8Array.from({ length: 60 * 12 * 12 }, (_, v) => (v % 60 < 20 && v % 4 ? 2 : 0));
  const values = new Float32Array(owners.length).fill(1.5);
  const levels = new Levels({ grid, values }, owners, roles);
  levels.adjust(owners, new Float32Array(owners.length));
  const [inSulcus, outside] = [8, 55];
  expect(levels.at(inSulcus, roles.unlabelled)).toBeCloseTo(0.35);
  expect(levels.at(inSulcus, roles.cortex)).toBe(1.5);
  expect(levels.at(outside, roles.unlabelled)).toBe(1.5);
});

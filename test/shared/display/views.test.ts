import { describe, expect, test } from 'vitest';
import { loadAtlas } from '#main/formats/atlas-files';
import { ATLAS_GRID, TEMPLATE_GRID } from '#shared/atlas/atlas';
import {
  acPcFrame,
  acPcGrid,
  ANTERIOR_COMMISSURE,
  brainBounds,
  POSTERIOR_COMMISSURE,
} from '#shared/display/ac-pc';
import { cortexSlice, cortexViews, placeBeneath } from '#shared/display/cortex-map';
import { cortexSurfaces } from '#shared/display/cortex-surface';
import { bestColumns, framingAround, mosaicSlices } from '#shared/display/mosaic';
import { fromPane, PLANE_IDS, PLANES, sidesOf, toPane, ViewSpace } from '#shared/display/planes';
import { project, viewAt } from '#shared/display/projection';
import { sliceOf } from '#shared/display/slices';
import {
  affineFromColumns,
  compose,
  determinant,
  eachAxis,
  invert,
  transform,
  voxelCount,
  voxelIndex,
} from '#shared/imaging/grid';
import { transaxialGrid } from '#shared/imaging/orientation';
import { rigidAffine } from '#shared/imaging/pose';
import { IDENTITY } from '#shared/imaging/space';
import { movePoints } from '#shared/registration/points';

/** At the patient's left, front and top. */
const SPOT = [-30, 42, 20];
const SIDE_OF_SPOT = { L: 1, R: -1, A: 1, P: -1, S: 1, I: -1 };
const STEP_MM = [3, 3, 5];
const SIZE = [61, 71, 37];

/** One box of space, stored with its axes in the order and the directions of a code such as `LPS`. */
function gridOf(code) {
  const axes = [...code].map((letter) => ({
    world: 'RLAPSI'.indexOf(letter) >> 1,
    sign: 'RAS'.includes(letter) ? 1 : -1,
  }));
  const columns = axes.map(({ world, sign }) =>
    eachAxis((axis) => (axis === world ? sign * STEP_MM[axis] : 0)),
  );
  const origin = eachAxis(
    (axis) => (-axes.find(({ world }) => world === axis).sign * STEP_MM[axis] * (SIZE[axis] - 1)) / 2,
  );
  return { size: axes.map(({ world }) => SIZE[world]), voxelToRas: affineFromColumns(...columns, origin) };
}

function volumeOf(grid, valueAt) {
  const [nx, ny] = grid.size;
  const voxelAt = (at) => [at % nx, Math.floor(at / nx) % ny, Math.floor(at / (nx * ny))];
  const values = Float32Array.from({ length: voxelCount(grid) }, (_, at) =>
    valueAt(transform(grid.voxelToRas, voxelAt(at))),
  );
  return { grid, values };
}

const distance = (a, b) => Math.hypot(...a.map((mm, axis) => mm - b[axis]));
const ballWith = (spotValue) => (mm) => {
  if (distance(mm, SPOT) < 1) return spotValue;
  return Math.hypot(...mm) < 70 ? 1 : NaN;
};
const placeOf = ({ width, values }, value) => [
  values.indexOf(value) % width,
  Math.floor(values.indexOf(value) / width),
];

describe.each(['RAS', 'LPS', 'LAI', 'PIL', 'SRP'])('a head that is stored as %s', (code) => {
  const grid = transaxialGrid(gridOf(code));
  const head = volumeOf(grid, ballWith(9));
  const space = new ViewSpace(grid);
  const spotVoxel = transform(invert(grid.voxelToRas), SPOT).map(Math.round);
  const box = { low: [0, 0, 0], high: grid.size.map((length) => length - 1) };

  test('has the mosaic’s slices in the order of reading, and each the right way round', () => {
    for (const plane of PLANE_IDS) {
      const { through } = PLANES[plane];
      const slices = mosaicSlices(space, box, plane, spotVoxel, 12);
      expect(slices).toContain(spotVoxel[through]);
      expect(slices.length).toBeLessThanOrEqual(12);
      expect(slices.length).toBeGreaterThanOrEqual(9);
      const mm = slices.map((index) => transform(grid.voxelToRas, [index, index, index])[through]);
      expect(mm).toEqual(mm.toSorted((a, b) => b - a));

      const framing = framingAround(space, box, plane, 200, 100);
      const sides = sidesOf(space, plane, framing);
      expect(sides.join('')).toBe({ axial: 'RLAP', coronal: 'RLSI', sagittal: 'APSI' }[plane]);
      const [x, y] = toPane(framing, plane, spotVoxel);
      expect([Math.sign(x - 100), Math.sign(y - 50)]).toEqual([
        SIDE_OF_SPOT[sides[1]],
        SIDE_OF_SPOT[sides[3]],
      ]);
      expect(space.voxelAt(fromPane(framing, plane, spotVoxel[through], [x, y]))).toEqual(spotVoxel);
    }
  });

  const view = { toFrame: IDENTITY, centre: [0, 0, 0], widthMm: 183, heightMm: 185 };

  test('shows its one hot voxel from every angle, on the side that the letters say', () => {
    for (let angleDeg = 0; angleDeg < 360; angleDeg += 15) {
      const { slice, voxels } = project(head, { ...view, angleDeg });
      const [column, row] = placeOf(slice, 9);
      const angle = (angleDeg * Math.PI) / 180;
      const rightMm = -SPOT[0] * Math.cos(angle) - SPOT[1] * Math.sin(angle);
      expect(Math.abs(3 * (column - 30) - rightMm)).toBeLessThanOrEqual(1.51);
      expect(5 * (18 - row)).toBe(SPOT[2]);
      expect(voxels[column + slice.width * row]).toBe(voxelIndex(grid, spotVoxel));
      // The ball has no gaps.
      expect([...slice.values.subarray(18 * 61 + 9, 18 * 61 + 52)]).toEqual(Array(43).fill(1));
      if (angleDeg % 90 === 0) expect(Math.sign(column - 30)).toBe(SIDE_OF_SPOT[viewAt(angleDeg).sides[1]]);
    }
  });

  test('shows a deficit in a map that has a sign, and in no other', () => {
    const scores = volumeOf(grid, ballWith(-5));
    expect(project(scores, { ...view, angleDeg: 0, isSigned: true }).slice.values).toContain(-5);
    expect(project(scores, { ...view, angleDeg: 0 }).slice.values).not.toContain(-5);
  });

  test('keeps its voxels’ own values, and its sides, along the AC-PC line', () => {
    const frame = acPcFrame(rigidAffine({ shiftMm: [4, -6, 3], turnDeg: [20, -8, 12] }, [0, 0, 0]));
    const upright = acPcGrid(grid);
    const inHead = { ...upright, voxelToRas: compose(frame, upright.voxelToRas) };
    const [i, j, k] = transform(invert(inHead.voxelToRas), SPOT).map(Math.round);
    const slice = sliceOf(head, inHead, 'axial', k, 'nearest');
    expect(new Set(slice.values)).toEqual(new Set([NaN, 1, 9]));
    const { samplesPerVoxel: fine } = slice;
    expect(slice.values[i * fine + slice.width * j * fine]).toBe(9);
    expect(transform(upright.voxelToRas, [i, j, k])[0]).toBeLessThan(-10);
  });
});

test('the oblique views are named by the nearest eighth of a turn', () => {
  expect(viewAt(40)).toEqual({ title: 'From the front left', sides: ['AR', 'PL', 'S', 'I'] });
  expect(viewAt(135).sides.slice(0, 2)).toEqual(['AL', 'PR']);
  expect(viewAt(350).title).toBe('From the front');
});

test('a mosaic’s tiles are as large as they can be', () => {
  expect([bestColumns(12, 1, 600, 200), bestColumns(12, 1, 300, 400), bestColumns(12, 2, 600, 400)]).toEqual([
    6, 3, 3,
  ]);
});

test('the AC-PC frame has both commissures on its y axis and the midline at x = 0, and is rigid', () => {
  const reshaped = affineFromColumns([0.9, 0.05, -0.04], [0.03, 1.1, 0.08], [0.06, -0.07, 0.85], [0, 0, 0]);
  const toHead = compose(
    rigidAffine({ shiftMm: [9, -20, 400], turnDeg: [25, 10, -15] }, [0, 0, 0]),
    reshaped,
  );
  const frame = acPcFrame(toHead);
  const inFrame = (place) => transform(invert(frame), transform(toHead, place));
  expect(distance(inFrame(ANTERIOR_COMMISSURE), [0, 0, 0])).toBeLessThan(1e-9);
  const [x, y, z] = inFrame(POSTERIOR_COMMISSURE);
  expect(Math.hypot(x, z)).toBeLessThan(1e-9);
  expect(y).toBeLessThan(-25);
  expect(inFrame([0, 40, 60])[0]).toBeCloseTo(0, 9);
  expect(inFrame(SPOT).map(Math.sign)).toEqual([-1, 1, 1]);
  const grid = acPcGrid(TEMPLATE_GRID);
  const { low, high } = brainBounds(toHead, grid);
  const lengthMm = 2 * (high[1] - low[1]);
  expect(lengthMm / 180).toBeCloseTo(1.1, 1);
  expect(determinant(frame)).toBeCloseTo(1, 9);
  expect(distance(inFrame(SPOT), [0, 0, 0])).toBeCloseTo(
    distance(transform(toHead, SPOT), transform(toHead, ANTERIOR_COMMISSURE)),
    9,
  );
});

describe('on the template', async () => {
  const atlas = await loadAtlas();

  test('the commissures are white matter between the fluid on one side and the grey matter on the other', () => {
    const t1At = (mm) => atlas.t1[voxelIndex(ATLAS_GRID, transform(invert(ATLAS_GRID.voxelToRas), mm))];
    const [x, y, z] = ANTERIOR_COMMISSURE;
    expect(t1At(ANTERIOR_COMMISSURE)).toBeGreaterThan(
      1.3 * Math.max(t1At([x, y - 4, z]), t1At([x, y + 4, z])),
    );
    const inVentricle = POSTERIOR_COMMISSURE.with(1, POSTERIOR_COMMISSURE[1] + 4);
    expect(t1At(POSTERIOR_COMMISSURE)).toBeGreaterThan(2 * t1At(inVentricle));
  });

  const toHead = rigidAffine({ shiftMm: [2, 12, -8], turnDeg: [10, 4, -6] }, [0, 0, 0]);
  const toTemplate = invert(toHead);
  const views = cortexViews(cortexSurfaces(atlas), (points) => movePoints(toHead, points));

  test.each(['RAS', 'PIL'])(
    'a lesion of the left frontal lobe shows there alone, in a head stored as %s',
    (code) => {
      const map = volumeOf(gridOf(code), (mm) => {
        const [x, y] = transform(toTemplate, mm);
        return x < -4 && y > 25 ? 1 : 2;
      });
      for (const view of views) {
        const { width, height, values } = cortexSlice(view, map);
        const drawn = [...values.keys()].filter((pixel) => !Number.isNaN(values[pixel]));
        expect(drawn.length).toBeGreaterThan(8000);
        expect(drawn.every((pixel) => values[pixel] > 0.999 && values[pixel] < 2.001)).toBe(true);
        const lesion = drawn.filter((pixel) => values[pixel] < 1.3);
        expect(lesion.length > 500 || lesion.length).toBe(view.title.startsWith('Right') ? 0 : true);
        const sidesAt = (pixel) => [
          view.sides[Number(pixel % width > width / 2)],
          view.sides[2 + Number(pixel / width > height / 2)],
        ];
        const found = new Set(lesion.flatMap(sidesAt).filter(Boolean));
        if (lesion.length)
          expect([...found].sort()).toEqual(view.title === 'From above' ? ['A', 'L'] : ['A']);
      }
    },
  );

  test('voxels without an estimate neither spread nor count as 0', () => {
    const map = volumeOf(TEMPLATE_GRID, ([, , z]) => (z > 30 ? NaN : 3));
    const values = cortexSlice(views[0], map).values.filter(Number.isFinite);
    expect(values.length).toBeGreaterThan(5000);
    expect(values.every((value) => Math.abs(value - 3) < 1e-5)).toBe(true);
  });

  test('the lateral views read the outer cortex, and the medial ones that of the midline', () => {
    const sidewaysMm = views
      .slice(0, 4)
      .map((view) => transform(toTemplate, placeBeneath(view, 95 + 45 * view.width))[0]);
    expect(sidewaysMm.map(Math.sign)).toEqual([1, -1, 1, -1]);
    expect(sidewaysMm.map((mm) => Math.abs(mm) > 40)).toEqual([true, true, false, false]);
    expect(placeBeneath(views[0], 0)).toBeNull();
  });
});

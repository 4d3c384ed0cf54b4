import { describe, expect, test } from 'vitest';
import { TEMPLATE_GRID } from '#shared/atlas/atlas';
import { AgeSums, scoreOf } from '#shared/comparison/normals/age-model';
import { buildNormalDatabase } from '#shared/comparison/normals/build';
import { cutRegions } from '#shared/comparison/normals/cut-regions';
import { checkPatient, checkScanTime, refuseOtherProcedure } from '#shared/comparison/normals/suitability';
import { zMapInTemplate } from '#shared/comparison/normals/z-scores';
import { parseProtocol } from '#shared/contract/stored/protocol';
import { voxelCount, voxelIndex } from '#shared/imaging/grid';
import { SUVR } from '#shared/kinetics/methods/measures';
import { Random } from '#shared/numerics/random';

function modelOf(ages, values) {
  const sums = new AgeSums(1);
  ages.forEach((age, at) => sums.add([values[at]], age));
  return sums.model();
}

const AGES = [52, 58, 61, 67, 73, 80];
const VALUES = [1.31, 1.22, 1.27, 1.18, 1.2, 1.09];

test("a z-score is SciPy's: linregress, a prediction interval's t, and norm.ppf of t.cdf", () => {
  expect(scoreOf(modelOf(AGES, VALUES), 0, 1.02, 70)).toEqual({
    expected: expect.closeTo(1.179083, 5),
    sd: expect.closeTo(0.039447, 5),
    z: expect.closeTo(-2.415898, 4),
  });
  expect(scoreOf(modelOf(Array(6).fill(0), VALUES), 0, 1.4, 0).z).toBeCloseTo(1.805577, 4);
  expect(scoreOf(modelOf(AGES, VALUES), 0, 1e6, 70).z).toBeCloseTo(8, 1);
});

test.each([5, 10, 30])('with %d controls, five healthy people in a hundred lie beyond ±1.96', (count) => {
  const random = new Random(count);
  const databases = 200;
  const places = 100;
  const person = (age) => Array.from({ length: places }, () => 1.5 - 0.005 * age + 0.08 * random.normal());
  const beyond = { z: 0, plain: 0, ill: 0 };
  for (let database = 0; database < databases; database++) {
    const sums = new AgeSums(places);
    for (let control = 0; control < count; control++) {
      const age = 50 + 30 * random.uniform();
      sums.add(person(age), age);
    }
    const model = sums.model();
    const age = 50 + 30 * random.uniform();
    person(age).forEach((value, at) => {
      const { z, expected } = scoreOf(model, at, value, age);
      beyond.z += Number(Math.abs(z) > 1.96);
      beyond.plain += Number(Math.abs(value - expected) / model.sd[at] > 1.96);
      beyond.ill += Number(scoreOf(model, at, value - 3 * 0.08, age).z < -1.96);
    });
  }
  const share = (found) => found / (databases * places);
  // Three binomial standard errors.
  expect(Math.abs(share(beyond.z) - 0.05)).toBeLessThan(0.0047);
  expect(share(beyond.plain)).toBeGreaterThan(0.06);
  expect(share(beyond.ill)).toBeGreaterThan(0.3);
});

describe('a database', () => {
  const start = voxelIndex(TEMPLATE_GRID, [20, 50, 40]);
  const brain = Uint32Array.of(start, 60);
  const [COVERED, MISSED_ONCE, MISSED_TWICE] = [start + 5, start + 30, start + 55];

  const mapOf = (value) => ({
    grid: TEMPLATE_GRID,
    values: new Float32Array(voxelCount(TEMPLATE_GRID)).fill(value),
  });
  const control = (at, changes = {}) => ({
    name: `sub-${at}`,
    methodId: 'suvr',
    measures: [SUVR],
    protocol: parseProtocol({ denoise: 'off' }),
    referenceNames: ['pons'],
    tracer: 'FDG',
    ageYears: AGES[at],
    endMin: 60,
    hasOwnLabels: false,
    registrations: [{ kind: 'atlas-on-scan', verdict: 'good' }],
    rows: ['Left-Putamen', 'Lesion of Mr Smith'].map((name) => ({ name, values: { SUVR: VALUES[at] } })),
    readRegions: async () => null,
    async readTemplateMap() {
      const map = mapOf(VALUES[at]);
      if (at < 1) map.values[MISSED_ONCE] = NaN;
      if (at < 2) map.values[MISSED_TWICE] = NaN;
      return map;
    },
    ...changes,
  });
  const controls = (lastChanges = {}) => AGES.map((_, at) => control(at, at === 5 ? lastChanges : {}));
  const build = (given = controls(), usesAge = true) =>
    buildNormalDatabase(given, { name: 'Site', usesAge, brain });
  const built = build();

  test('leaves out a region of a control whose scan ends within it', async () => {
    const grid = { ...TEMPLATE_GRID, size: [10, 1, 3] };
    const outline = (name, inFirstSlice) => ({ name, voxels: Uint32Array.of(0, inFirstSlice, 10, 8) });
    const regions = [outline('Left-Putamen', 6), outline('Right-Putamen', 2)];
    expect(cutRegions({ grid, regions })).toEqual(['Left-Putamen']);
    const { database } = await build(controls({ readRegions: async () => ({ grid, regions }) }));
    expect(database.regions.count[database.regionNames.indexOf('Left-Putamen')]).toBe(5);
  });

  test('scores a voxel by the controls that covered it, and keeps no name that a user typed', async () => {
    const { database } = await built;
    const { values } = zMapInTemplate(database, mapOf(1.02), 70);
    expect(values[COVERED]).toBeCloseTo(scoreOf(modelOf(AGES, VALUES), 0, 1.02, 70).z, 3);
    expect(values[MISSED_ONCE]).toBeCloseTo(
      scoreOf(modelOf(AGES.slice(1), VALUES.slice(1)), 0, 1.02, 70).z,
      3,
    );
    expect(values[MISSED_TWICE]).toBeNaN();
    expect(JSON.stringify(database)).not.toMatch(/Smith|sub-/);
  });

  test.each([
    [{ ageYears: null }, /age of sub-5 is not known/],
    [{ tracer: null }, /tracer of sub-5/],
    [{ tracer: 'PiB' }, /differ in tracer/],
    [{ name: 'sub-0_ses-2' }, /one person/],
    [{ referenceNames: ['cerebellum'] }, /pons and cerebellum/],
  ])('is not built with a control of %o', (changes, cause) =>
    expect(build(controls(changes))).rejects.toThrow(cause),
  );

  test('needs five controls, and names one who stands out', async () => {
    await expect(build(controls().slice(0, 4))).rejects.toThrow(/at least 5/);
    const odd = controls({ rows: [{ name: 'Left-Putamen', values: { SUVR: 3 } }] });
    expect((await build(odd, false)).problems).toMatchObject([
      { message: expect.stringMatching(/Unlike .* sub-5\./) },
    ]);
    expect((await built).problems).toEqual([]);
  });

  test.each([
    [{ referenceNames: ['cerebellum'] }, /pons, and this fit's is cerebellum/],
    [{ protocol: parseProtocol({ denoise: 'on' }) }, /denoising/],
    [{ protocol: parseProtocol({ denoise: 'off', tstarMin: 50 }) }, /t\*/],
    [{ hasOwnLabels: true }, /own labels/],
    [{ registrations: [{ kind: 'atlas-on-anatomy' }] }, /MR image/],
  ])('refuses a fit with %j', async (changes, cause) => {
    const { description } = (await built).database;
    expect(() => refuseOtherProcedure(description, control(0, changes))).toThrow(cause);
  });

  test("minds the patient's tracer, age and time of scanning", async () => {
    const { description } = (await built).database;
    const aged = (ageYears, tracer = '[18F]fluorodeoxyglucose') =>
      checkPatient(description, { tracer, ageYears });
    expect(aged(80)).toEqual([]);
    expect(aged(86)).toMatchObject([{ code: 'normals-age', severity: 'warning' }]);
    expect(() => aged(41)).toThrow(/more than 10 years/);
    expect(() => aged(undefined)).toThrow(/is not known/);
    expect(() => aged(60, null)).toThrow(/does not name its tracer/);
    expect([65, 75, null].map((endMin) => checkScanTime(description, endMin).length)).toEqual([0, 1, 1]);
    expect(() => checkScanTime(description, 95)).toThrow(/timed alike/);
  });
});

// Holds `voxkin simulate denoising`, as docs/validation.md prints it, to what the recommended analysis promises.
import { beforeAll, expect, test } from 'vitest';
import { simulate } from '#main/operations/simulate';

const MOST_RMSE_RATIO = {
  '50%, independent': 0.5,
  '25%, over 4 mm': 0.6,
  '50%, over 4 mm': 0.6,
  '5%, over 4 mm': 1,
};

let voxels;
let regions;

beforeAll(async () => {
  const { tables } = await simulate('denoising', {});
  [voxels, regions] = tables.map(({ rows: [headings, ...rows] }) =>
    rows.map((row) => ({
      title: row.slice(0, 2).join(', '),
      ...Object.fromEntries(headings.map((heading, at) => [heading, row[at]])),
    })),
  );
  expect([voxels.length, regions.length]).toEqual([12, 6]);
}, 600_000);

test('denoising halves the published method’s error, and does no harm at low noise', () => {
  for (const row of voxels)
    expect(row.rmse_ratio_denoised, row.title).toBeLessThan(MOST_RMSE_RATIO[row.noise]);
});

test('lesions keep their contrast, which the Gaussian filter takes', () => {
  for (const row of voxels) {
    expect(row.lesions_denoised, row.title).toBeGreaterThan(row.lesions_published - 0.1);
    expect(row.lesions_denoised, row.title).toBeGreaterThan(row.lesions_gaussian);
  }
});

test('every region’s mean is within 8%, with either input', () => {
  for (const row of regions) expect(Math.abs(row.error_denoised), row.title).toBeLessThan(8);
});

test('the intervals hold the truth in 90 to 98% of the brain, and in 90% of a small structure but for a slow tracer’s lesions', () => {
  for (const row of [...voxels, ...regions]) {
    expect(row.coverage_percent, row.title).toBeGreaterThan(90);
    expect(row.coverage_percent, row.title).toBeLessThan(98);
  }
  for (const row of voxels) {
    expect(row.coverage_striatum, row.title).toBeGreaterThan(90);
    expect(row.coverage_lesions, row.title).toBeGreaterThan(row.tracer === 'slow' ? 80 : 90);
  }
});

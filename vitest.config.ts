import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import { voxkinPlugins } from './scripts/build/plugins.ts';

const project = (name: string, options: object) => ({
  plugins: voxkinPlugins(),
  test: { name, hookTimeout: 180_000, ...options },
});
const SLOW = { testTimeout: 240_000, fileParallelism: false };
/** A test often waits for a window or a command, so three files keep two cores busy. `scripts/run.js` starts as many displays. */
const SIDE_BY_SIDE = { testTimeout: 240_000, maxWorkers: 3 };

/** Simulations, sweeps and sessions that would take `.ci/run` past a quarter of an hour: `npm run test:long`. */
const LONG = [
  'test/e2e/{faults,kills,pacs}.test.ts',
  'test/main/analysis/denoising-claims.test.ts',
  'test/main/cli/{awkward-images,awkward-timing,batch,batch-settings}.test.ts',
  'test/main/formats/mutation/*.test.ts',
  'test/shared/kinetics/planning/slow-tracers.test.ts',
  'test/shared/trust/{advisor,standard-errors}.test.ts',
];

const NOT_UNIT = ['test/e2e/**', 'test/interop/**', 'test/package/**', ...LONG];

/** Other unit tests share their modules, which saves loading and warming them for each file. */
const MOCKING = readdirSync('test', { recursive: true, encoding: 'utf8' })
  .map((name) => `test/${name.replaceAll('\\', '/')}`)
  .filter((path) => path.endsWith('.test.ts') && /vi\.(mock|stub)/.test(readFileSync(path, 'utf8')));

export default defineConfig({
  test: {
    projects: [
      project('e2e', { include: ['test/e2e/**/*.test.ts'], exclude: LONG, ...SIDE_BY_SIDE }),
      project('unit', {
        include: ['test/**/*.test.ts'],
        exclude: [...NOT_UNIT, ...MOCKING],
        isolate: false,
        ...SIDE_BY_SIDE,
      }),
      project('mocking', { include: MOCKING, exclude: NOT_UNIT, ...SIDE_BY_SIDE }),
      project('long', { include: LONG, ...SIDE_BY_SIDE }),
      project('interop', { include: ['test/interop/**/*.test.ts'], ...SLOW }),
      project('package', { include: ['test/package/**/*.test.ts'], ...SLOW }),
    ],
  },
});

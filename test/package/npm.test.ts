import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { openSeries, readVolume } from '#main/formats/registry';
import { ROOT, scratchFolders } from '#test/support/files';

const folder = scratchFolders();
// As in a user's shell: nothing of Electron's, or of the npm that is running these tests.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(ELECTRON|VOXKIN|npm_(?!config_)|npm_config_.*prefix)/.test(name),
  ),
);
env.PATH = env.PATH.split(':')
  .filter((path) => !path.startsWith(ROOT))
  .join(':');
const run = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

test.each([
  [
    'its tarball',
    (place) => join(place, run(ROOT, 'npm', 'pack', '--silent', '--pack-destination', place).trim()),
  ],
  ['git', () => `git+${pathToFileURL(ROOT)}`],
])('installed from %s, the command line makes a map without Electron', async (_, source) => {
  const place = folder();
  run(place, 'npm', 'install', '--global', '--prefix', place, '--prefer-offline', source(place));
  expect(
    readdirSync(join(place, 'lib'), { recursive: true }).filter((path) =>
      /node_modules\/electron$/.test(path),
    ),
  ).toEqual([]);

  const voxkin = (line) => run(place, join(place, 'bin/voxkin'), ...line.split(' '));
  voxkin('phantom --out . --size 32x32x20 --noise 0 --blur 0');
  voxkin('fit sub-demo_pet.nii.gz --labels sub-demo_dseg.nii.gz --reference 8,47 --method mtls1 --out .');
  const read = async (name) =>
    (await readVolume(await openSeries(join(place, `sub-demo_${name}.nii.gz`)))).values;
  const putamen = (await read('dseg')).indexOf(51);
  expect((await read('model-MTLS1_meas-DVR_mimap'))[putamen]).toBeCloseTo(2.5, 1);
});

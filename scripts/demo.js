// Makes the demo study and its DVR map without a window, showing each command as a user would type it.
import { join } from 'node:path';
import { npmRun, ROOT, run } from './setup/shell.js';

const folder = process.argv[2] ?? 'demo';
const study = (suffix) => join(folder, `sub-demo_${suffix}.nii.gz`);

function voxkin(...args) {
  console.error(`\n$ voxkin ${args.join(' ')}`);
  run(process.execPath, [join(ROOT, 'out/cli/voxkin.js'), ...args]);
}

npmRun('build:cli');
// The default folder is this script's own; one that the user names may hold their work.
const overwrite = process.argv[2] ? [] : ['--overwrite'];
voxkin('phantom', '--out', folder, ...overwrite);
const reference = [
  '--labels',
  study('dseg'),
  '--reference',
  'Left-Cerebellum-Cortex,Right-Cerebellum-Cortex',
];
voxkin('fit', study('pet'), ...reference, '--out', join(folder, 'maps'), ...overwrite);

// Builds the command line whenever npm installs or packs this checkout.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { capture, npm, npmRun, ROOT } from './setup/shell.js';

// For `npm install -g GIT_URL`, npm wrongly makes its preparing run global too. That run leaves out the
// build's tools, and puts a link to its temporary clone where the package is about to be unpacked.
if (process.env.npm_config_global === 'true' && !existsSync(join(ROOT, 'node_modules/vite'))) {
  npm('ci', '--global=false', '--location=project', '--prefix=.', '--include=dev', '--ignore-scripts');
  const installed = join(
    capture(process.execPath, [process.env.npm_execpath, 'root', '--global']).trim(),
    'voxkin',
  );
  const isLink = lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink();
  if (isLink && ROOT.includes('git-clone') && realpathSync(installed) === ROOT) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
npmRun('build:cli');

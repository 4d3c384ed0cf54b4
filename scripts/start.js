import { ensureElectron } from './setup/electron.js';
import { fail, IS_ROOT, npmRun, ROOT, run } from './setup/shell.js';

if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
  fail(
    'There is no display to open a window on. "npm run demo" makes the demo study and its map without one.',
  );
}
const { executable } = ensureElectron();
npmRun('build');
// An editor that is itself an Electron app may leave this set in its terminal.
delete process.env.ELECTRON_RUN_AS_NODE;
// Chromium refuses to start its sandbox as root.
run(executable, [...(IS_ROOT ? ['--no-sandbox'] : []), ROOT, ...process.argv.slice(2)]);

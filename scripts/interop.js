// Runs the interoperability tests. Orthanc and DCMTK cannot be told to listen on 127.0.0.1 alone, so they
// get a network namespace that has no other interface, wherever the system allows one.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from './setup/shell.js';

const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user'];
const isolated = ['unshare', '--net', ...asRoot, 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
const vitest = [process.execPath, join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run', '--project=interop'];
// Debian keeps Orthanc where only root looks for programs.
const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
const run = ([command, ...args], stdio) => spawnSync(command, args, { stdio, env }).status ?? 1;

const canIsolate = run([...isolated, 'true'], 'ignore') === 0;
if (!canIsolate)
  console.warn('No network namespace can be made: the test servers listen on every interface.');
process.exit(run([...(canIsolate ? isolated : []), ...vitest, ...process.argv.slice(2)], 'inherit'));

import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '../..');
export const IS_ROOT = process.getuid?.() === 0;

export const say = (message) => console.error(`voxkin: ${message}`);

export function fail(message) {
  say(message);
  process.exit(1);
}

export const hasProgram = (name) => !spawnSync(name, ['--version'], { stdio: 'ignore' }).error;

/** Runs a program and returns its standard output. What it says is shown only if it fails. */
export function capture(program, args, options = {}) {
  const result = spawnSync(program, args, { encoding: 'utf8', maxBuffer: 2 ** 28, ...options });
  if (result.status !== 0) {
    fail(`"${program} ${args.join(' ')}" failed.\n${result.error?.message ?? result.stdout + result.stderr}`);
  }
  return result.stdout;
}

/** Runs a program in view, and leaves with its exit code if it fails. */
export function run(program, args, options = {}) {
  const { status, error } = spawnSync(program, args, { stdio: 'inherit', ...options });
  if (error) fail(`${program} could not be started: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

// On Windows, npm is a batch file, which only a shell can start.
export const npm = (...args) => run('npm', args, { cwd: ROOT, shell: process.platform === 'win32' });
export const npmRun = (script) => npm('run', '--silent', script);

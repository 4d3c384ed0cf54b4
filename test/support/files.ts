import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, test } from 'vitest';

export const ROOT = resolve(import.meta.dirname, '../..');
export const CLI = join(ROOT, 'out/cli/voxkin.js');

export const sharedData = (...parts) => join(ROOT, '../shared/data', ...parts);
/** A test that needs the public data sets, and is reported as skipped without them. */
export const testWithData = test.skipIf(!existsSync(sharedData()));

/** Call at the top of a test file. Returns a maker of empty folders, all removed after the file's tests. */
export function scratchFolders() {
  const root = mkdtempSync(join(tmpdir(), 'voxkin-test-'));
  afterAll(() => rmSync(root, { recursive: true, force: true }));
  return () => mkdtempSync(join(root, 'case-'));
}

/** Runs the built command line. */
export const voxkin = (...args) =>
  spawnSync(process.execPath, [CLI, ...args.map(String)], { encoding: 'utf8', maxBuffer: 2 ** 26 });

// A moving scan simulated on a real head. The head and the NumPy scripts are optional test data beside the checkout.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Analyser } from '#main/analysis/fit/analyser';
import { withOpenAnalyser } from '#main/analysis/fit/open-analyser';
import { withPool } from '#main/analysis/threads/pool';
import { openSeries } from '#main/formats/registry';
import { parseProtocol } from '#shared/contract/stored/protocol';
import type { ScanImages } from '#shared/registration/inputs';
import { SCAN } from '#test/support/heads';
import { canRun, run } from './measure';

export const PYTHON = '/usr/bin/python3';
export const NUMPY_SCRIPTS = '../shared/reference';
const HEAD = '../shared/data/heads/omega-0002';

/** Why the scan cannot be made here, or null. */
export function obstacle(): string | null {
  if (!existsSync(NUMPY_SCRIPTS) || !existsSync(`${HEAD}_T1w.nii.gz`))
    return 'The optional test data is not beside the checkout';
  return canRun(PYTHON, '-c', 'import nibabel, scipy')
    ? null
    : `${PYTHON} with SciPy and NiBabel is not installed`;
}

/** Makes the scan, unless it was kept from an earlier run. */
export function realHead(parent: string) {
  const folder = join(parent, 'real-head');
  const pet = join(folder, 'sub-01_pet.nii');
  if (!existsSync(pet)) run(PYTHON, '-B', join(NUMPY_SCRIPTS, 'head.py'), HEAD, folder, '--moves');
  return { folder, pet, t1: join(folder, 'sub-01_T1w.nii.gz'), labels: join(folder, 'sub-01_dseg.nii.gz') };
}

export async function withAnalyserOf<T>(pet: string, use: (analyser: Analyser) => Promise<T>): Promise<T> {
  const source = await openSeries(pet);
  return withPool(2, (pool) => withOpenAnalyser(pool, source, {}, use));
}

/** The realigned scan's early and late sums. */
export async function imagesToRegister(analyser: Analyser): Promise<ScanImages> {
  return { space: SCAN, ...(await analyser.scanSums(parseProtocol({}), [])) };
}

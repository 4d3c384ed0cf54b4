// Names for the files that describe the scan, which the runs of several methods may share.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stemOf } from '#main/formats/bids';
import { resultName } from './sidecars';

export interface Companion {
  name: string;
  content: Buffer;
  /** Another method's run wrote the same, and it serves both. */
  isThere: boolean;
}

interface Target {
  folder: string;
  scanName: string;
  methodId: string;
  /** Whether a file of this name may be replaced. */
  mayReplace(name: string): boolean;
}

/** The scan's name alone, then with the method's, and then with a count as well. */
function nameOf({ scanName, methodId }: Target, ending: string, attempt: number): string {
  if (attempt === 0) return `${scanName}_${ending}`;
  return resultName(scanName, methodId, attempt === 1 ? ending : `run-${attempt}_${ending}`);
}

/** Null where the name is held by another content. */
async function tryName(
  { folder, mayReplace }: Target,
  name: string,
  content: Buffer,
): Promise<Companion | null> {
  if (mayReplace(name) || !existsSync(join(folder, name))) return { name, content, isThere: false };
  return content.equals(await readFile(join(folder, name))) ? { name, content, isThere: true } : null;
}

/** `files` are by the ending of their names. A label image and its table of names keep one stem. */
export async function nameCompanions(
  target: Target,
  files: ReadonlyMap<string, Buffer>,
): Promise<Companion[]> {
  const companions: Companion[] = [];
  for (const stem of new Set([...files.keys()].map(stemOf))) {
    const together = [...files].filter(([ending]) => stemOf(ending) === stem);
    for (let attempt = 0; ; attempt++) {
      const named = await Promise.all(
        together.map(([ending, content]) => tryName(target, nameOf(target, ending, attempt), content)),
      );
      if (!named.every((companion) => companion !== null)) continue;
      companions.push(...named);
      break;
    }
  }
  return companions;
}

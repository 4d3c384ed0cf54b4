import { InputError } from '../../contract/problem';
import { listed } from '../../text/format';

interface Named {
  name: string;
  label?: number | null;
}

const loosely = (name: string) =>
  name
    .toLowerCase()
    .replace(/[\s_-]+/g, ' ')
    .trim();

/** Whether two lists name the same regions, in any order and spelling. */
export function areSameNames(first: readonly string[], second: readonly string[]): boolean {
  const [a, b] = [first, second].map((names) => [...new Set(names.map(loosely))].sort().join('\n'));
  return a === b;
}

/** The regions that one name or label number means. */
export function regionsNamed<T extends Named>(regions: readonly T[], text: string): T[] {
  const found = [
    regions.filter(({ name }) => name === text),
    regions.filter(({ label }) => label === Number(text)),
    regions.filter(({ name }) => loosely(name) === loosely(text)),
  ].find((matches) => matches.length);
  return found ?? [];
}

/** The regions or columns that the user means, by name or by label number. Each must exist. */
export function selectRegions<T extends Named>(regions: readonly T[], wanted: readonly string[]): T[] {
  const chosen = wanted.flatMap((text) => {
    const found = regionsNamed(regions, text);
    if (found.length) return found;
    const known = regions.length
      ? `Those with data are ${listed(regions.map(({ name }) => name))}.`
      : 'No regions were given.';
    throw new InputError(`The region "${text}" is missing or empty. ${known}`);
  });
  return [...new Set(chosen)];
}

/** `Left-Putamen`, `putamen_l` and `ctx-lh-insula` have a side, and share `rest` with the other side's names. */
export function sideOf(name: string): { side: 'left' | 'right'; rest: string } | null {
  const words = loosely(name.replace(/([a-z])([A-Z])/g, '$1 $2').replace(/[().,]/g, ' ')).split(' ');
  const at = words.findIndex((word) => /^(left|right|lh|rh|l|r)$/.test(word));
  return at < 0
    ? null
    : { side: words[at][0] === 'l' ? 'left' : 'right', rest: words.toSpliced(at, 1).join(' ') };
}

/** Skull, fluid and blood can outshine the brain, and follow none of its kinetics. */
export const isOutsideBrain = (name: string) =>
  /\b(skull|bone|scalp|extra ?cerebral|air ?cavity|csf|blood|sinus|carotid|choroid)\b/.test(loosely(name));

const LONGEST_NAME = 190;

/** A protocol finds regions by name, ignoring case, so no two may share one. */
export const isNameFree = (name: string, regions: readonly Named[]) =>
  !regions.some((region) => region.name.toLowerCase() === name.toLowerCase());

/** The name, with a number after it if it is taken. */
export function freeRegionName(wanted: string, regions: readonly Named[]): string {
  const stem = wanted.slice(0, LONGEST_NAME);
  let name = stem;
  for (let copy = 2; !isNameFree(name, regions); copy++) name = `${stem} (${copy})`;
  return name;
}

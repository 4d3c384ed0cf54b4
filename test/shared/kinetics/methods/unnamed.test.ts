// The program acts on a method's traits and roles. Only the methods and the papers' experiments may name one.
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { METHODS } from '#shared/kinetics/methods/registry';

const SOURCES = ['src-shared', 'src-main', 'src-renderer']
  .flatMap((root) =>
    readdirSync(root, { recursive: true }).map((path) => `${root}/${path}`.replaceAll('\\', '/')),
  )
  .filter((path) => /\.(ts|svelte)$/.test(path));
const MAY_NAME = /^src-shared\/(kinetics\/methods|simulation)\//;
/** Where an id is no choice of a method. */
const OTHER_MEANINGS = {
  // An upgrade says what a method did at the time, whatever its traits are now.
  '1tcm': /contract\/stored\/plan\.ts$/,
  // A statistic of a region.
  median: /regional\/result-tables\.ts$/,
  // A value of the protocol's `k2ref`, which is stored and typed.
  mrtm0: /^src-shared\/contract\/|^src-main\/cli\/|^src-renderer\//,
};
const IDS = METHODS.map(({ id }) => id);
const METHOD_FILES = SOURCES.filter((path) => path.includes('kinetics/methods/'));
const EXPORTED = METHOD_FILES.flatMap((path) =>
  [...readFileSync(path, 'utf8').matchAll(/^export const (\w+): Method =/gm)].map(([, name]) => name),
);

/** The methods that a source names, by a quoted id or by importing one. */
function methodsNamed(path, text) {
  const code = text.replace(/\/\*[^]*?\*\/|^\s*\/\/.*/gm, '');
  const quoted = IDS.filter(
    (id) => new RegExp(`(['"\`])${id}\\1`).test(code) && !OTHER_MEANINGS[id]?.test(path),
  );
  const imported = [...code.matchAll(/import \{([^}]*)\} from '[^']*methods\/[^']*'/g)]
    .flatMap(([, names]) => names.match(/\w+/g))
    .filter((name) => EXPORTED.includes(name));
  return [...quoted, ...imported];
}

test('the search finds a quoted id and an imported method, and passes over comments', () => {
  const text = "import { patlak } from '../methods/uptake';\n/** Like `bfm`. */\nif (id === 'suvr') run();";
  expect(methodsNamed('src-main/any.ts', text)).toEqual(['suvr', 'patlak']);
  expect(EXPORTED).toHaveLength(METHODS.length);
});

test('no other source names a method', () => {
  const found = SOURCES.filter((path) => !MAY_NAME.test(path)).flatMap((path) =>
    methodsNamed(path, readFileSync(path, 'utf8')).map((name) => `${path}: ${name}`),
  );
  expect(found).toEqual([]);
});

// npm run bench [-- --tenfold] [--engine-only] [--keep FOLDER]
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { aligned } from '#main/cli/terminal';
import { commandRows } from './commands';
import { engineRows } from './engine';
import { memoryRow } from './measure';

const { values: options } = parseArgs({
  options: { tenfold: { type: 'boolean' }, 'engine-only': { type: 'boolean' }, keep: { type: 'string' } },
});

const rows = await engineRows();
rows.push(memoryRow('Peak memory of the rows above', 1024 * process.resourceUsage().maxRSS));

if (!options['engine-only']) {
  const folder = options.keep ?? mkdtempSync(join(tmpdir(), 'voxkin-bench-'));
  console.error(
    `Generating ${options.tenfold ? 21 : 6} GB of studies in ${folder}, then timing the commands. This takes some minutes.`,
  );
  try {
    rows.push(...(await commandRows(folder, !!options.tenfold)));
  } finally {
    if (!options.keep) rmSync(folder, { recursive: true, force: true });
  }
}

console.log(`${cpus()[0].model}, two threads, Node ${process.versions.node}\n`);
const cells = rows.map(({ work, measured, target }) => [
  work,
  measured,
  target?.text ?? '',
  target ? (target.met ? 'met' : 'MISSED') : '',
]);
console.log(aligned([['Work', 'Measured', 'Target', ''], ...cells]));

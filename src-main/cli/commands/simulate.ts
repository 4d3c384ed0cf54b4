import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Argument, type Command } from 'commander';
import { writeTogether } from '#main/formats/files/atomic-file';
import { simulate } from '#main/operations/simulate';
import { lineChartSvg } from '#shared/display/line-chart';
import { EXPERIMENTS, type ExperimentId } from '#shared/simulation/experiments/index';
import { formatTable, type Cell } from '#shared/text/tables';
import { progressReporter, tell } from '../terminal';

interface Flags {
  out?: string;
  count?: number;
  seed?: number;
  overwrite?: boolean;
}

/** Further digits would be Monte Carlo noise. */
const shorten = (cell: Cell) => (typeof cell === 'number' ? Number(cell.toPrecision(4)) : cell);

export function define(command: Command): void {
  const fullCounts = Object.entries(EXPERIMENTS).map(([id, { fullCount }]) => `${fullCount} for ${id}`);
  command
    .description("rerun a paper's simulation or the comparison of denoisers, and print its tables")
    .addArgument(new Argument('<experiment>').choices(Object.keys(EXPERIMENTS)))
    .option('--out <dir>', 'also write the tables (.tsv) and figures (.svg) there')
    .option('--count <n>', `noisy curves per condition (default: ${fullCounts.join(', ')})`, Number)
    .option('--seed <n>', 'of the noise (default: 1)', Number)
    .option('--overwrite', 'replace existing files')
    .action(async (id: ExperimentId, { out, count, seed, overwrite }: Flags) => {
      const { tables, figures } = await simulate(id, { count, seed, onProgress: progressReporter() });
      const texts = tables.map(({ rows }) => formatTable(rows.map((row) => row.map(shorten))));
      process.stdout.write(tables.map(({ title }, i) => `# ${title}\n${texts[i]}`).join('\n'));
      if (out === undefined) return tell('Add --out DIR to save these tables, and any figures.');
      const files = [
        ...tables.map((table, i) => [`${table.id}.tsv`, texts[i]]),
        ...figures.map((figure) => [`${figure.id}.svg`, lineChartSvg(figure)]),
      ];
      await writeTogether({ overwrite }, async (stage) => {
        for (const [name, text] of files) await writeFile(await stage(join(out, `${id}_${name}`)), text);
      });
    });
}

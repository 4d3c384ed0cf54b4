import type { Command } from 'commander';
import { addGroupOptions, runGroup, type GroupFlags } from '../group-options';
import { commaList } from '../parsers';

interface Flags extends GroupFlags {
  out: string;
  method?: string;
  overwrite?: boolean;
}

export function define(command: Command): void {
  command
    .description("compare the groups of a fitted cohort, and check its scans' quality and repeatability")
    .argument('<out_dir>', 'the output of batch, or any folder of results')
    .requiredOption('--out <dir>', 'where to write the tables, maps and report')
    .option('--method <id>', 'whose results to take, where the scans have several')
    .option('--participant-label <label...>', 'only these participants, with or without "sub-"', commaList);
  addGroupOptions(command)
    .option('--overwrite', 'replace the earlier analysis')
    .action((root: string, flags: Flags) =>
      runGroup(root, flags, { folder: flags.out, overwrite: flags.overwrite, methodId: flags.method }),
    );
}

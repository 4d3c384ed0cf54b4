import type { Command } from 'commander';
import { withPool } from '#main/analysis/pool';
import { runAnalysis } from '#main/analysis/run';
import {
  addImageInputOptions,
  addProtocolOptions,
  requestOf,
  unusedInputs,
  type ProtocolFlags,
} from '../protocol-options';
import { addStudyOptions, openStudy, type StudyFlags } from '../study-options';
import { printable, progressReporter, tellOutcome } from '../terminal';

interface Flags extends ProtocolFlags, StudyFlags {
  out: string;
  overwrite?: boolean;
}

export function define(command: Command): void {
  command
    .description('make parametric maps, regional tables and a report from a dynamic scan')
    .requiredOption('--out <dir>', 'where to write them')
    .option('--overwrite', 'replace existing files');
  addStudyOptions(addProtocolOptions(addImageInputOptions(command))).action((path: string, flags: Flags) =>
    withPool(flags.threads, async (pool) => {
      const job = { onProgress: progressReporter() };
      const request = await requestOf(flags);
      const source = await openStudy(path, flags, request.protocol.corrections, job);
      const { plan, problems, files } = await runAnalysis(pool, source, request, {
        ...job,
        folder: flags.out,
        overwrite: flags.overwrite,
      });
      tellOutcome(plan.choices, [...problems, ...unusedInputs(flags, plan)]);
      console.log(printable(files.join('\n')));
    }),
  );
}

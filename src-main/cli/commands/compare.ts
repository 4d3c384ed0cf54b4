import { InvalidArgumentError, type Command } from 'commander';
import { lassenSummary, scanTitle } from '#shared/comparison/comparison-tables';
import { compareFolders } from '#main/operations/compare';
import { addComparisonOptions, type ComparisonFlags } from '../comparison-options';
import { commaList, fileNameStart, numberOrWord } from '../parsers';
import { printable, progressReporter, tell, tellOutcome } from '../terminal';

interface Flags extends ComparisonFlags {
  out: string;
  name?: string;
  method?: string;
  lassenRegions?: string[];
  times?: number[];
  timeUnit: string;
  overwrite?: boolean;
}

function numberList(text: string): number[] {
  const values = commaList(text).map(numberOrWord);
  if (values.every((value) => typeof value === 'number')) return values;
  throw new InvalidArgumentError('It must be a number for each scan, as 0,2,24.');
}

async function compare(firstPath: string, laterPaths: string[], flags: Flags): Promise<void> {
  const { lassenRegions, allowDifferent = [], name, overwrite } = flags;
  const times = flags.times && { label: `Time (${flags.timeUnit})`, values: flags.times };
  const { comparison, files } = await compareFolders(
    [firstPath, ...laterPaths],
    { measureId: flags.measure, allowDifferent, lassenRegions, times },
    { folder: flags.out, methodId: flags.method, name, overwrite, onProgress: progressReporter() },
  );
  const { measure, first, changes, problems } = comparison;
  tell(`${measure.id} by ${first.procedure.method}, against ${scanTitle(first)}.`);
  for (const { scan, lassen } of changes)
    if (lassen) tell(`Lassen plot of scan ${scan.letter}. ${lassenSummary(lassen)}`);
  tellOutcome([], problems);
  console.log(printable(files.join('\n')));
}

export function define(command: Command): void {
  command
    .description("compare a patient's fitted scans: change, occupancy, and the course over time")
    .argument('<fit_a>', 'the folder that fit wrote for the baseline, or one of its maps')
    .argument('<fit_b...>', 'the same for each later scan')
    .requiredOption('--out <dir>', 'where to write the tables, maps and report')
    .option('--name <text>', "what their names start with (default: the baseline's name)", fileNameStart)
    .option('--method <id>', 'whose results to take, where the scans have several');
  addComparisonOptions(command, 'patient, tracer or method')
    .option('--lassen-regions <names>', 'those of the Lassen plot (default: all grey matter)', commaList)
    .option('--times <numbers>', "each scan's time, for the plot (default: from their dates)", numberList)
    .option('--time-unit <text>', 'of --times', 'h')
    .option('--overwrite', 'replace the earlier comparison')
    .action(compare);
}

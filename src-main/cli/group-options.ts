// The analysis of a cohort, for `group` and for the group level of `batch`.
import type { Command } from 'commander';
import { ALPHA } from '#shared/comparison/interval';
import { counted } from '#shared/text/format';
import { analyseFolder } from '#main/operations/group';
import { addComparisonOptions, type ComparisonFlags } from './comparison-options';
import { commaList } from './parsers';
import { printable, progressReporter, tell, tellOutcome } from './terminal';

export interface GroupFlags extends ComparisonFlags {
  participants?: string;
  participantLabel?: string[];
  by?: string;
  control?: string;
  covariates?: string[];
  equalVariances?: boolean;
  regions?: string[];
  sessions?: string[];
  match?: string;
}

export const addGroupOptions = (command: Command) =>
  addComparisonOptions(command, 'tracer or method')
    .option(
      '--participants <file>',
      "the table of groups and covariates (default: the dataset's participants.tsv)",
    )
    .option('--by <column>', 'the column that holds the groups (default: group)')
    .option('--control <group>', 'the group that the others are compared with')
    .option('--covariates <columns>', 'to adjust the comparisons for, as age,sex', commaList)
    .option('--equal-variances', 'assume one variance in all groups, as a classical ANCOVA does')
    .option('--regions <names>', 'only these regions', commaList)
    .option('--sessions <labels>', 'only these sessions; the first two are test and retest', commaList)
    .option('--match <text>', 'only scans with this in their names, as trc-PIB');

export async function runGroup(
  root: string,
  flags: GroupFlags,
  target: { folder: string; overwrite?: boolean; methodId?: string; dataset?: string },
): Promise<void> {
  const {
    by,
    control,
    regions,
    sessions,
    match,
    covariates = [],
    equalVariances = false,
    allowDifferent = [],
  } = flags;
  const { analysis, files } = await analyseFolder(
    root,
    { by, control, regions, covariates, equalVariances, allowDifferent, measureId: flags.measure },
    {
      ...target,
      sessions,
      match,
      participants: flags.participantLabel,
      participantsFile: flags.participants,
      onProgress: progressReporter(),
    },
  );
  const { measure, procedure, groups, scans, comparisons, problems } = analysis;
  const sizes = groups.map(({ name, participants }) => `${participants.length} in ${name}`).join(', ');
  tell(
    `${measure.id} by ${procedure.method}, from ${counted(scans.length, 'scan')}. Participants: ${sizes}.`,
  );
  const tested = comparisons.filter(({ p }) => !Number.isNaN(p));
  const found = tested.filter(({ pHolm }) => pHolm < ALPHA);
  if (tested.length)
    tell(`${found.length} of ${counted(tested.length, 'test')} with p < ${ALPHA} after Holm's correction.`);
  tellOutcome([], problems);
  console.log(printable(files.join('\n')));
}

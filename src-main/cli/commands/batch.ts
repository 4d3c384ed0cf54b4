import { join } from 'node:path';
import type { Command } from 'commander';
import { InputError } from '#shared/contract/problem';
import { counted } from '#shared/format';
import { runBatch, type ScanOutcome } from '#main/analysis/cohort/batch';
import { COHORT_TABLE, SCAN_TABLE } from '#main/analysis/cohort/table';
import { withPool } from '#main/analysis/pool';
import { commaList } from '../parsers';
import { addProtocolOptions, addThreadsOption, requestOf, type ProtocolFlags } from '../protocol-options';
import { addCorrectionOptions } from '../study-options';
import { printable, tell } from '../terminal';

interface Flags extends ProtocolFlags {
  participantLabel?: string[];
  labelsMatch?: string;
  overwrite?: boolean;
}

function onScan({ name, unchanged, failure, warnings }: ScanOutcome, done: number, total: number): void {
  tell(
    `[${done}/${total}] ${name}: ${failure ? `failed. ${failure}` : unchanged ? 'unchanged, skipped' : 'done'}`,
  );
  if (!unchanged) for (const warning of warnings) tell(`  warning: ${warning}`);
}

async function batch(dataset: string, out: string, flags: Flags): Promise<void> {
  const { protocol, files } = await requestOf(flags);
  if (files.regionMasks?.length)
    throw new InputError('Each scan has its own regions, so name them by label, not by a mask file.');
  const { startSec, durationSec, injectionSec } = protocol.corrections;
  if (startSec || durationSec || injectionSec !== flags.injectionStart) {
    throw new InputError(
      'The protocol corrects the times of one scan, which would be wrong for the others. Remove its "corrections", and mend the .json of that scan.',
    );
  }
  const { participantLabel: participants, labels, labelsMatch, overwrite } = flags;
  const outcomes = await withPool(flags.threads, (pool) =>
    runBatch(pool, { dataset, out, protocol, participants, labels, labelsMatch, overwrite, onScan }),
  );
  console.log(printable(`${join(out, COHORT_TABLE)}\n${join(out, SCAN_TABLE)}`));
  const failed = outcomes.filter(({ failure }) => failure).length;
  if (failed)
    throw new InputError(`${failed} of ${counted(outcomes.length, 'scan')} failed; ${SCAN_TABLE} says why.`);
}

export function define(command: Command): void {
  command
    .description('run a protocol over a PET-BIDS dataset')
    .argument('<bids_dir>', 'the dataset')
    .argument('<out_dir>', 'for the derivatives; several runs may share it')
    .option('--participant-label <label...>', 'only these participants, with or without "sub-"', commaList)
    .option('--labels <dir>', "the derivatives folder with the label images (default: any of the dataset's)")
    .option('--labels-match <text>', "a part of the label images' names, where a scan has several")
    .option('--overwrite', 'replace the results of another protocol');
  addCorrectionOptions(addProtocolOptions(addThreadsOption(command))).action(batch);
}

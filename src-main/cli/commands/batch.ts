import { join } from 'node:path';
import { Argument, Option, type Command } from 'commander';
import { InputError } from '#shared/contract/problem';
import { withoutEdits } from '#shared/contract/protocol';
import type { ScanEdits } from '#shared/contract/scan-edits';
import { counted, listed } from '#shared/text/format';
import { runBatch, type ScanOutcome } from '#main/operations/batch';
import { COHORT_TABLE, SCAN_TABLE } from '#main/analysis/cohort/table';
import { withPool } from '#main/analysis/threads/pool';
import { addGroupOptions, runGroup, type GroupFlags } from '../group-options';
import { commaList } from '../parsers';
import {
  addDenoisingOptions,
  addProtocolOptions,
  addThreadsOption,
  motionOption,
  normalsOption,
  requestOf,
  spaceOption,
  type ProtocolFlags,
} from '../protocol-options';
import { addPartialVolumeOptions } from '../partial-volume-options';
import { addCorrectionOptions, correctionsOf } from '../scan-options';
import { printable, tell } from '../terminal';

interface Flags extends ProtocolFlags, GroupFlags {
  /** As the BIDS Apps convention spells it. */
  participant_label?: string[];
  labelsMatch?: string;
  scanSettings?: string;
  overwrite?: boolean;
}

const onCleared = (scanCount: number) =>
  tell(`Removed the results of another protocol for ${counted(scanCount, 'scan')}.`);

function onScan(outcome: ScanOutcome, done: number, total: number): void {
  const { name, unchanged, failure, errors, warnings } = outcome;
  const fitted = errors.length ? 'partly failed' : 'done';
  const state = failure ? `failed. ${failure}` : unchanged ? 'unchanged, skipped' : fitted;
  tell(`[${done}/${total}] ${name}: ${state}`);
  for (const error of errors) tell(`  error: ${error}`);
  if (!unchanged) for (const warning of warnings) tell(`  warning: ${warning}`);
}

/** A saved protocol carries what was put right in the scan that it came from. A typed option is meant for all. */
function refuseSettingsOfOneScan(edits: ScanEdits, flags: Flags): void {
  const { excludeFrames, corrections, freeFraction, glucose, sampleEdits } = edits;
  const remedy = 'and give each scan its own with --scan-settings';
  if (excludeFrames.length && !flags.excludeFrames) {
    throw new InputError(
      `The protocol leaves out frames of one scan (${listed(excludeFrames)}), which would be wrong for the others. Remove its "excludeFrames", ${remedy}. To leave them out of every scan, add --exclude-frames.`,
    );
  }
  const saved = Object.keys(corrections).filter((key) => !(key in correctionsOf(flags)));
  if (saved.length) {
    throw new InputError(
      `The protocol corrects the times or units of one scan (${listed(saved)}), which would be wrong for the others. Remove its "corrections", ${remedy}. Options such as --decay correct every scan.`,
    );
  }
  if (flags.dose ?? flags.weight ?? flags.age) {
    throw new InputError(
      `A dose, a weight or an age is one patient's, and would be wrong for the others. Leave the option out, ${remedy}.`,
    );
  }
  if (freeFraction !== 'auto') {
    throw new InputError(
      `A free fraction is measured in one scan's blood, and would be wrong for the others. Remove "freeFraction" or the option that sets it, ${remedy}.`,
    );
  }
  if (glucose) {
    throw new InputError(
      `Plasma glucose is measured in one scan's blood, and would be wrong for the others. Remove "glucose" or the option that sets it, ${remedy}.`,
    );
  }
  if (sampleEdits.length) {
    throw new InputError(
      `The protocol changes blood samples of one scan, which would be wrong for the others. Remove its "sampleEdits" or the options that set them, ${remedy}.`,
    );
  }
}

async function fitParticipants(dataset: string, out: string, flags: Flags): Promise<void> {
  const { protocol, files } = await requestOf(flags);
  if (files.regionMasks?.length)
    throw new InputError('Each scan has its own regions, so name them by label, not by a mask file.');
  refuseSettingsOfOneScan(protocol.edits, flags);
  const { participantLabel: participants, labels, labelsMatch, scanSettings, overwrite } = flags;
  const inputs = [flags.protocol, flags.suvrCalibration, scanSettings].filter((file) => file !== undefined);
  const options = { participants, labels, labelsMatch, scanSettings, overwrite, inputs, onCleared, onScan };
  const outcomes = await withPool(flags.threads, (pool) =>
    runBatch(pool, {
      dataset,
      out,
      atlas: flags.atlas,
      space: flags.space,
      normals: flags.normals,
      labelsOn: flags.labelsOn === 'scan' ? 'scan' : undefined,
      protocol: withoutEdits(protocol),
      commonEdits: protocol.edits,
      ...options,
    }),
  );
  console.log(printable(`${join(out, COHORT_TABLE)}\n${join(out, SCAN_TABLE)}`));

  const share = (count: number, verb: string) =>
    count ? [`${count} of ${counted(outcomes.length, 'scan')} ${verb}`] : [];
  const faults = [
    ...share(outcomes.filter(({ failure }) => failure).length, 'failed'),
    ...share(outcomes.filter(({ errors }) => errors.length).length, 'partly failed'),
  ];
  if (faults.length) throw new InputError(`${faults.join(', and ')}; ${SCAN_TABLE} says why.`);
}

/** Cluster tools give both levels the same options, so each level passes over those of the other. */
function batch(dataset: string, out: string, level: 'participant' | 'group', given: Flags): Promise<void> {
  // An array job beyond the last participant gives an empty label, which must mean nobody and not everybody.
  const lists = [given.participantLabel, given.participant_label].filter((labels) => labels !== undefined);
  const flags = { ...given, participantLabel: lists.length ? lists.flat() : undefined };
  if (level === 'participant') return fitParticipants(dataset, out, flags);
  return runGroup(out, flags, {
    dataset,
    folder: join(out, 'group'),
    overwrite: flags.overwrite,
    methodId: flags.method?.[0],
  });
}

export function define(command: Command): void {
  command
    .description('run a protocol over a PET-BIDS dataset')
    .argument('<bids_dir>', 'the dataset')
    .argument('<out_dir>', 'for the derivatives; several runs may share it')
    .addArgument(
      new Argument('[analysis_level]', 'fit the scans, or analyse their results into OUT_DIR/group')
        .choices(['participant', 'group'])
        .default('participant'),
    )
    .option('--participant-label <label...>', 'only these participants, with or without "sub-"', commaList)
    .option('--participant_label <label...>', 'the same, as BIDS Apps spell it', commaList)
    .option('--labels <dir>', "the derivatives folder with the label images (default: any of the dataset's)")
    .option('--labels-match <text>', "a part of the label images' names, where a scan has several")
    .addOption(new Option('--labels-on <image>', 'take the labels as they lie, unchecked').choices(['scan']))
    .addOption(
      new Option('--atlas', "the atlas's regions for every scan (default: if none has labels)").conflicts([
        'labels',
        'labelsMatch',
      ]),
    )
    .addOption(motionOption())
    .addOption(spaceOption())
    .addOption(normalsOption())
    .option('--scan-settings <file>', "each scan's own excluded frames, corrections and blood samples (JSON)")
    .option('--overwrite', "remove every scan's results of another protocol, or replace the group's");
  addDenoisingOptions(command);
  addCorrectionOptions(addProtocolOptions(addPartialVolumeOptions(addThreadsOption(command))));
  addGroupOptions(command.optionsGroup('At the group level:')).action(batch);
}

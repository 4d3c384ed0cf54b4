import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { correctionsSchema, DECAY_WORDS, type Corrections } from '#shared/contract/acquisition';
import { parseScheme } from '#shared/acquisition/frame-scheme';
import { LIMITS } from '#main/formats/limits';
import { parseSif } from '#main/formats/turku/sif';
import type { Location } from '#main/operations/open-scan';
import { numberOr } from './parsers';

export interface CorrectionFlags extends Omit<
  Corrections,
  'startSec' | 'durationSec' | 'injectionSec' | 'secondRunStartSec' | 'doseMbq' | 'weightKg' | 'ageYears'
> {
  injectionStart?: number;
  frames?: Pick<Corrections, 'startSec' | 'durationSec' | 'frameStarts'>;
  secondRunStart?: number;
  dose?: number;
  weight?: number;
  age?: number;
}

export interface ScanFlags extends CorrectionFlags {
  series?: string;
  secondRun?: string;
  secondSeries?: string;
}

/** Without the options that were not given, so that they do not hide a protocol's values. */
export const given = <T extends object>(values: T) =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as Partial<T>;

/** A scheme gives only lengths, so the first frame keeps its start. */
function frameTimes(text: string): CorrectionFlags['frames'] {
  const scheme = parseScheme(text, 0);
  if (scheme) return { durationSec: scheme.durationSec, frameStarts: 'end-to-end' };
  const file = statSync(text, { throwIfNoEntry: false });
  if (!file?.isFile() || file.size > LIMITS.textBytes) {
    throw new InvalidArgumentError('It must be counts and seconds, as in 8x15,16x30, or a .sif file.');
  }
  const { startSec, durationSec } = parseSif(readFileSync(text, 'utf8'), basename(text));
  return { startSec, durationSec };
}

const choice = (
  flags: string,
  description: string,
  key: 'frameStarts' | 'counts' | 'calibration' | 'referenceDecay',
) => new Option(flags, description).choices(correctionsSchema.shape[key].unwrap().options);

export const addCorrectionOptions = (command: Command) =>
  command
    .optionsGroup('What the files leave out or get wrong:')
    .option('--injection-start <sec>', 'the injection, on the clock of the frame times', numberOr())
    .option(
      '--decay <to>',
      `what the values are decay-corrected to: ${DECAY_WORDS.join(', ')}, or a second on that clock`,
      numberOr(...DECAY_WORDS),
    )
    .option('--nuclide <name>', 'as C11 or F18')
    .option('--unit <unit>', 'of the activity, as kBq/mL')
    .option('--tracer <name>', 'as florbetaben')
    .option('--dose <MBq>', 'the activity injected, for SUV', numberOr())
    .option('--weight <kg>', "the patient's, for SUV", numberOr())
    .option('--age <years>', "the patient's, for z-scores", numberOr())
    .option('--frames <scheme|file>', 'counts and seconds, as 8x15,16x30, or a .sif file', frameTimes)
    .option('--durations-are-end-times', 'where FrameDuration holds the end of each frame')
    .addOption(choice('--frame-starts <kind>', 'where the listed starts leave gaps', 'frameStarts'))
    .addOption(
      choice('--counts <kind>', 'whether values in counts grow with the length of a frame', 'counts'),
    )
    .addOption(
      choice(
        '--calibration <use>',
        "of an ECAT file's factor, where its header leaves that open",
        'calibration',
      ),
    )
    .option('--second-run-start <sec>', "from the injection to the second run's first frame", numberOr())
    .option('--second-run-decay <to>', 'as --decay, for the second run alone', numberOr(...DECAY_WORDS))
    .addOption(
      choice('--reference-decay <to>', 'what a reference table is decay-corrected to', 'referenceDecay'),
    );

export const addScanOptions = (command: Command) =>
  addCorrectionOptions(
    command
      .argument('<scan>', 'a NIfTI file with its .json, a DICOM folder or its .zip, or an ECAT file')
      .optionsGroup('The scan:')
      .option('--series <number|uid>', 'which series, where a folder holds several')
      .option('--second-run <scan>', 'a run after a break, to join to the first')
      .option('--second-series <number|uid>', 'which series is the second run'),
  );

export function correctionsOf(flags: CorrectionFlags): Corrections {
  const { decay, nuclide, unit, durationsAreEndTimes, frameStarts, counts, calibration } = flags;
  return {
    ...flags.frames,
    ...given({ decay, nuclide, unit, durationsAreEndTimes, frameStarts, counts, calibration }),
    ...given({
      tracer: flags.tracer,
      doseMbq: flags.dose,
      weightKg: flags.weight,
      ageYears: flags.age,
      injectionSec: flags.injectionStart,
      secondRunStartSec: flags.secondRunStart,
      secondRunDecay: flags.secondRunDecay,
      referenceDecay: flags.referenceDecay,
    }),
  };
}

export function locationOf(path: string, flags: ScanFlags, corrections: Corrections): Location {
  const first = { path, series: flags.series };
  if (!flags.secondRun && !flags.secondSeries) return first;
  const second = { path: flags.secondRun ?? path, series: flags.secondSeries };
  return { runs: [first, second], corrections };
}

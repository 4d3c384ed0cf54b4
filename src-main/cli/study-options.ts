import { Option, type Command } from 'commander';
import { correctionsSchema, type Corrections } from '#shared/contract/acquisition';
import { joinRuns } from '#main/formats/derived-series';
import { openSeries } from '#main/formats/registry';
import type { JobOptions } from '#main/formats/source';
import { numberOr } from './parsers';

export interface CorrectionFlags extends Pick<
  Corrections,
  'decay' | 'nuclide' | 'unit' | 'durationsAreEndTimes'
> {
  injectionStart?: number;
}

export interface StudyFlags extends CorrectionFlags {
  series?: string;
  secondRun?: string;
  secondSeries?: string;
}

/** Without the options that were not given, so that they do not hide a protocol's values. */
export const given = <T extends object>(values: T) =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as Partial<T>;

export const addCorrectionOptions = (command: Command) =>
  command
    .optionsGroup('What the files leave out or get wrong:')
    .option('--injection-start <sec>', 'the injection, on the clock of the frame times', numberOr())
    .addOption(
      new Option('--decay <to>', 'what the values are decay-corrected to').choices(
        correctionsSchema.shape.decay.unwrap().options,
      ),
    )
    .option('--nuclide <name>', 'as C11 or F18')
    .option('--unit <unit>', 'of the activity, as kBq/mL')
    .option('--durations-are-end-times', 'where FrameDuration holds the end of each frame');

export const addStudyOptions = (command: Command) =>
  addCorrectionOptions(
    command
      .argument('<study>', 'a NIfTI file with its .json, a DICOM folder or an ECAT file')
      .optionsGroup('The study:')
      .option('--series <number|uid>', 'which series, where a folder holds several')
      .option('--second-run <study>', 'a run after a break, to join to the first')
      .option('--second-series <number|uid>', 'which series is the second run'),
  );

export const correctionsOf = ({
  injectionStart,
  decay,
  nuclide,
  unit,
  durationsAreEndTimes,
}: CorrectionFlags): Corrections =>
  given({ injectionSec: injectionStart, decay, nuclide, unit, durationsAreEndTimes });

export async function openStudy(path: string, flags: StudyFlags, corrections: Corrections, job: JobOptions) {
  const first = await openSeries(path, { ...job, series: flags.series });
  if (!flags.secondRun && !flags.secondSeries) return first;
  return joinRuns(
    first,
    await openSeries(flags.secondRun ?? path, { ...job, series: flags.secondSeries }),
    corrections,
  );
}

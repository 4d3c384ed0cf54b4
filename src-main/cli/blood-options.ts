import { InvalidArgumentError, Option, type Command } from 'commander';
import { GLUCOSE_UNITS, type Glucose } from '#shared/contract/glucose';
import { protocolSchema, type PlasmaSettings } from '#shared/contract/protocol';
import type { SampleEdit, ScanEdits } from '#shared/contract/scan-edits';
import type { StoredProtocol } from '#shared/contract/stored/protocol';
import { numberOr, numberOrWord, repeated } from './parsers';
import { given } from './scan-options';

export interface BloodFlags extends Partial<
  Pick<
    PlasmaSettings,
    'parentModel' | 'parentIsMetabolites' | 'inputModel' | 'bloodVolume' | 'lumpedConstant'
  >
> {
  freeFraction?: ScanEdits['freeFraction'];
  glucose?: Glucose;
  parentPercent?: boolean;
  delay?: PlasmaSettings['delaySec'];
  dispersion?: PlasmaSettings['dispersionSec'];
  bloodUnit?: string;
  bloodClock?: PlasmaSettings['clock'];
  bloodDecay?: PlasmaSettings['decayCorrectedTo'];
  bloodNotDecayCorrected?: boolean;
  ignoreBloodColumn?: string[];
  excludeSample?: SampleEdit[];
  setSample?: SampleEdit[];
  keepOutliers?: boolean;
}

const QUANTITIES: Record<string, SampleEdit['quantity']> = {
  plasma: 'plasma',
  blood: 'wholeBlood',
  parent: 'parentFraction',
  input: 'inputFunction',
};
const QUANTITY_WORDS = Object.keys(QUANTITIES).join(', ');

function glucoseLevel(text: string): Glucose {
  const unit = GLUCOSE_UNITS.find((known) => text.trim().toLowerCase().endsWith(known.toLowerCase()));
  const value = unit && numberOrWord(text.trim().slice(0, -unit.length));
  if (unit && typeof value === 'number') return { value, unit };
  throw new InvalidArgumentError('It must be a number with its unit, as in 5.2mmol/L or 94mg/dL.');
}

export const oneOf = (
  flags: string,
  description: string,
  schema: { unwrap(): { options: readonly string[] } },
) => new Option(flags, description).choices(schema.unwrap().options);

/** `600` is the row at 600 s, and `plasma@600` one of its cells. */
function sampleOf(text: string): SampleEdit {
  const [word, seconds] = text.includes('@') ? text.split('@') : [null, text];
  if (word !== null && !Object.hasOwn(QUANTITIES, word))
    throw new InvalidArgumentError(`Before the @ comes one of ${QUANTITY_WORDS}.`);
  return {
    timeSec: Number(numberOr()(seconds)),
    quantity: word === null ? null : QUANTITIES[word],
    file: null,
    value: null,
  };
}

const excludedSamples = (text: string, earlier: SampleEdit[] = []) => [
  ...earlier,
  ...text.split(',').map(sampleOf),
];

function correctedSample(text: string, earlier: SampleEdit[] = []): SampleEdit[] {
  const [, sample, value] = /^(.+@.+)=(.+)$/.exec(text) ?? [];
  if (!value) throw new InvalidArgumentError('It must be QUANTITY@SECONDS=VALUE, as in plasma@600=4.2.');
  return [...earlier, { ...sampleOf(sample), value: Number(numberOr()(value)) }];
}

export function addBloodOptions(command: Command): Command {
  const { parentModel, inputModel, clock, decayCorrectedTo } = protocolSchema.shape.plasma.unwrap().shape;
  return command
    .optionsGroup('Blood:')
    .option(
      '--delay <sec|auto|fit>',
      'by which the tissue lags the blood (default: auto)',
      numberOr('auto', 'fit'),
    )
    .option(
      '--dispersion <sec|auto>',
      "the autosampler's time constant (default: from its .json)",
      numberOr('auto'),
    )
    .addOption(oneOf('--parent-model <model>', 'of the parent fraction', parentModel))
    .addOption(oneOf('--input-model <model>', 'join the samples, or fit their fall', inputModel))
    .option(
      '--blood-volume <share|fit>',
      "whole blood that graphical methods subtract, and the compartment models' vB",
      numberOr('fit'),
    )
    .option('--free-fraction <share|auto>', 'adds VT/fP (default: from the .json)', numberOr('auto'))
    .option('--glucose <level>', 'in plasma, as 5.2mmol/L or 94mg/dL; adds CMRglu to Ki', glucoseLevel)
    .option('--lumped-constant <value|auto>', 'of FDG, for CMRglu (default: 0.65)', numberOr('auto'))
    .option(
      '--exclude-sample <[quantity@]sec,…>',
      `leave out samples; quantity is ${QUANTITY_WORDS}`,
      excludedSamples,
    )
    .option('--set-sample <quantity@sec=value>', 'correct a sample; repeatable', correctedSample)
    .option('--keep-outliers', 'keep samples that lie far from their neighbours')
    .optionsGroup('What the blood tables leave out or get wrong:')
    .option('--parent-percent', 'the parent fraction is in percent')
    .option('--parent-is-metabolites', "the parent's column holds the metabolites' share")
    .option('--blood-unit <unit>', 'in place of what the blood tables state')
    .addOption(oneOf('--blood-clock <from>', "what the samples' times count from", clock))
    .addOption(oneOf('--blood-decay <to>', 'what the blood is decay-corrected to', decayCorrectedTo))
    .option('--blood-not-decay-corrected', 'correct the blood for decay')
    .option('--ignore-blood-column <heading>', 'a column that is not needed; repeatable', repeated);
}

/** The options, over a protocol's settings. */
export function plasmaSettingsOf(
  flags: BloodFlags,
  base: StoredProtocol['plasma'],
): StoredProtocol['plasma'] {
  const { parentModel, parentIsMetabolites, inputModel, freeFraction, bloodVolume } = flags;
  return {
    ...base,
    ...given({
      parentModel,
      parentIsMetabolites,
      inputModel,
      freeFraction,
      bloodVolume,
      glucose: flags.glucose,
      lumpedConstant: flags.lumpedConstant,
      parentInPercent: flags.parentPercent,
      delaySec: flags.delay,
      dispersionSec: flags.dispersion,
      unit: flags.bloodUnit,
      clock: flags.bloodClock,
      decayCorrectedTo: flags.bloodDecay,
      ignoreColumns: flags.ignoreBloodColumn,
    }),
    ...(flags.bloodNotDecayCorrected && { decayCorrected: false }),
    ...(flags.keepOutliers && { outliers: 'keep' }),
    sampleEdits: [...base.sampleEdits, ...(flags.excludeSample ?? []), ...(flags.setSample ?? [])],
  };
}

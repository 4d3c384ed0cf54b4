import { basename } from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { protocolSchema, type Protocol, type ScanProtocol } from '#shared/contract/protocol';
import { parseProtocol, storedProtocol } from '#shared/contract/stored/protocol';
import { InputError, type Problem } from '#shared/contract/problem';
import type { Plan } from '#shared/contract/results';
import { defaultMethod, METHOD_FOR, METHODS } from '#shared/kinetics/methods/registry';
import { regionNameOf, type AnalysisRequest, type InputFiles } from '#main/analysis/scan/input-files';
import { LIMITS } from '#main/formats/limits';
import { isVolumeFile } from '#main/formats/registry';
import { readJson } from '#main/formats/files/text-file';
import { parseCalibration } from '#shared/contract/stored/calibration';
import { addBloodOptions, oneOf, plasmaSettingsOf, type BloodFlags } from './blood-options';
import { partialVolumeOf, type PartialVolumeFlags } from './partial-volume-options';
import { commaList, numberOr, numberOrWord, repeated, wholeNumber } from './parsers';
import { correctionsOf, given, type CorrectionFlags } from './scan-options';

export interface ProtocolFlags
  extends
    CorrectionFlags,
    BloodFlags,
    PartialVolumeFlags,
    Partial<
      Pick<
        Protocol,
        | 'input'
        | 'reference'
        | 'highBinding'
        | 'k2ref'
        | 'weights'
        | 'uncertainty'
        | 'undetermined'
        | 'kinetics'
        | 'motion'
      >
    > {
  denoise?: boolean;
  excludeFrames?: number[];
  protocol?: string;
  suvrCalibration?: string;
  normals?: string;
  method?: string[];
  tstar?: Protocol['tstarMin'];
  end?: number;
  set?: Protocol['settings'];
  referenceTac?: string;
  blood?: string[];
  labels?: string;
  labelNames?: string;
  mask?: string;
  anatomy?: string;
  anatomySeries?: string;
  labelsOn?: InputFiles['labelsOn'];
  labelsFrom?: string;
  atlas?: boolean;
  space?: AnalysisRequest['space'];
  threads?: number;
}

const MOST_THREADS = 64;

function frameList(text: string, earlier: number[] = []): number[] {
  const frames = commaList(text).flatMap((item) => {
    const [from, to = from] = item.split('-', 2).map((part) => wholeNumber(part, LIMITS.frames));
    if (to < from) throw new InvalidArgumentError('A range must run upwards, as in 5-7.');
    return Array.from({ length: to - from + 1 }, (_, step) => from + step);
  });
  return [...earlier, ...frames];
}

function setting(text: string, earlier: Protocol['settings'] = {}): Protocol['settings'] {
  const [, key, value] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!value) throw new InvalidArgumentError('It must be KEY=VALUE; voxkin methods lists the keys.');
  return { ...earlier, [key]: numberOrWord(value) };
}

/** The options that set a protocol. They override those of `--protocol`. */
export function addProtocolOptions(command: Command): Command {
  const { input, weights, undetermined, kinetics } = protocolSchema.shape;
  const defaults = `${defaultMethod('reference').id} with a reference, ${defaultMethod('plasma').id} with blood, ${METHOD_FOR.trappedTracer.id} for a trapped tracer, ${METHOD_FOR.lateScan.id} and ${METHOD_FOR.absoluteUptake.id} for a static scan`;
  command
    .optionsGroup('The analysis:')
    .option('--protocol <file>', "a protocol saved by the window, or a map's .json")
    .option('--method <id,…>', `${METHODS.map(({ id }) => id).join(', ')} (default: ${defaults})`, commaList)
    .option(
      '--reference <x,…>',
      "label numbers or names, a group of the atlas, a mask file, or a table's columns (default: the tracer's usual region)",
      commaList,
    )
    .option('--high-binding <x,…>', "the regions on which k2' and t* are chosen (default: found)", commaList)
    .addOption(oneOf('--input <kind>', 'which input to use where both are given', input))
    .addOption(oneOf('--kinetics <kind>', "the tracer's (default: by its name or its curves)", kinetics))
    .option('--tstar <min|auto>', 'fit frames whose mid-time is at least this', numberOr('auto'))
    .option('--end <min>', 'leave out frames that end later', numberOr())
    .option('--exclude-frames <n,…>', 'leave out frames, counted from 1, as in 3,40-44', frameList)
    .option('--k2ref <rate|auto|mrtm0|none>', "k2', in 1/min", numberOr('auto', 'mrtm0', 'none'))
    .addOption(oneOf('--weights <kind>', "of the frames; the default is each method's own", weights))
    .addOption(oneOf('--undetermined <rule>', 'for curves that leave three parameters open', undetermined))
    .option('--suvr-calibration <file>', "your site's equation for a composite region's SUVR (JSON)")
    .option('--set <key=value>', "a method's own setting; repeatable", setting)
    .option('--uncertainty', 'add a map of standard errors');
  return addBloodOptions(command);
}

export const addTableInputOptions = (command: Command) =>
  command
    .optionsGroup('Inputs:')
    .option('--blood <file>', 'BIDS blood, or time and input_function; repeatable', repeated)
    .addOption(
      new Option('--reference-tac <file>', 'a table with the column "reference"').conflicts('reference'),
    );

export const addThreadsOption = (command: Command) =>
  command.option('--threads <n>', 'worker threads (default: one per core, up to 8)', (text) =>
    wholeNumber(text, MOST_THREADS),
  );

export const motionOption = () =>
  oneOf(
    '--motion <rule>',
    'realign the frames that moved (default), all, or none',
    protocolSchema.shape.motion,
  );

export const addDenoisingOptions = (command: Command) =>
  command
    .option('--denoise', 'denoise the scan before any method (default: only without --method)')
    .option('--no-denoise', 'fit the scan as it is');

export const addImageInputOptions = (command: Command) =>
  addThreadsOption(
    addDenoisingOptions(addTableInputOptions(command))
      .option('--labels <file>', 'a label image on any grid; names from the table beside it')
      .option('--label-names <file>', 'a table of index and name, or a FreeSurfer colour table')
      .option(
        '--anatomy <file|folder>',
        "the patient's T1 image, or a CT image; it is registered to the scan",
      )
      .option('--anatomy-series <number|uid>', 'which series that is, where its folder holds several')
      .addOption(
        new Option(
          '--labels-on <image>',
          'what the labels lie over (default: the scan, once checked)',
        ).choices(['scan', 'anatomy']),
      )
      .addOption(
        new Option('--labels-from <scan>', 'another scan of the patient that the labels lie over').conflicts(
          'labelsOn',
        ),
      )
      .addOption(
        new Option('--atlas', "add the atlas's regions to a fit that needs none").conflicts('labels'),
      )
      .addOption(motionOption())
      .option('--mask <file|auto|none>', 'the voxels to fit (default: auto)'),
  );

export const spaceOption = () =>
  new Option('--space <space>', 'with "template", the maps in MNI space as well').choices([
    'scan',
    'template',
  ]);

export const normalsOption = () =>
  new Option('--normals <file>', 'add z-scores against a database from "voxkin normals"');

function refuseLooseEnds(
  { anatomy, anatomySeries, labelsOn, labelsFrom }: ProtocolFlags,
  hasLabels: boolean,
): void {
  if (!anatomy && (anatomySeries || labelsOn === 'anatomy'))
    throw new InputError('Give the anatomical image with --anatomy.');
  if (!hasLabels && (labelsFrom || labelsOn === 'anatomy'))
    throw new InputError('Give the labels that lie over that image with --labels.');
}

/** A method that is named here runs as published, whatever a protocol's own method did. */
function denoisingRule({ denoise, method }: ProtocolFlags): Protocol['denoise'] | undefined {
  if (denoise === undefined) return method && 'auto';
  return denoise ? 'on' : 'off';
}

async function readProtocol(file: string): Promise<ScanProtocol> {
  const json = await readJson(file);
  return parseProtocol(typeof json === 'object' && json && 'Protocol' in json ? json.Protocol : json);
}

/** What the other options start from. A calibration brings its reference region, where the protocol names none. */
async function baseProtocol({ protocol: file, suvrCalibration: calibrationFile }: ProtocolFlags) {
  const base = storedProtocol(file ? await readProtocol(file) : parseProtocol({}));
  if (!calibrationFile) return base;
  const suvrCalibration = parseCalibration(await readJson(calibrationFile), basename(calibrationFile));
  return {
    ...base,
    suvrCalibration,
    reference: base.reference.length ? base.reference : suvrCalibration.reference,
  };
}

export async function requestOf(flags: ProtocolFlags): Promise<AnalysisRequest> {
  const base = await baseProtocol(flags);
  const regionNames = (names?: string[]) =>
    names?.map((name) => (isVolumeFile(name) ? regionNameOf(name) : name));
  const maskRule = flags.mask === 'auto' || flags.mask === 'none' ? flags.mask : undefined;
  const { input, k2ref, weights, excludeFrames, uncertainty, labels, blood, referenceTac } = flags;
  const protocol = parseProtocol({
    ...base,
    ...given({ input, k2ref, weights, excludeFrames, uncertainty, methods: flags.method, mask: maskRule }),
    ...given({
      tstarMin: flags.tstar,
      endMin: flags.end,
      undetermined: flags.undetermined,
      kinetics: flags.kinetics,
      motion: flags.motion,
      denoise: denoisingRule(flags),
    }),
    ...given({
      reference: referenceTac ? [] : regionNames(flags.reference),
      highBinding: regionNames(flags.highBinding),
    }),
    ...partialVolumeOf(flags, base),
    settings: { ...base.settings, ...flags.set },
    corrections: { ...base.corrections, ...correctionsOf(flags) },
    plasma: plasmaSettingsOf(flags, base.plasma),
  });
  const regionMasks = [...(flags.reference ?? []), ...(flags.highBinding ?? [])].filter(isVolumeFile);
  refuseLooseEnds(flags, !!labels || regionMasks.length > 0);
  const { anatomy, anatomySeries, labelsOn, labelsFrom, atlas, space } = flags;
  return {
    protocol,
    atlas,
    space,
    files: {
      anatomy,
      anatomySeries,
      labelsOn,
      labelsFrom,
      normals: flags.normals,
      labels,
      labelNames: flags.labelNames,
      regionMasks,
      blood,
      referenceTac,
      mask: maskRule ? undefined : flags.mask,
    },
  };
}

export function unusedInputs({ blood }: ProtocolFlags, { setup }: Plan): Problem[] {
  const message =
    'The blood was not used: the protocol or a method asks for the reference. For VT, use --input plasma.';
  return blood && setup.input === 'reference' ? [{ severity: 'warning', code: 'blood-unused', message }] : [];
}

import { InvalidArgumentError, Option, type Command } from 'commander';
import {
  descriptionSchema,
  displaySchema,
  EXPORT_FORMS,
  identitySchema,
  pseudonymSchema,
  type ExportForm,
  type Identity,
} from '#shared/contract/dicom';
import { InputError } from '#shared/contract/problem';
import type { SeriesHeader } from '#shared/contract/scan';
import { counted } from '#shared/text/format';
import { COLOUR_MAPS } from '#shared/display/colour-maps';
import { readDicomFile } from '#main/formats/dicom/part10';
import { exportLabelFile, exportMapFile, openSource, type FileTarget } from '#main/operations/export-files';
import { exportFolderValues } from '#main/operations/export-values';
import { numberOr, wholeNumber } from '../parsers';
import { given } from '../scan-options';
import { printable, progressReporter, tell } from '../terminal';

interface Flags {
  source: string;
  series?: string;
  as: ExportForm | 'seg' | 'sr';
  out: string;
  overwrite?: boolean;
  sameScan?: boolean;
  description?: string;
  seriesNumber?: number;
  deidentify?: boolean;
  pseudonym?: string;
  patientName?: string;
  patientId?: string;
  birthDate?: string;
  sex?: string;
  studyDate?: string;
  accession?: string;
  studyUid?: string;
  range?: number[];
  threshold?: number;
  colourMap?: string;
  opacity: number;
  base?: string;
}

/** The most that the value representation IS holds. */
const LARGEST_SERIES_NUMBER = 2 ** 31 - 1;

const IDENTITY_FLAGS: Record<keyof Identity, string> = {
  name: '--patient-name',
  id: '--patient-id',
  birthDate: '--birth-date',
  sex: '--sex',
  studyDate: '--study-date',
  accessionNumber: '--accession',
  studyInstanceUid: '--study-uid',
};

const typedIdentity = (flags: Flags) =>
  given({
    name: flags.patientName,
    id: flags.patientId,
    birthDate: flags.birthDate,
    sex: flags.sex?.toUpperCase(),
    studyDate: flags.studyDate,
    accessionNumber: flags.accession,
    studyInstanceUid: flags.studyUid,
  });

function identityOf(flags: Flags, { dicom, patient, format }: SeriesHeader): Identity | null {
  const typed = typedIdentity(flags);
  if (dicom && !Object.keys(typed).length) return null;
  const known = { ...patient, ...typed };
  if (!known.name || !known.id) {
    throw new InputError(`This ${format} source does not name its patient.`, {
      code: 'no-patient',
      remedy: { id: 'give-patient' },
    });
  }
  const parsed = identitySchema.safeParse(known);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new InputError(`${IDENTITY_FLAGS[path[0] as keyof Identity]} ${message}.`);
}

function parsedText(flag: string, schema: typeof descriptionSchema, text = ''): string {
  const parsed = schema.safeParse(text);
  if (!parsed.success) throw new InputError(`${flag} ${parsed.error.issues[0].message}.`);
  return parsed.data;
}

const chosenLabel = ({ seriesNumber, description }: Flags) => ({
  number: seriesNumber,
  description: parsedText('--description', descriptionSchema, description),
});

function patientOf(flags: Flags, header: SeriesHeader): Pick<FileTarget, 'identity' | 'pseudonym'> {
  if (!flags.deidentify) return { identity: identityOf(flags, header), pseudonym: null };
  if (Object.keys(typedIdentity(flags)).length) {
    throw new InputError('A de-identified export names no patient or study. Give only --pseudonym.');
  }
  return { identity: null, pseudonym: parsedText('--pseudonym', pseudonymSchema, flags.pseudonym) };
}

function displayOf({ colourMap, range, threshold, opacity }: Flags) {
  const schema = displaySchema.partial({ colourMap: true, range: true, window: true });
  const display = schema.safeParse({ colourMap, range, threshold: threshold ?? null, opacity });
  if (display.success) return display.data;
  const [{ path, message }] = display.error.issues;
  throw new InputError(`--${String(path[0])} is not valid: ${message}.`);
}

async function writeFiles(path: string, target: FileTarget, flags: Flags) {
  if (flags.as === 'seg') return exportLabelFile(path, target);
  if (flags.as === 'sr') {
    const written = await exportFolderValues(path, target);
    for (const doubt of written.doubts) tell(`note: ${doubt}.`);
    return written;
  }
  const picture = { form: flags.as, display: displayOf(flags), basePath: flags.base };
  const written = await exportMapFile(path, target, picture);
  for (const doubt of written.doubts) tell(`note: ${doubt}.`);
  if (written.remark) tell(`note: ${written.remark}. --as pmap keeps every value.`);
  return written;
}

async function exportFile(path: string, flags: Flags): Promise<void> {
  const source = await openSource(flags.source, flags.series);
  const target = {
    source,
    ...patientOf(flags, source.header),
    label: chosenLabel(flags),
    folder: flags.out,
    overwrite: flags.overwrite,
    isVouchedFor: flags.sameScan,
    onProgress: progressReporter(),
  };
  const { files, subject } = await writeFiles(path, target, flags);
  const { name, id } = subject.patient;
  const whose = subject.isDeidentified ? `, de-identified as ${id}` : ` for ${name} (ID ${id})`;
  const series = readDicomFile(files[0])!.attributes;
  const listing = `series ${series.code('SeriesNumber')}, "${series.text('SeriesDescription')}"`;
  tell(`Wrote ${counted(files.length, 'file')}${whose}: ${listing}.`);
  console.log(printable(files.join('\n')));
}

function pair(text: string): number[] {
  const values = text.split(',').map(numberOr<never>());
  if (values.length !== 2) throw new InvalidArgumentError('It must be two numbers, as 0,4.');
  return values;
}

export function define(command: Command): void {
  command
    .description("write a map, a label image or regional values as DICOM in its source's study")
    .argument(
      '<map>',
      'a map from `voxkin fit`, with its .json; a label image, with --as seg; or its folder, with --as sr',
    )
    .requiredOption('--source <scan>', 'the scan that the map was made from')
    .option('--series <number|uid>', 'which series, where the source holds several')
    .option('--same-scan', 'the map was fitted from a processed copy of the source, which cannot be checked')
    .addOption(
      new Option(
        '--as <form>',
        'PET images, a Parametric Map, colour pictures, a Segmentation, or a structured report',
      )
        .choices([...EXPORT_FORMS, 'seg', 'sr'])
        .default('pet'),
    )
    .requiredOption('--out <dir>', 'where to write the files')
    .option('--overwrite', 'replace existing files')
    .optionsGroup('The series:')
    .option('--description <text>', 'default: the measure, the method and the series number')
    .option('--series-number <number>', 'default: one that follows from the content', (text) =>
      wholeNumber(text, LARGEST_SERIES_NUMBER),
    )
    .optionsGroup('For research:')
    .option('--deidentify', "by the standard's basic confidentiality profile")
    .addOption(
      new Option('--pseudonym <code>', 'the name and ID to give; implies --deidentify').implies({
        deidentify: true,
      }),
    )
    .optionsGroup('The patient, for a source that is not DICOM:')
    .option('--patient-name <name>', 'as Family^Given')
    .option('--patient-id <id>')
    .option('--birth-date <date>', 'as 1970-12-31')
    .option('--sex <M|F|O>')
    .option('--study-date <date>')
    .option('--accession <number>')
    .option('--study-uid <uid>', 'to join a study that the archive already holds')
    .optionsGroup('The picture:')
    .option('--range <low,high>', 'of the colour bar, and the window of the grey forms', pair)
    .option('--threshold <value>', 'lower values are not coloured', numberOr())
    .addOption(
      new Option('--colour-map <name>', 'default: turbo, or difference for z-scores').choices(
        Object.keys(COLOUR_MAPS),
      ),
    )
    .option('--opacity <share>', 'of the colours', numberOr(), 0.75)
    .option('--base <image>', "MR or CT to show beneath, in place of the scan's mean")
    .action(exportFile);
}

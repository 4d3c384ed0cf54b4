import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import {
  displaySchema,
  EXPORT_FORMS,
  identitySchema,
  type ExportForm,
  type Identity,
} from '#shared/contract/dicom';
import { InputError } from '#shared/contract/problem';
import type { SeriesHeader } from '#shared/contract/study';
import { counted } from '#shared/format';
import { COLOUR_MAPS } from '#shared/imaging/colour-maps';
import { voxelCount, type Volume } from '#shared/imaging/grid';
import { writeTogether } from '#main/formats/atomic-file';
import { subjectOf, type Subject } from '#main/formats/dicom/export/composite';
import { readMapRecord } from '#main/formats/dicom/export/map-record';
import { encodeSegmentation } from '#main/formats/dicom/export/segmentation';
import { usualRange, writeMapSeries } from '#main/formats/dicom/export/write-map';
import { readRegions } from '#main/formats/labels';
import { openSeries, readVolume } from '#main/formats/registry';
import type { SeriesSource } from '#main/formats/source';
import { numberOr } from '../parsers';
import { given } from '../study-options';
import { printable, progressReporter, tell } from '../terminal';

interface Flags {
  source: string;
  series?: string;
  as: ExportForm | 'seg';
  out: string;
  overwrite?: boolean;
  patientName?: string;
  patientId?: string;
  birthDate?: string;
  sex?: string;
  studyDate?: string;
  accession?: string;
  studyUid?: string;
  range?: number[];
  threshold?: number;
  colourMap: string;
  opacity: number;
  base?: string;
}

const IDENTITY_FLAGS: Record<keyof Identity, string> = {
  name: '--patient-name',
  id: '--patient-id',
  birthDate: '--birth-date',
  sex: '--sex',
  studyDate: '--study-date',
  accessionNumber: '--accession',
  studyInstanceUid: '--study-uid',
};

function identityOf(flags: Flags, { dicom, patient, format }: SeriesHeader): Identity | null {
  const typed = given({
    name: flags.patientName,
    id: flags.patientId,
    birthDate: flags.birthDate,
    sex: flags.sex?.toUpperCase(),
    studyDate: flags.studyDate,
    accessionNumber: flags.accession,
    studyInstanceUid: flags.studyUid,
  });
  if (dicom && !Object.keys(typed).length) return null;
  const known = { ...patient, ...typed };
  if (!known.name || !known.id) {
    throw new InputError(
      `This ${format} source does not name its patient. Give --patient-name and --patient-id.`,
    );
  }
  const parsed = identitySchema.safeParse(known);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new InputError(`${IDENTITY_FLAGS[path[0] as keyof Identity]} ${message}.`);
}

/** The mean over time, weighted by duration. */
async function meanImage({ header, planes }: SeriesSource): Promise<Volume> {
  const { grid, frameCount, acquisition } = header;
  const weights = Array.from({ length: frameCount }, (_, t) => acquisition.durationSec[t] || 1);
  const total = weights.reduce((sum, weight) => sum + weight);
  const values = new Float32Array(voxelCount(grid));
  let read = 0;
  for await (const plane of planes()) {
    const [start, share] = [read % values.length, weights[Math.floor(read / values.length)] / total];
    for (let at = 0; at < plane.length; at++) values[start + at] += share * plane[at];
    read += plane.length;
  }
  return { grid, values };
}

async function exportMap(
  path: string,
  form: ExportForm,
  source: SeriesSource,
  subject: Subject,
  flags: Flags,
) {
  const map = await readVolume(await openSeries(path));
  const record = await readMapRecord(path);
  if (source.header.dicom && !record.SourceSeriesInstanceUID) {
    tell("note: the map was not fitted from DICOM, so only its grid shows that it is this patient's.");
  }
  const base = form === 'rgb' ? await meanImage(flags.base ? await openSeries(flags.base) : source) : map;
  const display = displaySchema.safeParse({
    colourMap: flags.colourMap,
    range: flags.range ?? usualRange(map),
    threshold: flags.threshold ?? null,
    opacity: flags.opacity,
    window: usualRange(base),
  });
  if (!display.success) {
    const [{ path: key, message }] = display.error.issues;
    throw new InputError(`--${String(key[0])} is not valid: ${message}.`);
  }
  const order = { subject, map, form, base, record, display: display.data };
  const options = { overwrite: flags.overwrite, onProgress: progressReporter() };
  const { files, remark } = await writeMapSeries(flags.out, order, options);
  if (remark) tell(`note: ${remark}. --as pmap keeps every value.`);
  return files;
}

async function exportRegions(path: string, { header }: SeriesSource, subject: Subject, flags: Flags) {
  const bytes = encodeSegmentation(subject, await readRegions(path, header.grid, header), header.grid);
  const file = join(flags.out, 'regions_seg.dcm');
  await writeTogether(flags, async (stage) => writeFile(await stage(file), bytes));
  return [file];
}

async function exportFile(path: string, flags: Flags): Promise<void> {
  const source = await openSeries(flags.source, { series: flags.series });
  const subject = subjectOf(source.header, identityOf(flags, source.header));
  const files = await (flags.as === 'seg'
    ? exportRegions(path, source, subject, flags)
    : exportMap(path, flags.as, source, subject, flags));
  tell(`Wrote ${counted(files.length, 'file')} for ${subject.patient.name} (ID ${subject.patient.id}).`);
  console.log(printable(files.join('\n')));
}

function pair(text: string): number[] {
  const values = text.split(',').map(numberOr<never>());
  if (values.length !== 2) throw new InvalidArgumentError('It must be two numbers, as 0,4.');
  return values;
}

export function define(command: Command): void {
  command
    .description("write a map, or a label image, as DICOM in its source's study")
    .argument('<map>', 'a map from `voxkin fit`, with its .json; or a label image, with --as seg')
    .requiredOption('--source <study>', 'the study that the map was made from')
    .option('--series <number|uid>', 'which series, where the source holds several')
    .addOption(
      new Option('--as <form>', 'PET images, a Parametric Map, colour pictures, or a Segmentation')
        .choices([...EXPORT_FORMS, 'seg'])
        .default('pet'),
    )
    .requiredOption('--out <dir>', 'where to write the files')
    .option('--overwrite', 'replace existing files')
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
    .addOption(new Option('--colour-map <name>').choices(Object.keys(COLOUR_MAPS)).default('turbo'))
    .option('--opacity <share>', 'of the colours', numberOr(), 0.75)
    .option('--base <image>', "MR or CT to show beneath, in place of the scan's mean")
    .action(exportFile);
}

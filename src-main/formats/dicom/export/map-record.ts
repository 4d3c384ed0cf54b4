import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { storedCorrections } from '#shared/contract/stored/corrections';
import { STATUS_MEASURE } from '#shared/contract/ipc/records';
import { InputError } from '#shared/contract/problem';
import { companionOf } from '../../bids';
import { scanSampleSchema } from '../../scan-sample';
import { readJson } from '../../files/text-file';
import { clipped, code } from './composite';

const checksumSchema = z.looseObject({ SHA256: z.string() });

/** What an export needs of a map's sidecar. The rest is carried into the object as it is. */
export const mapRecordSchema = z.looseObject({
  Model: z.string(),
  ModelTitle: z.string(),
  Measure: z.string(),
  MeasureTitle: z.string(),
  Units: z.string(),
  Protocol: z.looseObject({
    reference: z.array(z.string()).default([]),
    corrections: storedCorrections.optional(),
  }),
  Choices: z.array(
    z.looseObject({ title: z.string(), value: z.union([z.number(), z.string()]), unit: z.string() }),
  ),
  Denoised: z.boolean().optional(),
  PartialVolumeCorrection: z.string().optional(),
  SoftwareVersion: z.string(),
  SourceSeriesInstanceUID: z.string().optional(),
  SourceChecksums: z.array(checksumSchema).optional(),
  /** Version 0.1 kept the checksums here. */
  Sources: z.array(z.union([z.string(), checksumSchema])).optional(),
  SourceSample: scanSampleSchema.optional(),
});
export type MapRecord = z.infer<typeof mapRecordSchema>;

/** The record of a map from `voxkin fit`. A status map has no sidecar, and borrows that of a map beside it. */
export async function readMapRecord(path: string): Promise<MapRecord> {
  const [, prefix] = /^(.*_)desc-status_dseg\./.exec(basename(path)) ?? [];
  const isSibling = (name: string) => name.startsWith(`${prefix}meas-`) && name.endsWith('.json');
  const sibling = prefix && (await readdir(dirname(path))).find(isSibling);
  const sidecar = sibling ? join(dirname(path), sibling) : companionOf(path, '.json');
  const record = mapRecordSchema.safeParse(await readJson(sidecar)).data;
  if (!record)
    throw new InputError(
      `${basename(sidecar)} does not describe a map made by Voxkin, so its method is unknown.`,
    );
  return sibling
    ? { ...record, Measure: STATUS_MEASURE.id, MeasureTitle: STATUS_MEASURE.title, Units: '' }
    : record;
}

/** DICOM has no codes for kinetic measures, so they are in a private scheme. */
export const PRIVATE_SCHEME = '99VOXKIN';

// The PET form's Units is never BQML, which viewers would turn into an SUV.
const UNITS: Record<string, { ucum: string; pet: string } | undefined> = {
  '': { ucum: '1', pet: 'NONE' },
  'mL/cm³': { ucum: 'mL/cm3', pet: 'MLML' },
  'mL/cm³/min': { ucum: 'mL/cm3/min', pet: 'MLMINML' },
  'g/mL': { ucum: 'g/ml{SUVbw}', pet: 'GML' },
  // 100 cm³ are a decilitre.
  'µmol/100 cm³/min': { ucum: 'umol/dL/min', pet: 'NONE' },
  '1/min': { ucum: '/min', pet: 'NONE' },
  '(mL/cm³)²': { ucum: 'mL2/cm6', pet: 'NONE' },
};

export const petUnits = ({ Units }: MapRecord) => UNITS[Units]?.pet ?? 'NONE';

export function unitsCode({ Units }: Pick<MapRecord, 'Units'>) {
  const ucum = UNITS[Units]?.ucum;
  return ucum
    ? code(ucum, 'UCUM', Units || 'no units')
    : code(clipped(Units, 16), PRIVATE_SCHEME, clipped(Units, 64));
}

export const quantityOf = ({ Measure, Units }: MapRecord) => (Units ? `${Measure} (${Units})` : Measure);
export const titleOf = (record: MapRecord) =>
  `${quantityOf(record)} ${record.Model.toUpperCase()}${record.PartialVolumeCorrection ? ` + ${record.PartialVolumeCorrection}` : ''}${record.Denoised ? ' denoised' : ''}`;

/** The method and its main settings in words, for DerivationDescription. */
export function derivationOf(record: MapRecord, remark = ''): string {
  const { MeasureTitle, ModelTitle, Model, Choices, Protocol, SoftwareVersion } = record;
  const sentences = [
    `${MeasureTitle} by ${ModelTitle} (${Model}), Voxkin ${SoftwareVersion}, for research use`,
    remark,
    record.Denoised ? 'From the denoised scan' : '',
    record.PartialVolumeCorrection ? `Corrected for partial volume (${record.PartialVolumeCorrection})` : '',
    ...Choices.map(({ title, value, unit }) =>
      `${title}: ${typeof value === 'number' ? Number(value.toPrecision(4)) : value} ${unit}`.trim(),
    ),
    Protocol.reference.length ? `Reference: ${Protocol.reference.join(', ')}` : '',
  ];
  return clipped(`${sentences.filter(Boolean).join('. ')}.`, 1024);
}

/** The whole record as JSON, in a private element: no standard one has room for every protocol. */
export const recordElements = (record: MapRecord) => ({
  '00090010': { vr: 'LO', Value: ['VOXKIN'] },
  '00091001': { vr: 'UT', Value: [JSON.stringify(record)] },
});

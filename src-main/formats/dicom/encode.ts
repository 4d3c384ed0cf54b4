import { createHash, randomUUID } from 'node:crypto';
import dcmjs from 'dcmjs';
import { IMPLEMENTATION, SYNTAX } from './uids';

const { DicomDict, DicomMetaDictionary } = dcmjs.data;

/** Attributes by the standard's keywords. A sequence is an array of data sets, and bulk data an ArrayBuffer. */
export type Dataset = Record<string, unknown>;
export type Instance = Dataset & { SOPClassUID: string; SOPInstanceUID: string };

// PS3.5 B.2: any 128-bit identifier makes a UID under the root 2.25.
const uidOfHex = (hex: string) => `2.25.${BigInt(`0x${hex}`)}`;
export const newUid = () => uidOfHex(randomUUID().replaceAll('-', ''));
/** The same UID whenever the same things are described. */
export const stableUid = (...parts: unknown[]) =>
  uidOfHex(createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32));

/** A DS value, which may have 16 characters at most. */
export const decimal = (value: number) => String(Number(value.toPrecision(Math.abs(value) < 1e-3 ? 8 : 10)));

function fileOf(sopClassUid: string, sopInstanceUid: string, syntax: string) {
  return new DicomDict(
    DicomMetaDictionary.denaturalizeDataset({
      FileMetaInformationVersion: new Uint8Array([0, 1]).buffer,
      MediaStorageSOPClassUID: sopClassUid,
      MediaStorageSOPInstanceUID: sopInstanceUid,
      TransferSyntaxUID: syntax,
      ImplementationClassUID: IMPLEMENTATION.uid,
      ImplementationVersionName: IMPLEMENTATION.name,
    }),
  );
}

/** The preamble and meta information that make a file of a data set's bytes. */
export function encodeFileStart(sopClassUid: string, sopInstanceUid: string, syntax: string): Buffer {
  const bytes = Buffer.from(fileOf(sopClassUid, sopInstanceUid, syntax).write());
  // Cut at the group's length, since even an empty data set has bytes once it is deflated.
  return bytes.subarray(0, 144 + bytes.readUInt32LE(140));
}

/** A whole file. `extra` holds elements that have no keyword, by tag, as `{ vr, Value }`. */
export function encodeFile(
  instance: Instance,
  syntax: string = SYNTAX.explicit,
  extra: Dataset = {},
): Buffer {
  const file = fileOf(instance.SOPClassUID, instance.SOPInstanceUID, syntax);
  file.dict = { ...DicomMetaDictionary.denaturalizeDataset(instance), ...extra };
  // dcmjs counts bytes where the limits are in characters, and would refuse a long name in UTF-8.
  return Buffer.from(file.write({ allowInvalidVRLength: true }));
}

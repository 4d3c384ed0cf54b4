import type { Identity } from '#shared/contract/dicom';
import { InputError } from '#shared/contract/problem';
import type { DicomOrigin, Patient, SeriesHeader } from '#shared/contract/study';
import type { Grid } from '#shared/imaging/grid';
import { version } from '../../../../package.json';
import { wallClock } from '../../wall-clock';
import { newUid, stableUid, type Dataset } from '../encode';

/** The patient, study and series that an exported object is derived from. */
export interface Subject {
  patient: Patient;
  origin: DicomOrigin;
  grid: Grid;
}

export const code = (CodeValue: string, CodingSchemeDesignator: string, CodeMeaning: string) => [
  { CodeValue, CodingSchemeDesignator, CodeMeaning },
];

/** One DICOM text value of at most `most` bytes, which is how some archives count. */
export function clipped(text: string, most: number): string {
  const plain = text.replaceAll('\\', '/').replace(/\p{Cc}/gu, ' ');
  return plain.slice(0, new TextEncoder().encodeInto(plain, new Uint8Array(most)).read).trim();
}

const withoutSeparators = (dateOrTime: string) => dateOrTime.replace(/[-:]|(?<=^\d{4}|^\d{4}\.\d\d)\./g, '');

/** A DICOM source names its own patient and study; for any other, the user does. */
export function subjectOf(header: SeriesHeader, identity: Identity | null): Subject {
  const { grid, dicom, patient, acquisition } = header;
  if (dicom?.studyInstanceUid && patient) {
    if (identity) throw new InputError('A DICOM source names its own patient, whom an export keeps.');
    const frameOfReferenceUid = dicom.frameOfReferenceUid || stableUid(dicom.seriesInstanceUid);
    return { patient, origin: { ...dicom, frameOfReferenceUid }, grid };
  }
  if (!identity) throw new InputError(`A ${header.format} source needs the patient's name and ID for DICOM.`);
  // Every export of one scan lands in one study, and in one frame of reference.
  const scan = [identity.id, identity.name, identity.studyDate, header.name, grid, acquisition.timeZero];
  const origin = {
    studyInstanceUid: identity.studyInstanceUid || stableUid('study', scan),
    seriesInstanceUid: '',
    frameOfReferenceUid: stableUid('frame of reference', scan),
    studyId: '1',
    studyDate: identity.studyDate || (acquisition.timeZero?.date ?? ''),
    studyTime: acquisition.timeZero?.time ?? '',
    studyDescription: '',
    seriesDescription: '',
    accessionNumber: identity.accessionNumber,
    referringPhysicianName: '',
    instances: [],
  };
  return { patient: identity, origin, grid };
}

/** What every instance of a new series in the subject's study has. */
export function seriesAttributes({ patient, origin }: Subject, number: number, description: string): Dataset {
  const now = wallClock(Math.floor(Date.now() / 1000) - 60 * new Date().getTimezoneOffset());
  const [date, time] = [now.date, now.time].map(withoutSeparators);
  return {
    SpecificCharacterSet: 'ISO_IR 192',
    PatientName: patient.name,
    PatientID: patient.id,
    ...(origin.issuerOfPatientId && { IssuerOfPatientID: origin.issuerOfPatientId }),
    PatientBirthDate: withoutSeparators(patient.birthDate),
    PatientSex: ['M', 'F', 'O'].includes(patient.sex) ? patient.sex : '',
    StudyInstanceUID: origin.studyInstanceUid,
    StudyID: origin.studyId,
    StudyDate: withoutSeparators(origin.studyDate),
    StudyTime: withoutSeparators(origin.studyTime),
    ...(origin.studyDescription && { StudyDescription: origin.studyDescription }),
    AccessionNumber: origin.accessionNumber,
    ReferringPhysicianName: origin.referringPhysicianName,
    FrameOfReferenceUID: origin.frameOfReferenceUid,
    PositionReferenceIndicator: '',
    SeriesInstanceUID: newUid(),
    SeriesNumber: number,
    SeriesDescription: clipped(description, 64),
    SeriesDate: date,
    SeriesTime: time,
    ContentDate: date,
    ContentTime: time,
    BodyPartExamined: 'BRAIN',
    Manufacturer: 'Voxkin',
    ManufacturerModelName: 'Voxkin',
    DeviceSerialNumber: '0',
    SoftwareVersions: version,
    SamplesPerPixel: 1,
    PhotometricInterpretation: 'MONOCHROME2',
    LossyImageCompression: '00',
  };
}

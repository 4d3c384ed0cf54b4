import type { Identity } from '#shared/contract/dicom';
import { InputError } from '#shared/contract/problem';
import type { DicomOrigin, Patient, SeriesHeader } from '#shared/contract/scan';
import type { Grid } from '#shared/imaging/grid';
import { version } from '../../../../package.json';
import { wallClock } from '../../wall-clock';
import { newUid, stableUid, type Dataset } from '../encode';

/** How an archive lists a series. */
export interface SeriesLabel {
  number: number;
  description: string;
}

/** The patient, study and series that an exported object is derived from. */
export interface Subject {
  patient: Patient;
  origin: DicomOrigin;
  grid: Grid;
  /** Set by `pseudonymousSubject`. */
  isDeidentified?: boolean;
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

/** When the export is made. That is close to the day of the scan, so a de-identified one has a dummy. */
function momentOf({ isDeidentified }: Subject, moment: Date): { date: string; time: string } {
  if (isDeidentified) return { date: '19000101', time: '000000' };
  const now = wallClock(Math.floor(moment.getTime() / 1000) - 60 * moment.getTimezoneOffset());
  return { date: withoutSeparators(now.date), time: withoutSeparators(now.time) };
}

/** PS3.15 E.1.1 and E.3.6. */
const DEIDENTIFICATION = {
  PatientIdentityRemoved: 'YES',
  DeidentificationMethodCodeSequence: [
    ...code('113100', 'DCM', 'Basic Application Confidentiality Profile'),
    ...code('113105', 'DCM', 'Clean Descriptors Option'),
  ],
  LongitudinalTemporalInformationModified: 'REMOVED',
};

/** What every instance of a new series in the subject's study has, be it an image or a document. */
export function compositeAttributes(
  subject: Subject,
  { number, description }: SeriesLabel,
  madeAt = new Date(),
) {
  const { patient, origin } = subject;
  const { date, time } = momentOf(subject, madeAt);
  return {
    ...(subject.isDeidentified && DEIDENTIFICATION),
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
    SeriesInstanceUID: newUid(),
    SeriesNumber: number,
    SeriesDescription: clipped(description, 64),
    SeriesDate: date,
    SeriesTime: time,
    ContentDate: date,
    ContentTime: time,
    Manufacturer: 'Voxkin',
    ManufacturerModelName: 'Voxkin',
    DeviceSerialNumber: '0',
    SoftwareVersions: version,
  };
}

/** What every image of a new series has. */
export function seriesAttributes(subject: Subject, label: SeriesLabel): Dataset {
  return {
    ...compositeAttributes(subject, label),
    ...(subject.isDeidentified && { BurnedInAnnotation: 'NO' }),
    FrameOfReferenceUID: subject.origin.frameOfReferenceUid,
    PositionReferenceIndicator: '',
    BodyPartExamined: 'BRAIN',
    SamplesPerPixel: 1,
    PhotometricInterpretation: 'MONOCHROME2',
    LossyImageCompression: '00',
  };
}

// The Basic Application Level Confidentiality Profile of PS3.15 annex E, with its Clean Descriptors Option.
// Voxkin writes every attribute itself, so nothing is searched for and removed: the export is built from a
// subject, a record and regions that hold nothing of the patient's, and no text that anyone typed.
import { STATUS_MEASURE } from '#shared/contract/ipc/records';
import { InputError } from '#shared/contract/problem';
import type { Patient, SeriesHeader } from '#shared/contract/scan';
import type { Volume } from '#shared/imaging/grid';
import { resample } from '#shared/imaging/resample';
import { methodById } from '#shared/kinetics/methods/registry';
import type { Checksum } from '../../files/checksum';
import { stableUid } from '../encode';
import type { Subject } from './composite';
import type { MapRecord } from './map-record';
import { imageDigests } from './provenance';

/** Shorter parts of a name or an ID turn up in any code by chance. */
const SHORTEST_IDENTIFIER = 3;
const GENERATED_DIGITS = 10;

function revealsPatient(pseudonym: string, { name, id, birthDate }: Patient): boolean {
  const identifiers = [...name.split(/[\^=, ]/), id, birthDate];
  return identifiers
    .filter((text) => text.length >= SHORTEST_IDENTIFIER || text === pseudonym)
    .some((text) => pseudonym.toLowerCase().includes(text.toLowerCase()));
}

export function refuseRevealingPseudonym(pseudonym: string, patient: Patient | null): void {
  if (!pseudonym || !patient || !revealsPatient(pseudonym, patient)) return;
  throw new InputError("The pseudonym holds the patient's name, ID or date of birth. Choose another.", {
    code: 'pseudonym-reveals-patient',
  });
}

/**
 * The scan under a pseudonym, which is made up where it is empty. All exports of one scan under one
 * pseudonym share a study and a frame of reference.
 */
export function pseudonymousSubject(
  { grid, dicom, patient }: SeriesHeader,
  checksums: readonly Checksum[],
  chosenPseudonym: string,
): Subject {
  refuseRevealingPseudonym(chosenPseudonym, patient);
  // UIDs often hold a date and a serial number, and could be guessed from a plain hash. The key is known
  // only to those who have the scan's own files.
  const key = imageDigests(checksums);
  const pseudonym = chosenPseudonym || `VX${stableUid(key).slice(-GENERATED_DIGITS)}`;
  const replacement = (original: string) => stableUid(key, pseudonym, original);
  return {
    grid,
    isDeidentified: true,
    patient: { name: pseudonym, id: pseudonym, birthDate: '', sex: '' },
    origin: {
      studyInstanceUid: replacement('study'),
      seriesInstanceUid: replacement('series'),
      frameOfReferenceUid: replacement('frame of reference'),
      studyId: '',
      studyDate: '',
      studyTime: '',
      studyDescription: '',
      seriesDescription: '',
      accessionNumber: '',
      referringPhysicianName: '',
      instances: (dicom?.instances ?? []).map(({ sopClassUid, sopInstanceUid }) => ({
        sopClassUid,
        sopInstanceUid: replacement(sopInstanceUid),
      })),
    },
  };
}

/** The method and its numbers, in Voxkin's own words. Regions and files may be named after the patient. */
export function cleanRecord(record: MapRecord): MapRecord {
  const method = methodById(record.Model);
  const known = [...method.measures('reference'), ...method.measures('plasma'), STATUS_MEASURE];
  return {
    Model: record.Model,
    ModelTitle: method.title,
    Measure: record.Measure,
    MeasureTitle: known.find(({ id }) => id === record.Measure)?.title ?? record.Measure,
    Units: record.Units,
    Protocol: { reference: [] },
    Choices: record.Choices.filter(({ value }) => typeof value === 'number'),
    Denoised: record.Denoised,
    PartialVolumeCorrection: ['GTM', 'RBV'].find((known) => known === record.PartialVolumeCorrection),
    SoftwareVersion: record.SoftwareVersion,
  };
}

/** Anatomy only where the map has estimates: the face, and any text in the corners, are left out. */
export function beneathMapOnly(anatomy: Volume, map: Volume, black: number): Volume {
  const estimates = resample(map, anatomy.grid, { interpolation: 'labels', outside: NaN }).values;
  const values = anatomy.values.map((value, at) => (Number.isNaN(estimates[at]) ? black : value));
  return { grid: anatomy.grid, values };
}

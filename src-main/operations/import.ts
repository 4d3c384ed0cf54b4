import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { storeVoxels } from '#main/analysis/scan/scan';
import { checksumsOf } from '#main/formats/files/checksum';
import { scanDicom } from '#main/formats/dicom/scan';
import { problemOf } from '#main/formats/files/error-message';
import { loadAtlas } from '#main/formats/atlas-files';
import { writePhantom } from '#main/formats/phantom-files';
import { FORMATS, openSeries } from '#main/formats/registry';
import type { JobOptions } from '#shared/contract/job';
import type { ImportedVoxels } from '#main/library/series';
import type { Candidate } from '#shared/contract/ipc/import';
import { InputError, refuseErrors } from '#shared/contract/problem';
import type { SeriesHeader } from '#shared/contract/scan';
import { Phantom } from '#shared/simulation/phantom/phantom';
import { namedOwner, ownerByName } from './file-owner';
import { openLocation, type Location } from './open-scan';
import { thumbnailOf } from './thumbnail';

export type Found = Omit<Candidate, 'id'> & { location: Location };

/** What was shown to the user, and is then stored. */
export type Inspected = Omit<ImportedVoxels, 'thumbnail'>;

/** NIfTI names no modality, but a sidecar or a BIDS name may give a PET away. */
const looksLikePet = (path: string, { acquisition }: SeriesHeader) =>
  !!(acquisition.tracer ?? acquisition.nuclide ?? acquisition.durationSec.length) ||
  /(^|[_-])pet\./i.test(basename(path));

/** Null for a file that is no image. */
async function describeFile(path: string): Promise<Found | null> {
  const listed = {
    location: { path },
    description: basename(path),
    studyDate: '',
    modality: null,
    patient: null,
    owner: ownerByName(path),
  };
  try {
    const claims = await Promise.all(FORMATS.map((format) => format.claims(path)));
    if (!claims.includes(true)) return null;
    const { header } = await openSeries(path);
    const { grid, frameCount, problems, patient } = header;
    const modality = header.modality ?? (looksLikePet(path, header) ? 'PT' : null);
    const owner = patient ? namedOwner(patient) : listed.owner;
    return { ...listed, size: grid.size, frameCount, problems, modality, patient, owner };
  } catch (error) {
    const problems = [{ ...problemOf(error), code: 'unreadable' }];
    return { ...listed, size: [0, 0, 0], frameCount: 0, problems };
  }
}

/** An archive rewrites the files that it stores, so a DICOM series is known by its UID and not by its bytes. */
function fingerprintOf({ dicom, grid, frameCount }: SeriesHeader, checksums: Inspected['checksums']): string {
  const identity = dicom?.seriesInstanceUid
    ? [dicom.seriesInstanceUid, grid.size, frameCount]
    : checksums.map(({ SHA256 }) => SHA256);
  return createHash('sha256').update(JSON.stringify(identity)).digest('hex');
}

/** Differs once any of the files has been written to or replaced. */
async function stateOf(files: readonly string[]) {
  const statuses = await Promise.all(files.map((file) => stat(file)));
  return statuses.map(({ ino, size, mtimeMs }) => ({ ino, size, mtimeMs }));
}

/** Every image series under the paths, for the user to choose from. */
export async function findSeries({ paths }: { paths: string[] }, job: JobOptions) {
  const { series, unreadable, otherFiles } = await scanDicom(paths, job);
  const found: Found[] = series.map(
    ({ files, description, number, modality, patient, studyDate, size, frameCount, problems }) => ({
      location: { dicomFiles: files },
      description: description || `Series ${number}`,
      modality,
      patient,
      owner: namedOwner(patient),
      studyDate,
      size,
      frameCount,
      problems,
    }),
  );
  for (const path of otherFiles) {
    job.signal?.throwIfAborted();
    const other = await describeFile(path);
    if (other) found.push(other);
  }
  return { found, unreadableCount: unreadable.length };
}

/** A scan's header and checksums, for review. */
export async function inspectSeries(
  { location }: { location: Location },
  job: JobOptions,
): Promise<Inspected> {
  const { header, files } = await openLocation(location, job);
  const checksums = await checksumsOf(files, job.signal);
  return { header, checksums, fingerprint: fingerprintOf(header, checksums) };
}

/** Copies a reviewed scan's voxels into `voxelFile`. Files that have changed since are refused. */
export async function storeSeries(
  input: { location: Location; inspected: Inspected; voxelFile: string },
  job: JobOptions,
): Promise<ImportedVoxels> {
  const { location, inspected, voxelFile } = input;
  const source = await openLocation(location, job);
  const { header } = source;
  refuseErrors(header.problems);
  const changed = new InputError(`${header.name} has changed since it was reviewed. Import it again.`);
  if (JSON.stringify(header) !== JSON.stringify(inspected.header)) throw changed;

  // The checksums show that the files are those reviewed, and their state that they stayed so while being read.
  const before = await stateOf(source.files);
  const checksums = checksumsOf(source.files, job.signal);
  checksums.catch(() => {});
  await storeVoxels(source, voxelFile, job);
  if (!isDeepStrictEqual(await checksums, inspected.checksums)) throw changed;
  if (!isDeepStrictEqual(await stateOf(source.files), before)) throw changed;
  return { ...inspected, thumbnail: await thumbnailOf({ header, voxelFile }) };
}

export const writeDemo = async ({ folder }: { folder: string }, job: JobOptions) =>
  writePhantom(folder, new Phantom({}, await loadAtlas()), { ...job, gzip: false });

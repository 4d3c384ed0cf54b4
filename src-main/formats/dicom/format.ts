import { stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { SeriesListing } from '#shared/contract/dicom';
import { InputError } from '#shared/contract/problem';
import type { OpenOptions, SeriesFormat, SeriesSource } from '../source';
import { isZip } from '../files/zip';
import { damaged, readDicomFile } from './part10';
import { findSeries, type FoundSeries } from './scan';

function lineOf({ number, uid, modality, description, size, frameCount, patient }: SeriesListing): string {
  const extent = [...size, frameCount].join(' × ');
  return `\n  ${number || '-'}  ${modality} "${description}", ${extent}, patient ${patient.id}, UID ${uid}`;
}

function choose(
  where: string,
  found: FoundSeries[],
  { series: wanted, isAnatomy }: OpenOptions,
): FoundSeries {
  const refuse = (reason: string, details = {}) =>
    new InputError(`${where} ${reason}:${found.map(({ listing }) => lineOf(listing)).join('')}`, details);
  const matching = wanted === undefined ? found : found.filter(({ aliases }) => aliases.includes(wanted));
  if (!matching.length) throw refuse(`has no series ${wanted}. It holds`);
  // A localiser is saved in the series of the volume that it belongs to.
  const volumes = matching.filter(({ listing }) => listing.size[2] > 1);
  const uids = new Set(matching.map(({ listing }) => `${listing.patient.id}|${listing.uid}`));
  if (uids.size === 1 && volumes.length === 1 && volumes[0].listing.modality !== 'PT') return volumes[0];
  if (matching.length === 1) return matching[0];
  // One patient's only dynamic PET, or else their only PET, is what is meant; anything else would be a guess.
  const pets = isAnatomy ? [] : matching.filter(({ listing }) => listing.modality === 'PT');
  const dynamic = pets.filter(({ listing }) => listing.frameCount > 1);
  const likely = dynamic.length ? dynamic : pets;
  const isOnePatient = new Set(matching.map(({ listing }) => listing.patient.id)).size === 1;
  const isAllRead = matching.every(({ listing, source }) => source || listing.modality !== 'PT');
  if (isOnePatient && isAllRead && likely.length === 1) return likely[0];
  throw refuse('holds several series', { code: 'several-series', remedy: { id: 'choose-series' } });
}

async function open(paths: readonly string[], where: string, options: OpenOptions): Promise<SeriesSource> {
  const { found, unreadable, otherFiles } = await findSeries(paths, options);
  if (!found.length) {
    if (unreadable.length) throw damaged(unreadable[0]);
    const remedy = otherFiles.some(isZip) ? ' To read a zip file in it, give that file itself.' : '';
    throw new InputError(`${where} holds no DICOM images.${remedy}`);
  }
  const { source, listing } = choose(where, found, options);
  if (!source) throw new InputError(listing.problems[0].message, listing.problems[0]);
  return source;
}

/** Opens the series that `scanDicom` listed with these files. */
export const openDicomFiles = (files: readonly string[], options: OpenOptions = {}) =>
  open(files, dirname(files[0]), options);

export const dicomFormat: SeriesFormat = {
  name: 'DICOM',
  claims: async (path) => (await stat(path)).isDirectory() || isZip(path) || readDicomFile(path) !== null,
  open: (path, options = {}) => open([path], path, options),
};

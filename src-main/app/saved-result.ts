// What the library holds of a result, in the form that the workers write it out from.
import { isDeepStrictEqual } from 'node:util';
import type { Reading } from '#main/analysis/outputs/report/analysis';
import { outputName, withoutDicomNames } from '#main/formats/series-name';
import type { Library } from '#main/library/library';
import { underPresentNames } from '#main/operations/present-names';
import { outdatedNote } from '#shared/contract/ipc/outdated';
import { InputError } from '#shared/contract/problem';
import { registeredAnatomies } from './scan-inputs';

/** Null for a result that is up to date. */
export function outdatedNoteOf(library: Library, analysisId: string): string | null {
  const analysis = library.analyses.summary(analysisId);
  const present = {
    inputsDigest: library.regions.inputsDigest(analysis.seriesId),
    protocol: library.series.protocol(analysis.seriesId),
  };
  return outdatedNote(analysis, present) ?? null;
}

/** The regions whose names a result is shown under. Those of one that is out of date may be other regions altogether. */
export const presentRegionsOf = (library: Library, seriesId: string, note: string | null) =>
  note ? [] : library.regions.list(seriesId);

/** A result's regions as it measured them, under their present names and in their present colours. */
export async function measuredRegions(library: Library, seriesId: string, analysisId: string) {
  const analysis = library.analyses.stored(analysisId);
  if (analysis.seriesId !== seriesId) throw new InputError('That result is of another scan.');
  const present = presentRegionsOf(library, seriesId, outdatedNoteOf(library, analysisId));
  const { regions } = await underPresentNames(analysis, present);
  const listed = library.regions.list(seriesId);
  return regions.map((region) => ({
    ...region,
    colour: listed.find(({ name }) => name === region.name)?.colour,
  }));
}

export function savedResult(library: Library, analysisId: string, reading: Reading = {}) {
  const analysis = library.analyses.stored(analysisId);
  const { seriesId } = analysis;
  const { header, patient, checksums } = library.series.read(seriesId);
  // An image that has been moved since is not the one that the result's score is of.
  const anatomy = registeredAnatomies(library, seriesId).find(({ alignment }) =>
    analysis.plan.registrations?.some((record) => isDeepStrictEqual(record, alignment.record)),
  );
  const note = outdatedNoteOf(library, analysisId);
  // The library's patient is the one that the user typed, where the files name nobody.
  return {
    analysis,
    anatomy: anatomy ?? null,
    checksums: withoutDicomNames(header, checksums),
    series: { ...library.series.stored(seriesId), header: { ...header, patient, name: outputName(header) } },
    reading: { outdatedNote: note, ...reading },
    presentRegions: presentRegionsOf(library, seriesId, note),
  };
}

import type { Library } from '#main/library/library';
import type { SigningOrder } from '#shared/contract/ipc/reports';
import { InputError } from '#shared/contract/problem';
import type { SignedContent, SignedReport } from '#shared/contract/reading';
import type { Signing } from '#main/operations/sign-report';
import { outdatedNoteOf, savedResult } from './saved-result';

/** The long steps, which the main process hands to others. */
export interface SigningWork {
  signal: AbortSignal;
  render(saved: ReturnType<typeof savedResult>): Promise<string>;
  print(html: string): Promise<Uint8Array>;
  write(signing: Signing): Promise<SignedContent>;
}

/** A signature covers what the reader saw, and nothing that has happened since. */
function refuseChanged(library: Library, seriesId: string, order: SigningOrder): void {
  const outdatedNote = outdatedNoteOf(library, order.analysisId);
  if (outdatedNote && outdatedNote !== order.outdatedNote)
    throw new InputError(`${outdatedNote} Nothing was signed. Fit again, or accept that when you sign.`);
  const standing = library.reports.signed(seriesId).at(0);
  if (standing?.id !== order.supersedes?.reportId)
    throw new InputError(
      'This scan has been signed in the meantime. Read that version before you sign another.',
    );
  const keyImageIds = library.reports.keyImages(order.analysisId).map(({ id }) => id);
  if (keyImageIds.join() !== order.keyImageIds.join())
    throw new InputError('The key images have changed. Nothing was signed. Look at them, and sign again.');
}

export async function signOff(
  library: Library,
  given: SigningOrder,
  work: SigningWork,
): Promise<SignedReport> {
  const { analysisId, identity, shown, impression, reader, organisation } = given;
  const { seriesId } = library.analyses.summary(analysisId);
  refuseChanged(library, seriesId, given);
  const order = { ...given, outdatedNote: outdatedNoteOf(library, analysisId) };
  const previous = library.reports.signed(seriesId).at(0);
  const signature = {
    reader,
    organisation,
    signedAt: new Date().toISOString(),
    version: (previous?.version ?? 0) + 1,
    reason: order.supersedes?.reason ?? '',
  };
  const keyImages = library.reports.keyImages(analysisId);
  const reading = { identity, shown, impression, keyImages, signature, supersedes: previous };
  const saved = savedResult(library, analysisId, reading);

  async function write(folder: string): Promise<SignedContent> {
    const html = await work.render(saved);
    const pdf = await work.print(html);
    const nextNumber = () => library.departures.nextSeriesNumber(seriesId, identity?.studyInstanceUid);
    return work.write({
      // The scan's own header, as for its maps, so that all land in one study.
      series: library.series.stored(seriesId),
      analysis: saved.analysis,
      checksums: saved.checksums,
      presentRegions: saved.presentRegions,
      order,
      signature,
      previous: previous ?? null,
      seriesNumbers: { pdf: nextNumber(), values: nextNumber() },
      html,
      pdf,
      folder,
    });
  }
  const report = await library.reports.add(analysisId, write, () => {
    work.signal.throwIfAborted();
    refuseChanged(library, seriesId, order);
  });
  if (identity) library.sends.saveIdentity(seriesId, identity);
  return report;
}

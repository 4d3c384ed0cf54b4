import { readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { RemoteSeries } from '#shared/contract/pacs';
import { counted } from '#shared/text/format';
import { writeTogether, type WriteOptions } from '#main/formats/files/atomic-file';
import type { JobOptions } from '#shared/contract/job';
import type { Archive, Match, Take } from './archive';
import { ArchiveError } from './connection';
import { archiveOf, type Peer } from './peer';
import { ANSWERS } from './status';
import { isReadableClass, wholeInstance } from './whole-instance';

type Wanted = Pick<RemoteSeries, 'uid' | 'instanceCount'>;

export interface Retrieval {
  studyUid: string;
  series: Wanted[];
  folder: string;
}

const MOST_INSTANCES = 200_000;
/** For the progress bar, where the archive does not say how many there are. */
const USUAL_INSTANCES = 500;

/** What has come for one series. Only whole instances of that series are kept, each of them once. */
class Arrivals {
  readonly uids = new Set<string>();
  duplicateCount = 0;
  foreignCount = 0;
  damagedCount = 0;

  constructor(
    private readonly studyUid: string,
    private readonly seriesUid: string,
    private readonly keep: (file: Buffer, number: number) => Promise<void>,
  ) {}

  take: Take = async (file) => {
    const instance = wholeInstance(file);
    if (!instance) {
      this.damagedCount++;
      return ANSWERS.damaged;
    }
    if (
      instance.code('StudyInstanceUID') !== this.studyUid ||
      instance.code('SeriesInstanceUID') !== this.seriesUid
    ) {
      this.foreignCount++;
      return ANSWERS.notAskedFor;
    }
    const uid = instance.code('SOPInstanceUID');
    if (this.uids.has(uid)) this.duplicateCount++;
    else {
      this.uids.add(uid);
      await this.keep(file, this.uids.size);
    }
    return ANSWERS.success;
  };

  /** Sentences on what came in place of the series' own images. */
  faults(): string[] {
    const counts = {
      'came damaged or cut short': this.damagedCount,
      'came twice': this.duplicateCount,
      'belonged to another study or series': this.foreignCount,
    };
    return Object.entries(counts).flatMap(([what, count]) =>
      count ? `${counted(count, 'object')} ${what}` : [],
    );
  }
}

/** The archive's own list of a series. It is not whole where the archive gives none, or only a part. */
async function listInstances(archive: Archive, studyUid: string, seriesUid: string) {
  const keys = {
    StudyInstanceUID: studyUid,
    SeriesInstanceUID: seriesUid,
    SOPInstanceUID: '',
    SOPClassUID: '',
  };
  try {
    const { matches, truncated } = await archive.find('IMAGE', keys, MOST_INSTANCES);
    const listed = matches.filter((match) => match('SOPInstanceUID'));
    return { listed, isWhole: !truncated && listed.length > 0 && listed.length === matches.length };
  } catch (error) {
    if (error instanceof ArchiveError) return { listed: [], isWhole: false };
    throw error;
  }
}

/**
 * Completes a series where that can be done, and counts what is still absent:
 * `lost` may be images, and `unreadable` surely are not. Without a count or a whole list, more may be absent.
 */
async function complete(
  archive: Archive,
  studyUid: string,
  { uid, instanceCount }: Wanted,
  arrivals: Arrivals,
  failedCount: number,
): Promise<{ lost: number; unreadable: number; isCertain: boolean }> {
  // The archive counts what Voxkin refused among its failures.
  const undelivered = Math.max(0, failedCount - arrivals.foreignCount);
  const shortfall = Math.max(undelivered, arrivals.damagedCount, (instanceCount ?? 0) - arrivals.uids.size);
  if (instanceCount && !shortfall) return { lost: 0, unreadable: 0, isCertain: true };

  const { listed, isWhole } = await listInstances(archive, studyUid, uid);
  const isCertain = isWhole || !!instanceCount;
  const standIns = isCertain ? 0 : arrivals.duplicateCount + arrivals.foreignCount;
  const isUnreadable = (match: Match) =>
    match('SOPClassUID') !== '' && !isReadableClass(match('SOPClassUID'));
  const absent = () => listed.filter((match) => !arrivals.uids.has(match('SOPInstanceUID')));
  const unreadable = absent().filter(isUnreadable).length;
  // Orthanc, for one, gives up on a series at the first object that it cannot send.
  const heldUp = unreadable ? absent().filter((match) => !isUnreadable(match)) : [];
  const countBefore = arrivals.uids.size;
  const heldUpUids = heldUp.map((match) => match('SOPInstanceUID'));
  if (heldUpUids.length) await archive.retrieveInstances?.(studyUid, uid, heldUpUids, arrivals.take);
  const stillShort = shortfall - (arrivals.uids.size - countBefore);
  const lost = Math.max(stillShort - unreadable, absent().length - unreadable, standIns);
  return { lost, unreadable, isCertain };
}

/** The archive's text never makes a path. */
const stemOf = (seriesUid: string) => seriesUid.replace(/[^\d.]|^\./g, '_');

/** An earlier retrieval of the same series, which may have had more files. */
async function earlierFiles({ folder, series }: Retrieval): Promise<string[]> {
  const stems = series.map(({ uid }) => stemOf(uid));
  const names = await readdir(folder);
  return names
    .filter((name) => stems.includes(/^(.+)-\d{5,}\.dcm$/.exec(name)?.[1] ?? ''))
    .map((name) => join(folder, name));
}

/** Writes every image of the series, or nothing. `notes` are sentences on what was left out. */
export function retrieve(peer: Peer, retrieval: Retrieval, job: JobOptions & WriteOptions = {}) {
  const { studyUid, series, folder } = retrieval;
  const archive = archiveOf(peer, job);
  const expected = series.reduce((count, { instanceCount }) => count + (instanceCount ?? 0), 0);
  return writeTogether({ ...job, superseded: () => earlierFiles(retrieval) }, async (stage) => {
    let fileCount = 0;
    const notes: string[] = [];
    for (const wanted of series) {
      const arrivals = new Arrivals(studyUid, wanted.uid, async (file, number) => {
        const name = `${stemOf(wanted.uid)}-${String(number).padStart(5, '0')}.dcm`;
        await writeFile(await stage(join(folder, name)), file, { mode: 0o600 });
        fileCount++;
        job.onProgress?.('Retrieving', Math.min(1, fileCount / (expected || fileCount + USUAL_INSTANCES)));
      });
      const { failedCount, reason } = await archive.retrieve(studyUid, wanted.uid, arrivals.take);
      const { lost, unreadable, isCertain } = await complete(
        archive,
        studyUid,
        wanted,
        arrivals,
        failedCount,
      );
      const count = arrivals.uids.size;
      if (lost || !(count + unreadable)) {
        const what = count ? `only ${count} of the ${count + lost} images` : 'no images';
        const sentences = [`sent ${what} of a series`, ...arrivals.faults(), reason, 'Nothing was kept'];
        throw new ArchiveError(peer.destination, sentences.filter(Boolean).join('. '));
      }
      if (!isCertain)
        notes.push(
          `The archive gave no count and no whole list of a series, so it may hold more than the ${counted(count, 'image')} that came`,
        );
      if (unreadable)
        notes.push(
          `The archive did not send ${counted(unreadable, 'object')} of a kind that Voxkin does not read`,
        );
      if (arrivals.foreignCount)
        notes.push(`Left out ${counted(arrivals.foreignCount, 'object')} of another study or series`);
    }
    if (!fileCount)
      throw new ArchiveError(peer.destination, 'sent nothing: the series holds no images that Voxkin reads');
    return { fileCount, notes };
  });
}

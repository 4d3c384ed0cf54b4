import { basename } from 'node:path';
import { InputError, type Problem } from '#shared/contract/problem';
import { listed } from '#shared/text/format';
import type { Grid } from '#shared/imaging/grid';
import { checkExtent } from '../limits';
import { onNearestDay } from './clock';
import type { Stack } from './collect';
import { layOut } from './geometry';
import { damaged } from './part10';
import { pixelFault, PixelReader } from './pixels';
import type { Slice } from './slices';

/** A stack in the order of space and time. */
export interface OrderedStack {
  attributes: Stack['attributes'];
  grid: Grid;
  /** Time frames, each ascending along the normal. They have holes only where `problems` has an error. */
  frames: Slice[][];
  problems: Problem[];
}

const SAME_TIME_SEC = 0.01;
const BETWEEN_FRAMES_SEC = 2;

export const titleOf = ({ attributes }: Pick<Stack, 'attributes'>) =>
  ['Series', attributes.code('SeriesNumber'), attributes.text('SeriesDescription').replace(/.+/s, '"$&"')]
    .filter(Boolean)
    .join(' ');

const difference = (a: number | null, b: number | null) =>
  a === null || b === null || Math.abs(a - b) < SAME_TIME_SEC ? 0 : a - b;
const byTime = (a: Slice, b: Slice) =>
  difference(a.acquiredSec, b.acquiredSec) || difference(a.referenceSec, b.referenceSec);

export const earliest = (slices: readonly Slice[]) => slices.reduce((a, b) => (byTime(b, a) < 0 ? b : a));

// Some scanners keep the first frame's date after midnight, and some files have no date at all.
function repairDates(slices: readonly Slice[]): void {
  const first = slices.reduce((a, b) =>
    (difference(b.referenceSec, a.referenceSec) || byTime(b, a)) < 0 ? b : a,
  );
  const anchorSec = first.acquiredSec;
  if (anchorSec === null) return;
  for (const slice of slices) {
    if (slice.acquiredSec === null) continue;
    const elapsedSec = difference(slice.referenceSec, first.referenceSec);
    slice.acquiredSec = onNearestDay(slice.acquiredSec, anchorSec + elapsedSec);
  }
}

async function isCopy(a: Slice, b: Slice): Promise<boolean> {
  if (a.slope !== b.slope || a.intercept !== b.intercept || a.durationSec !== b.durationSec) return false;
  const [ours, theirs] = await Promise.all([a, b].map((s) => new PixelReader().read(s.store, s.indexInFile)));
  for (let at = 0; at < ours.length; at++) if (!Object.is(ours[at], theirs[at])) return false;
  return true;
}

async function withoutCopies(title: string, images: Slice[]): Promise<Slice[]> {
  const kept: Slice[] = [];
  for (const image of images.toSorted(byTime)) {
    const previous = kept.at(-1);
    if (!previous || byTime(previous, image)) kept.push(image);
    else if (!(await isCopy(previous, image))) {
      const one = basename(previous.store.path);
      const other = basename(image.store.path);
      throw new InputError(
        `${title} has different images at the same position and time (${one} and ${other}). ` +
          'It may be gated, or two reconstructions may be mixed.',
      );
    }
  }
  return kept;
}

/** Names what is missing between the images that are there. `fullest` has an image of most frames. */
function nameGaps(positions: Slice[][], fullest: Slice[]): string[] {
  const isSameFrame = (a: Slice, b: Slice) =>
    Math.abs(byTime(a, b)) < Math.max(SAME_TIME_SEC, Math.min(a.durationSec ?? 0, b.durationSec ?? 0) / 2);
  return positions.flatMap((images, k) => {
    if (!images.length) return [`slice ${k + 1}`];
    if (images.length === fullest.length) return [];
    return fullest.flatMap((frame, t) =>
      images.some((image) => isSameFrame(image, frame)) ? [] : [`slice ${k + 1} of frame ${t + 1}`],
    );
  });
}

/** Whether whole frames, each given by one of its images, are the first ones of their series with none left out. */
function areFirstFrames(frames: readonly Slice[], sliceCount: number): boolean {
  // An index counts through each frame's slices in turn. A series per frame starts it again in each.
  const numbers = frames.map(({ imageIndex }) => Math.ceil((imageIndex ?? NaN) / sliceCount));
  if (numbers.some((number) => number > 1)) return numbers.every((number, t) => number === t + 1);
  const [first] = frames;
  const startsLate = (first.referenceSec ?? 0) > (first.durationSec ?? 0);
  const lengthOf = ({ durationSec }: Slice) => durationSec ?? 0;
  const follows = (frame: Slice, previous: Slice) => {
    const byClock = difference(frame.acquiredSec, previous.acquiredSec);
    // A reference time may lie anywhere in its frame.
    const longestSec = byClock ? lengthOf(previous) : Math.max(lengthOf(previous), lengthOf(frame));
    return byTime(frame, previous) <= longestSec + BETWEEN_FRAMES_SEC;
  };
  return !startsLate && frames.slice(1).every((frame, t) => follows(frame, frames[t]));
}

/**
 * Compares the images that are there with their own layout and with the counts that the header declares.
 * `firstImages` has an image of each frame.
 */
export function missingImages(
  { attributes }: Pick<Stack, 'attributes'>,
  sliceCount: number,
  firstImages: readonly Slice[],
  present: number,
  gaps: string[] = [],
): Problem[] {
  const frameCount = firstImages.length;
  // In a static scan, NumberOfTimeSlices may count bed positions.
  const isDynamic = attributes.code('SeriesType').startsWith('DYNAMIC');
  const frames = Math.max(frameCount, (isDynamic && attributes.uint16('NumberOfTimeSlices')) || 0);
  const slices = Math.max(sliceCount, attributes.uint16('NumberOfSlices') ?? 0);
  if (present >= frames * slices) return [];
  // NumberOfTimeSlices is the most that the series may have, which a scan that was stopped does not reach.
  if (frameCount > 1 && present === frameCount * slices && areFirstFrames(firstImages, slices)) {
    const message = `${titleOf({ attributes })} has the first ${frameCount} of the ${frames} frames that were planned. If the scan was not stopped early, copy or retrieve the whole series.`;
    return [{ severity: 'warning', code: 'dicom-stopped-early', message }];
  }
  const extent = frames > 1 ? `${frames} frames × ${slices} slices` : `${slices} slices`;
  const message =
    `${titleOf({ attributes })} is incomplete: it has ${present} of ${frames * slices} images (${extent}).` +
    `${gaps.length ? ` Missing: ${listed(gaps, 5)}.` : ''} Copy or retrieve the whole series.`;
  return [{ severity: 'error', code: 'dicom-incomplete', message }];
}

/** Groups images by position and orders each position by time. Frames exist only where positions repeat. */
export async function arrange(stack: Stack): Promise<OrderedStack> {
  const { attributes, slices } = stack;
  const title = titleOf(stack);
  if ((attributes.uint16('SamplesPerPixel') ?? 1) !== 1) {
    throw new InputError(`${title} holds colour pictures, not measurements.`);
  }
  if (attributes.code('Modality') === 'SEG') {
    throw new InputError(`${title} is a segmentation. Import it as regions of a scan.`);
  }
  const { grid, positions: unordered, even } = layOut(title, attributes, slices);
  checkExtent(title, grid, 1);
  for (const { store, slope, intercept, indexInFile, unit } of slices) {
    const fault = pixelFault(store);
    if (fault) throw damaged(store.path, fault);
    if (indexInFile >= store.imageCount) throw damaged(store.path, 'describes more frames than it holds');
    if (!Number.isFinite(slope + intercept)) throw damaged(store.path, 'has no valid rescale slope');
    if (unit !== slices[0].unit) throw new InputError(`${title} mixes images in different units.`);
  }
  if (!even) throw new InputError(`The slices of ${title} are not evenly spaced along one line.`);

  repairDates(slices);
  const positions: Slice[][] = [];
  for (const images of unordered) positions.push(await withoutCopies(title, images));
  const fullest = positions.reduce((a, b) => (b.length > a.length ? b : a));
  checkExtent(title, grid, fullest.length);

  const present = positions.reduce((count, images) => count + images.length, 0);
  const problems = missingImages(stack, positions.length, fullest, present, nameGaps(positions, fullest));
  if (present < slices.length) {
    const message = `${slices.length - present} exact duplicates of images were left out.`;
    problems.push({ severity: 'note', code: 'dicom-duplicates', message });
  }
  const frames = fullest.map((_, t) => positions.flatMap((images) => images[t] ?? []));
  return { attributes, grid, frames, problems };
}

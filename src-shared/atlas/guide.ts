import type { SeriesSummary } from '../contract/ipc/records';

const T1_NAME = /(?<![a-z])t1(?!\d)|mp.?rage|spgr|bravo/i;

/** A CT image or a static PET scan is only shown. */
export const mayGuideAtlas = ({ modality }: { modality: string | null }) =>
  modality !== 'CT' && modality !== 'PT';

/** The image to register unasked: the only MR image, or of several the T1 image with the most slices. */
export function atlasGuideAmong<Image extends Pick<SeriesSummary, 'modality' | 'description' | 'size'>>(
  anatomies: readonly Image[],
): Image | undefined {
  const images = anatomies.filter(mayGuideAtlas);
  if (images.length === 1) return images[0];
  return images
    .filter(({ description }) => T1_NAME.test(description))
    .sort((a, b) => Math.min(...b.size) - Math.min(...a.size))
    .at(0);
}

// The outputs that describe the scan and no method: its motion, its sums, its atlas regions and its anatomy.
import type { AtlasRegions } from '#shared/atlas/regions';
import type { Motion } from '#shared/contract/motion';
import type { Plan } from '#shared/contract/results';
import { asFitted, type Region, type SeriesHeader } from '#shared/contract/scan';
import type { Samples, Volume } from '#shared/imaging/grid';
import { transaxialGrid } from '#shared/imaging/orientation';
import { resample } from '#shared/imaging/resample';
import { isCt } from '#shared/registration/anatomy-image';
import { blockMeans } from '#shared/registration/smoothing';
import type { Warp } from '#shared/registration/warp';
import { workingImage } from '#shared/registration/working-image';
import { formatTable } from '#shared/text/tables';
import { labelImageOf, labelNamesText } from '#main/formats/labels/labels';
import { compressedNifti } from '#main/formats/nifti/write';
import { SAVED_SUM_VOXEL_MM, type ScanSums } from '../prepare/scan-images';
import { WARP_ENDING, warpFileText } from './warp-file';

/** What registration has laid over a scan. */
export interface Placed {
  /** By which a later comparison registers the scan. */
  sums?: ScanSums;
  /** A sum of frames on the scan's grid, for the report's pictures. */
  scanImage?: Volume<Samples>;
  /** Its own voxels, on a grid that lies in the scan's space. */
  anatomy?: Volume<Samples>;
  atlas?: Pick<AtlasRegions, 'labels' | 'regions'>;
  /** From the template to the scan, wherever the atlas was placed. */
  warp?: Warp;
  /** The same, where the maps are to be written in the template's space too. */
  toTemplate?: Warp;
  /** The content of the file from which a refit takes its transforms. */
  transforms?: string;
}

interface LabelImage {
  labels: Volume<Samples>;
  regions: readonly Pick<Region, 'label' | 'name'>[];
}

export const TRANSFORMS_ENDING = 'desc-transforms_xfm.json';

const MOTION_HEADINGS = [
  'frame',
  'trans_x',
  'trans_y',
  'trans_z',
  'rot_x',
  'rot_y',
  'rot_z',
  'displacement',
  'displacement_error',
  'realigned',
];

const motionTable = ({ frameIndices, poses, realigned }: Motion) =>
  formatTable([
    MOTION_HEADINGS,
    ...poses.map(({ parameters, displacementMm, errorMm }, at) => [
      frameIndices[at] + 1,
      ...parameters,
      displacementMm,
      errorMm,
      Number(realigned.includes(frameIndices[at])),
    ]),
  ]);

export const sumName = (part: keyof ScanSums) => `desc-${part}_petref.nii.gz`;

/** Each file's content, by the ending of its name. */
export async function scanFiles(
  header: SeriesHeader,
  { motion }: Plan,
  { sums, anatomy, atlas, warp, transforms }: Placed,
  regions: readonly Region[],
): Promise<Map<string, Buffer>> {
  const { grid, sformCode } = header;
  const files = new Map<string, Buffer>();
  async function addLabels(description: string, image: LabelImage): Promise<void> {
    const labels = resample(image.labels, grid, { interpolation: 'labels' });
    files.set(`desc-${description}_dseg.nii.gz`, await compressedNifti({ ...labels, sformCode }));
    files.set(`desc-${description}_dseg.tsv`, Buffer.from(labelNamesText(image.regions)));
  }
  if (motion) files.set('desc-motion_timeseries.tsv', Buffer.from(motionTable(motion)));
  for (const part of ['early', 'late'] as const) {
    const head = sums?.[part] && workingImage(blockMeans(sums[part], SAVED_SUM_VOXEL_MM));
    if (head) files.set(sumName(part), await compressedNifti({ ...head, sformCode }));
  }
  if (atlas) await addLabels('atlas', atlas);
  const fitted = regions.filter(({ label, fittedVoxels }) => label !== null && fittedVoxels).map(asFitted);
  if (fitted.length) await addLabels('fitted', labelImageOf(fitted, transaxialGrid(grid)));
  if (anatomy) {
    const suffix = isCt(anatomy) ? 'ct' : 'T1w';
    files.set(`space-pet_${suffix}.nii.gz`, await compressedNifti({ ...anatomy, sformCode }));
  }
  if (warp) files.set(WARP_ENDING, Buffer.from(warpFileText(warp)));
  if (transforms) files.set(TRANSFORMS_ENDING, Buffer.from(transforms));
  return files;
}

// A corrected value is only as good as its region's outline, and the atlas's are a millimetre or two off.
// The scan itself shows where: so before the correction, they are fitted to its edges.
import type { Region } from '../../contract/scan';
import { boundsOf, partOfGrid, widened } from '../../imaging/bounds';
import {
  affineFromColumns,
  compose,
  eachAxis,
  spacingMm,
  voxelCount,
  type Grid,
  type Vec3,
  type Volume,
} from '../../imaging/grid';
import { resample } from '../../imaging/resample';
import {
  gather,
  paintSet,
  scatter,
  setsFromLabels,
  unionOfSets,
  volumeOfUnionMl,
} from '../../imaging/voxel-set';
import { meanAndSd } from '../../numerics/statistics';
import type { Checkpoint } from '../../registration/job';
import { fitBorders } from './borders';
import { holdCortexVolume } from './cortex-volume';
import { movesBetween, type Moves } from './moves';
import { Claims, territoryOf, territoryOn } from './territory';
import { CORTEX, headStartMm, isDeep, tissueOf, UNLABELLED, WHITE_MATTER } from './tissues';

/** Finer voxels show no more of an edge and take far longer, so the fit works on coarser ones in their place. */
const VOXEL_MM = { finest: 1.8, inTheirPlace: 2 };
/** Linear interpolation blurs by a variance of a sixth of a voxel squared, which is this width in voxels. */
const INTERPOLATION_WIDTH = 0.96;
/** What lies this near to a structure spills into it. */
const MARGIN_MM = 14;
/** Of cortex, and of white matter. A brain has three times as much of each. */
const LEAST_TISSUE_ML = 150;

export interface OutlinedScan {
  /** Means of frames that share none, on the regions' grid. NaN where a voxel has no value. */
  means: readonly Volume[];
  psfMm: Vec3;
  /** With a T1 image, the outlines of the cortex and the cerebellum are the patient's own, and stay. */
  hasAnatomy: boolean;
}

/** The grid that the fit works on, and the blur of an image that is interpolated to it. */
function workingSpace(fine: Grid, psfMm: Vec3) {
  const spacing = spacingMm(fine);
  const isFine = spacing.map((mm) => mm < VOXEL_MM.finest);
  const steps = eachAxis((axis) => (isFine[axis] ? VOXEL_MM.inTheirPlace / spacing[axis] : 1));
  const toFine = affineFromColumns([steps[0], 0, 0], [0, steps[1], 0], [0, 0, steps[2]], [0, 0, 0]);
  const grid: Grid = {
    size: eachAxis((axis) => Math.floor((fine.size[axis] - 1) / steps[axis]) + 1),
    voxelToRas: compose(fine.voxelToRas, toFine),
  };
  const added = (axis: number) => (isFine[axis] ? INTERPOLATION_WIDTH * spacing[axis] : 0);
  return { grid, psfMm: eachAxis((axis) => Math.hypot(psfMm[axis], added(axis))) };
}

function overBrainMean({ grid, values }: Volume, tissues: Uint8Array): Volume {
  const inBrain = values.filter((value, v) => tissues[v] !== UNLABELLED && !Number.isNaN(value));
  const { mean } = meanAndSd(inBrain);
  return { grid, values: values.map((value) => value / mean) };
}

/** The tissue of each voxel, as the scan shows it. */
async function fittedTissues(ofAtlas: Volume<Uint8Array>, scan: OutlinedScan, checkpoint: Checkpoint) {
  const { grid, psfMm } = workingSpace(ofAtlas.grid, scan.psfMm);
  const { values } = resample(ofAtlas, grid, { interpolation: 'labels' });
  // Labels count from 1, and tissues from 0.
  const sets = setsFromLabels({ grid, values: values.map((tissue) => tissue + 1) }, grid);
  const tissues = [...sets.keys()].map((label) => label - 1);
  const territories = tissues.map((tissue) =>
    territoryOf(sets.get(tissue + 1)!, grid, headStartMm(tissue, scan.hasAnatomy)),
  );
  const afterRound = scan.hasAnatomy ? undefined : holdCortexVolume(values, tissues, territories);
  const images = scan.means.map((mean) =>
    overBrainMean(resample(mean, grid, { interpolation: 'linear', outside: NaN }), values),
  );
  const roles = {
    count: tissues.length,
    unlabelled: tissues.indexOf(UNLABELLED),
    whiteMatter: tissues.indexOf(WHITE_MATTER),
    cortex: tissues.indexOf(CORTEX),
  };
  if (!(await fitBorders({ images, psfMm }, { territories, roles, afterRound }, checkpoint))) return null;

  const claims = new Claims(ofAtlas.grid);
  claims.settle(territories, (territory) => territoryOn(ofAtlas.grid, territory));
  return claims.owners.map((owner) => tissues[owner]);
}

/**
 * The voxels that the scan gives to another tissue than the atlas's `structures` do. Null where those, or the scanner's
 * view, leave out too much of the brain to model it.
 */
export async function fitOutlines(
  structures: readonly Region[],
  scan: OutlinedScan,
  checkpoint: Checkpoint,
): Promise<Moves | null> {
  const { grid } = scan.means[0];
  const mayMove = (tissue: number) => !scan.hasAnatomy || isDeep(tissue);
  const movable = structures.filter(({ label }) => mayMove(tissueOf(label!)));
  const volumeMlOf = (tissue: number) =>
    volumeOfUnionMl(
      structures.filter(({ label }) => tissueOf(label!) === tissue).map(({ voxels }) => voxels),
      grid,
    );
  if (!movable.length || Math.min(volumeMlOf(CORTEX), volumeMlOf(WHITE_MATTER)) < LEAST_TISSUE_ML)
    return null;
  const bounds = boundsOf(
    unionOfSets(
      movable.map(({ voxels }) => voxels),
      grid,
    ),
    grid,
  );
  const box = partOfGrid(grid, widened(bounds, MARGIN_MM, grid));
  const before = new Uint8Array(voxelCount(grid));
  for (const { label, voxels } of structures) paintSet(voxels, before, tissueOf(label!));
  const inBox = gather(box.rows, before);
  const fitted = await fittedTissues({ grid: box.grid, values: inBox }, scan, checkpoint);
  if (!fitted) return null;

  // The other borders moved too, so that their errors did not push these. But a lesion of the cortex could pass for one.
  const kept = fitted.map((tissue, v) => (mayMove(tissue) || mayMove(inBox[v]) ? tissue : inBox[v]));
  const after = before.slice();
  scatter(box.rows, kept, after);
  return movesBetween({ grid, values: before }, after);
}

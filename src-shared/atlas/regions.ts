import type { Region } from '../contract/scan';
import type { Grid, Samples, Volume } from '../imaging/grid';
import { placeGrid, type Transform } from '../imaging/space';
import { setFromMask, setsFromLabels } from '../imaging/voxel-set';
import type { JobOptions } from '../contract/job';
import { checkpointsOf, partOf } from '../registration/job';
import { pointAt } from '../registration/points';
import { chainWarp, towardsTemplate, type Warp } from '../registration/warp';
import { workingImage } from '../registration/working-image';
import type { Atlas } from './atlas';
import { GROUPS, type Group } from './groups';
import { atlasPositions, atlasVoxelsOn, labelsFrom, nearestLabel, offsetsWithin } from './labels';
import { cutByOwnTissue } from './own-tissue';
import { labelTable, STRUCTURES } from './structures';

export interface AtlasRegions {
  /** FreeSurfer's numbers, and 0 elsewhere. */
  labels: Volume<Uint16Array>;
  /** The labels' regions, in the order of their numbers. Those with no voxel on the grid are left out. */
  regions: Region[];
  /** `cerebellum` and the other named groups, likewise. They overlap the regions, and have no numbers. */
  groups: Region[];
}

export interface RegionOptions extends JobOptions {
  /** From the warp's end to the grid's space, where the two differ: from the anatomy to the scan. */
  toGrid?: Transform;
  /** The T1 image that the warp was fitted to, in its own space. */
  t1?: Volume<Samples>;
}

function groupRegion(
  atlas: Atlas,
  group: Group,
  labels: Volume<Uint16Array>,
  atlasVoxels: Int32Array,
): Region {
  const { name, where, clearOf } = group;
  const isMember = labelTable(group.labels);
  const { grid, values } = labels;
  let members: number[] = [];
  for (let at = 0; at < values.length; at++) if (isMember[values[at]]) members.push(at);
  if (where) {
    const positions = atlasPositions(members.map((at) => atlasVoxels[at]));
    members = members.filter((_, index) => where(pointAt(positions, index)));
  }
  if (clearOf) {
    const offsets = offsetsWithin(clearOf.mm, 2);
    const neighbours = labelTable(clearOf.labels);
    members = members.filter((at) => !nearestLabel(atlas, atlasVoxels[at], offsets, neighbours));
  }
  if (group.trimsSurface) {
    const offsets = offsetsWithin(1);
    members = members.filter((at) => offsets.every((offset) => atlas.labels[atlasVoxels[at] + offset]));
  }
  const mask = new Uint8Array(values.length);
  for (const at of members) mask[at] = 1;
  return { name, label: null, voxels: setFromMask(mask, grid.size[0]) };
}

/** The atlas's regions on a patient's grid. Each voxel takes the region at its centre. */
export async function atlasRegions(
  atlas: Atlas,
  warp: Warp,
  grid: Grid,
  { toGrid, t1, ...job }: RegionOptions = {},
): Promise<AtlasRegions> {
  const checkpoint = checkpointsOf(job, 'Naming the regions');
  await checkpoint(0);
  const toTemplate = towardsTemplate(toGrid ? chainWarp(warp, toGrid) : warp);
  const atlasVoxels = await atlasVoxelsOn(grid, toTemplate, partOf(checkpoint, 0.1, 0.4));
  const labels = { grid, values: labelsFrom(atlas, atlasVoxels.values) };

  const anatomy = t1 && workingImage(t1, 1);
  if (anatomy) {
    const placed = { grid: toGrid ? placeGrid(toGrid, anatomy.grid) : anatomy.grid, values: anatomy.values };
    await cutByOwnTissue(atlas, atlasVoxels, labels.values, placed, partOf(checkpoint, 0.5, 0.8));
  }

  const sets = setsFromLabels(labels, grid);
  const regions = STRUCTURES.flatMap(({ name, label }) => {
    const voxels = sets.get(label);
    return voxels ? [{ name, label, voxels }] : [];
  });
  const groups: Region[] = [];
  for (const group of GROUPS) {
    await checkpoint(0.8 + (0.2 * groups.length) / GROUPS.length);
    const trimsSurface = group.trimsSurface && !anatomy;
    groups.push(groupRegion(atlas, { ...group, trimsSurface }, labels, atlasVoxels.values));
  }
  await checkpoint(1);
  return { labels, regions, groups: groups.filter(({ voxels }) => voxels.length) };
}

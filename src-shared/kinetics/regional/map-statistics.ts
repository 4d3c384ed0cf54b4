import type { Region } from '../../contract/scan';
import { voxelVolumeMl, type Volume } from '../../imaging/grid';
import { gather } from '../../imaging/voxel-set';
import { sideOf } from './region-names';
import { inliers, meanAndSd, quantile, sortedFinite } from '../../numerics/statistics';

/** A map's values within one region. Voxels without an estimate count towards the volume only. */
export interface RegionStatistics {
  name: string;
  voxelCount: number;
  estimatedCount: number;
  volumeMl: number;
  mean: number;
  sd: number;
  median: number;
  meanWithoutOutliers: number;
  /** `200·(left − right)/(left + right)` of the means, on both regions of a pair; otherwise NaN. */
  asymmetryPercent: number;
}

export function statisticsOf(name: string, values: ArrayLike<number>, voxelMl: number): RegionStatistics {
  const sorted = sortedFinite(values);
  return {
    name,
    voxelCount: values.length,
    estimatedCount: sorted.length,
    volumeMl: values.length * voxelMl,
    ...meanAndSd(sorted),
    median: quantile(sorted, 0.5),
    meanWithoutOutliers: meanAndSd(inliers(sorted)).mean,
    asymmetryPercent: NaN,
  };
}

/** 200·(left − right)/(left + right). Around zero, as BPND is in a reference region, it means nothing and is NaN. */
export const asymmetryPercentOf = (left: number, right: number) =>
  left > 0 && right > 0 ? (200 * (left - right)) / (left + right) : NaN;

/** Fills in the asymmetry of regions whose names differ only by side. */
export function withAsymmetry(rows: readonly RegionStatistics[]): RegionStatistics[] {
  const sides = rows.map(({ name }) => sideOf(name));
  const pairs = new Map<string, { left: number[]; right: number[] }>();
  sides.forEach((named, at) => {
    if (!named) return;
    if (!pairs.has(named.rest)) pairs.set(named.rest, { left: [], right: [] });
    pairs.get(named.rest)![named.side].push(rows[at].mean);
  });
  return rows.map((row, at) => {
    const pair = sides[at] && pairs.get(sides[at].rest);
    if (pair?.left.length !== 1 || pair.right.length !== 1) return row;
    return { ...row, asymmetryPercent: asymmetryPercentOf(pair.left[0], pair.right[0]) };
  });
}

export const regionalStatistics = (map: Volume, regions: readonly Pick<Region, 'name' | 'voxels'>[]) =>
  withAsymmetry(
    regions.map(({ name, voxels }) =>
      statisticsOf(name, gather(voxels, map.values), voxelVolumeMl(map.grid)),
    ),
  );

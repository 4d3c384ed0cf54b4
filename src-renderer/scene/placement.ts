import { PLANES, type Plane } from '#shared/display/planes';
import { cutSet, sliceOf, type Sampling, type Slice } from '#shared/display/slices';
import {
  AXES,
  compose,
  eachAxis,
  invert,
  sameGrid,
  transform,
  voxelIndex,
  type Affine,
  type Grid,
  type Vec3,
  type Volume,
} from '#shared/imaging/grid';
import { inverseOf, placeGrid, type Transform } from '#shared/imaging/space';
import type { VoxelSet } from '#shared/imaging/voxel-set';
import { containsVoxel } from '../regions/set-operations';

/** More than a mosaic shows. */
const MOST_PLANES_KEPT = 64;

/** Where a scan lies in the scene. The scan's own voxels are never moved: each plane is sampled from them. */
export class Placement {
  /** The scene's voxels, where they lie in the scan's space. */
  readonly sceneGrid: Grid;
  /** True if the scan's voxels are the scene's, one for one. */
  readonly isOnSceneGrid: boolean;
  private readonly sceneToScanVoxel: Affine;
  private readonly voxelsByPlane = new Map<string, Int32Array>();

  constructor(
    readonly scanGrid: Grid,
    readonly toScene: Transform,
    gridOfScene: Grid,
  ) {
    this.sceneGrid = placeGrid(inverseOf(toScene), gridOfScene);
    this.isOnSceneGrid = sameGrid(scanGrid, this.sceneGrid);
    this.sceneToScanVoxel = compose(invert(scanGrid.voxelToRas), this.sceneGrid.voxelToRas);
  }

  /** The scan's voxel at a voxel of the scene. Null outside the scan. */
  scanVoxel(sceneVoxel: Vec3): Vec3 | null {
    const position = transform(this.sceneToScanVoxel, sceneVoxel);
    const voxel = eachAxis((axis) => Math.floor(position[axis] + 0.5));
    return AXES.every((axis) => voxel[axis] >= 0 && voxel[axis] < this.scanGrid.size[axis]) ? voxel : null;
  }

  /** Where a voxel of the scan lies among the scene's, unrounded. */
  sceneVoxel(scanVoxel: Vec3): Vec3 {
    return transform(invert(this.sceneToScanVoxel), scanVoxel);
  }

  /** A plane of the scene, filled from a volume in the scan's space. */
  slice(volume: Volume, plane: Plane, index: number, sampling?: Sampling): Slice {
    return sliceOf(volume, this.sceneGrid, plane, index, sampling);
  }

  /** Where a set of the scan's voxels meets a plane of the scene, as indices into that plane's slice. */
  cut(set: VoxelSet, plane: Plane, index: number): number[] {
    if (this.isOnSceneGrid) return cutSet(set, this.scanGrid, plane, index);
    if (!set.length) return [];
    const voxels = this.scanVoxelsIn(plane, index);
    const [first] = set;
    const end = set[set.length - 2] + set[set.length - 1];
    const inside: number[] = [];
    for (let at = 0; at < voxels.length; at++) {
      if (voxels[at] >= first && voxels[at] < end && containsVoxel(set, voxels[at])) inside.push(at);
    }
    return inside;
  }

  /** The index of the scan's voxel at each place of a plane, or −1. It is kept, since every region asks for it. */
  private scanVoxelsIn(plane: Plane, index: number): Int32Array {
    const key = `${plane} ${index}`;
    const kept = this.voxelsByPlane.get(key);
    if (kept) return kept;
    const { across, down } = PLANES[plane];
    const { size } = this.sceneGrid;
    const voxels = new Int32Array(size[across] * size[down]);
    const sceneVoxel: Vec3 = [index, index, index];
    for (let at = 0; at < voxels.length; at++) {
      sceneVoxel[across] = at % size[across];
      sceneVoxel[down] = Math.floor(at / size[across]);
      const voxel = this.scanVoxel(sceneVoxel);
      voxels[at] = voxel ? voxelIndex(this.scanGrid, voxel) : -1;
    }
    if (this.voxelsByPlane.size >= MOST_PLANES_KEPT) this.voxelsByPlane.clear();
    this.voxelsByPlane.set(key, voxels);
    return voxels;
  }
}
